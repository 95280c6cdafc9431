// Brings a plan in line with its file. The file decides which tasks there are, their wording and order, and which are
// done. Of the rest, such as a note or a status that has no mark, the plan keeps its own until the file's changes.

import { isDeepStrictEqual } from "node:util"
import { renamed } from "../edit/merge.ts"
import type { Change } from "../history/history.ts"
import { nameOf, usedIDs } from "../history/identity.ts"
import { ownIDs, type Reading } from "../markdown/reading.ts"
import { groupIDSource } from "../model/groups.ts"
import { byID, idSource, patched, type Status, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { pairTasks } from "./pair.ts"
import { DETAILS, recallFile } from "./recall.ts"

interface History {
  tasks: readonly Task[]
  changes: readonly Change[]
}

/** The file's tasks under the plan's ids. `replaced` are the author's ids that have come to name other work. */
export function underOurIDs(file: Reading, plan: History): { tasks: Task[]; replaced: string[] } {
  const own = ownIDs(file)
  const known = byID(plan.tasks)
  const pairs = pairTasks(file.tasks, plan.tasks, own)
  // A task that left with a branch gets its id back with it.
  const { said, departed } = recallFile(plan.changes)
  const gone = [...byID([...said.values(), ...[...departed.values()].map(({ ours }) => ours)]).values()].filter(
    ({ id }) => !known.has(id),
  )
  const unpaired = file.tasks.filter(({ id }) => !pairs.has(id))
  const returned = pairTasks(unpaired, gone, own)

  const taken = new Set([...own, ...known.keys(), ...usedIDs(plan.changes)])
  const [freshTask, freshGroup] = [idSource(taken), groupIDSource(taken)]
  const idFor = ({ id, group }: Task) =>
    own.has(id) ? id : ((pairs.get(id) ?? returned.get(id))?.id ?? (group ? freshGroup() : freshTask()))
  return {
    tasks: renamed(file.tasks, new Map(file.tasks.map((task) => [task.id, idFor(task)]))),
    replaced: [...own].filter((id) => known.has(id) && !pairs.has(id)),
  }
}

/** `held` are in progress in another session: that the file says so does not start them here. */
export function followFile(file: ReturnType<typeof underOurIDs>, plan: History, held: ReadonlySet<string>): Task[] {
  const known = byID(plan.tasks)
  for (const id of file.replaced) known.delete(id)
  const recalled = recallFile(plan.changes)
  const tasks = file.tasks.map((said) => {
    const { id, parent_id, summary, group, parallel } = said
    const back = known.has(id) ? undefined : recalled.departed.get(nameOf(said))
    const ours = known.get(id) ?? back?.ours
    const before = known.has(id) ? recalled.said.get(id) : back?.said
    const changed = DETAILS.filter((name) => !isDeepStrictEqual(said[name], before?.[name]))
    const details = Object.fromEntries(changed.map((name) => [name, said[name]]))
    const status = nextStatus(said.status, before?.status, ours?.status, held.has(id))
    const active_form = ours?.summary === summary ? ours.active_form : undefined
    return patched(ours, { id, parent_id, summary, group, parallel, status, active_form, ...details })
  })
  return repairTree(tasks)
}

function nextStatus(said: Status, saidBefore: Status | undefined, ours: Status | undefined, isHeld: boolean): Status {
  if (said === "in_progress" && isHeld && ours !== "in_progress") return "pending"
  if (ours === undefined || ours === "done" || said === "done") return said
  return said === (saidBefore ?? "pending") ? ours : said
}

/** After lines were added: the tasks in the file's order, each below the parent that its line has got. */
export function placedAsInFile(file: Reading, tasks: readonly Task[]): Task[] {
  const known = byID(tasks)
  const placed = underOurIDs(file, { tasks, changes: [] }).tasks.flatMap(({ id, parent_id }) => {
    const task = known.get(id)
    return task ? { ...task, parent_id } : []
  })
  return repairTree(placed)
}
