// A part is a stint whose tasks have been found among an account's. Its steps name the account's tasks.
import type { Step } from "../../ledger/steps.ts"
import { inEffect } from "../../plan/history/history.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { pairTasks } from "../../plan/mirror/pair.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import { summaryKey } from "../../plan/model/same-work.ts"
import { byID, type Task } from "../../plan/model/task.ts"
import { outline } from "../../plan/model/tree.ts"
import type { Stint } from "./stints.ts"

/** In a part's steps, it stands for any task that the account does not have. */
export const NO_TASK = ""

export interface Part extends Stint {
  /** By the account's id: the stint's own version of that task. */
  pairs: ReadonlyMap<string, Task>
  /** By the stint's id: the account's task that its work counts for. A subtask that only the stint has counts for its parent. */
  countsFor: ReadonlyMap<string, string>
  /** By the stint's id: when its agent or its person last changed the task. */
  touchedAt: ReadonlyMap<string, string>
}

export interface AccountPlan {
  tasks: readonly Task[]
  /** The ids that the author of the plan's file wrote. */
  ownIDs: ReadonlySet<string>
}

export function partOf(stint: Stint, plan: AccountPlan): Part {
  const pairs = pairsOf(stint, plan)
  const countsFor = new Map([...pairs].map(([id, own]) => [own.id, id]))
  for (const { task } of outline(stint.tasks)) {
    const above = countsFor.get(task.parent_id ?? NO_TASK)
    if (stint.share.jobOf && above && !countsFor.has(task.id)) countsFor.set(task.id, above)
  }
  const ids = new Map([...taskKeys(stint.changes)].map(([id, key]) => [key, countsFor.get(id)]))
  const steps = stint.steps.map((step) => underIDs(step, (key) => ids.get(key) ?? NO_TASK))
  return { ...stint, steps, pairs, countsFor, touchedAt: touchTimes(stint) }
}

/** A path is used again for other plans, such as next month's TODO.md. The sessions of those are not this plan's. */
export function isOnPlan({ pairs, tasks, touchedAt }: Part, plan: AccountPlan): boolean {
  const shared = withoutGroups(plan.tasks).filter(({ id }) => pairs.has(id))
  const fewer = Math.min(withoutGroups(tasks).length, withoutGroups(plan.tasks).length)
  const hasWorkedOn = ({ id, summary }: Task) => {
    const own = pairs.get(id)
    return own !== undefined && touchedAt.has(own.id) && summaryKey(own.summary) === summaryKey(summary)
  }
  return shared.length > fewer / 2 || shared.some(hasWorkedOn)
}

function pairsOf({ share, tasks, changes }: Stint, plan: AccountPlan): Map<string, Task> {
  if (tasks === plan.tasks) return byID(tasks)
  if (!share.jobOf) return pairTasks(plan.tasks, tasks, plan.ownIDs)

  // A worker may reword its tasks, so they are known by what it was given.
  const given = byID(changes.flatMap(({ add = [] }) => add).reverse())
  const isGiven = ({ id, summary }: Task) => summaryKey(given.get(id)?.summary ?? "") === summaryKey(summary)
  const same = new Set(plan.tasks.filter(isGiven).map(({ id }) => id))
  const isOther = ({ id }: Task) => !same.has(id)
  const moved = pairTasks(plan.tasks.filter(isOther), [...given.values()].filter(isOther), plan.ownIDs)
  const now = byID(tasks)
  const ids = [...[...same].map((id) => [id, id] as const), ...[...moved].map(([id, own]) => [id, own.id] as const)]
  return new Map(
    ids.flatMap(([id, ownID]) => {
      const own = now.get(ownID)
      return own ? [[id, own] as const] : []
    }),
  )
}

function underIDs(step: Step, idOf: (key: string) => string): Step {
  const renamed = <Owned extends { tasks: string[] }>(owned: Owned) => ({
    ...owned,
    tasks: [...new Set(owned.tasks.map(idOf))],
  })
  const { tasks, files, outside, commands } = step
  return {
    ...step,
    tasks: tasks.map(idOf),
    files: files.map(renamed),
    outside: outside?.map(renamed),
    commands: commands.map(renamed),
  }
}

/** What a fork or a takeover brought along is another session's doing. */
function touchTimes({ changes, share }: Stint): Map<string, string> {
  const own = inEffect(changes).filter(
    ({ by, at, mirrored, takesOver }) => by !== "outside" && !mirrored && !takesOver && at >= share.createdAt,
  )
  const times = new Map<string, string>()
  for (const { at, add = [], set = [], putBack } of own) {
    for (const { id } of [...add, ...set]) times.set(id, at)
    // Logbook started it and nobody took it up, which must not hide that another session has blocked it.
    if (putBack) times.delete(putBack)
  }
  return times
}
