// A plan and its changes in words, for the model and for people.
import { plain } from "../../common/text.ts"
import { clip, count, some } from "../../common/words.ts"
import { applyDiff, type Diff } from "../history/diff.ts"
import type { Change } from "../history/history.ts"
import { progress, tally } from "../model/progress.ts"
import { isOpen, MARKERS, shownID, type Task, type TaskPatch } from "../model/task.ts"
import { ancestors, type Branch, outline } from "../model/tree.ts"
import type { Plan } from "../plan.ts"
import { freeTasks } from "./shared.ts"

const MOST_NAMED = 50
const SURE_TO_ARRIVE_BYTES = 12_000

export interface HistoryLine {
  at: string
  by: Change["by"]
  text: string
}

function name({ id, summary }: Task): string {
  return `${shownID(id)} ${clip(plain(summary), 48)}`
}

export function counts(tasks: readonly Task[]): string {
  if (tasks.length === 0) return "The plan is empty."
  const { done, total, open, blocked } = tally(tasks)
  const cancelled = total - done - open
  const rest = [blocked && `${blocked} blocked`, cancelled && `${cancelled} cancelled`].filter(Boolean)
  return `${[`${done}/${total} done`, ...rest].join(", ")}.`
}

/** What a call that changed the plan returns: never the list itself. */
export function describeResult({
  tasks,
  file,
  dropped,
}: Pick<Plan, "tasks" | "file"> & { dropped: readonly Task[] }): string {
  const started = tasks.filter(({ status, group }) => status === "in_progress" && !group).map(({ id }) => shownID(id))
  const next = started.length === 0 && progress(freeTasks({ tasks, file })).next
  const parts = [
    counts(tasks),
    started.length > 0 && `Now ${some(started, MOST_NAMED)}.`,
    next && `Next: ${name(next)}.`,
    dropped.length > 0 && `Dropped while open: ${some(dropped.map(name), 5, "; ")}.`,
  ]
  return parts.filter(Boolean).join(" ")
}

export function describeBranch({ task, depth }: Branch): string {
  const details = [
    task.priority,
    task.depends_on && `after ${task.depends_on.join(", ")}`,
    task.check && `check: ${task.check}`,
  ].filter(Boolean)
  const line = [task.id, task.summary, details.length > 0 && `(${details.join("; ")})`, task.note && `- ${task.note}`]
  return `${"  ".repeat(depth)}${MARKERS[task.status]} ${plain(line.filter(Boolean).join(" "))}`
}

/** The host cuts off the end of a long result, so a large plan has its open work first. */
export function describePlan(tasks: readonly Task[]): string {
  const branches = outline(tasks)
  const inOrder = [counts(tasks), ...branches.map(describeBranch)].join("\n")
  if (Buffer.byteLength(inOrder) <= SURE_TO_ARRIVE_BYTES) return inOrder

  const above = ancestors(tasks, tasks.filter(isOpen))
  const isCurrent = ({ task }: Branch) => isOpen(task) || above.has(task.id)
  const finished = branches.filter((branch) => !isCurrent(branch)).map(({ task }) => describeBranch({ task, depth: 0 }))
  const current = branches.filter(isCurrent).map(describeBranch)
  return [counts(tasks), ...current, ...(finished.length > 0 ? ["Finished:", ...finished] : [])].join("\n")
}

/** `before` holds the tasks as they were, by id. */
export function describeDiff(change: Diff & Pick<Change, "personsChecks">, before: ReadonlyMap<string, Task>): string {
  const { add = [], set = [], remove = [], move = [] } = change
  const named = (id: string): string => {
    const task = before.get(id)
    return task ? name(task) : plain(id)
  }
  const several = (verb: string, names: string[], groups = 0): string[] =>
    names.length > 4 ? [`${verb} ${count(names.length - groups, "task")}`] : names.map((one) => `${verb} ${one}`)
  const added = new Set(add.map(({ id }) => id))
  const moved = move.filter(({ id }) => !added.has(id)).map(({ id }) => named(id))
  const parts = [
    ...several("added", add.map(name), add.filter(({ group }) => group).length),
    ...set.map((patch) => `${named(patch.id)}: ${describePatch(patch)}`),
    ...several("removed", remove.map(named), remove.filter((id) => before.get(id)?.group).length),
    ...several("moved", moved),
  ]
  return (
    some(parts, 8, "; ") ||
    several("locked the check of", (change.personsChecks ?? []).map(named)).join("; ") ||
    "no change"
  )
}

function describePatch({ id: _, ...fields }: TaskPatch): string {
  const parts = Object.entries(fields).map(([field, value]) => {
    const text = clip(plain(String(value)), 80)
    if (field === "status") return text.replace("_", " ")
    if (field === "summary") return `renamed to "${text}"`
    if (field === "parent_id") return value === null ? "to the top level" : `under ${text}`
    return value === null ? `no ${field}` : `${field} "${text}"`
  })
  return parts.join(", ")
}

function describeChange(change: Change, before: ReadonlyMap<string, Task>): string {
  const { file, takesOver, putBack } = change
  if (putBack) return `${describeDiff(change, before)}, as it was not begun`
  if (takesOver) return `took over the plan of ${plain(takesOver.sessionID)}`
  if (file && change.by === "outside") return `followed the file to ${plain(file.path)}`
  if (file) return `opened ${plain(file.path)}`
  return file === null ? "let go of the file" : describeDiff(change, before)
}

/** The last `most` changes, oldest first. */
export function describeHistory(changes: readonly Change[], most = changes.length): HistoryLine[] {
  const tasks = new Map<string, Task>()
  return changes.flatMap((change, index) => {
    const told =
      index < changes.length - most ? [] : { at: change.at, by: change.by, text: describeChange(change, tasks) }
    applyDiff(tasks, change)
    return told
  })
}
