import { groupBy } from "../../common/group-by.ts"
import { plain } from "../../common/text.ts"
import { clip } from "../../common/words.ts"
import { isKnownField, OPTIONAL_FIELDS, type OptionalFields } from "./fields.ts"
import { isTooLong } from "./limits.ts"
import { summaryKey } from "./same-work.ts"

export const STATUSES = ["pending", "in_progress", "blocked", "done", "cancelled"] as const
export type Status = (typeof STATUSES)[number]

/** What is known of a task that is done. `proof/standing.ts` decides it, and docs/guide/checks.md defines each. */
export type Standing = "proven" | "passed_earlier" | "failing" | "claimed"

/** A stored task may have more fields, from a later version or another tool. They are kept as they are. */
export interface Task extends OptionalFields {
  id: string
  parent_id: string | null
  status: Status
  summary: string
}

/** Some fields of one task. Null unsets a field. */
export type TaskPatch = { id: string } & { [Name in Exclude<keyof Task, "id">]?: Task[Name] | null }

export const MARKERS: Record<Status, string> = {
  pending: "[ ]",
  in_progress: "[~]",
  blocked: "[!]",
  done: "[x]",
  cancelled: "[-]",
}

export function isOpen({ status }: Task): boolean {
  return status !== "done" && status !== "cancelled"
}

/** The task with the patch applied, its keys in the stored order, and no unset optional field. */
export function patched(task: Task | undefined, patch: TaskPatch): Task {
  const all = { ...task, ...patch }
  const { id, parent_id = null, status, summary } = all
  const result: Task = { id, parent_id, status: status ?? "pending", summary: summary ?? "" }
  for (const [name] of OPTIONAL_FIELDS) {
    const value = all[name]
    if (Array.isArray(value) ? value.length > 0 : value) Object.assign(result, { [name]: value })
  }
  const isUnset = (name: string) => task !== undefined && Reflect.get(patch, name) === null
  const unknown = Object.entries(all).filter(([name]) => !isKnownField(name) && !isUnset(name))
  return unknown.length > 0 ? { ...result, ...Object.fromEntries(unknown) } : result
}

/** What to show for a task: "Running the tests" while it is in progress, else its summary. */
export function label(task: Task): string {
  return (task.status === "in_progress" && task.active_form) || task.summary
}

/** An id as it stands in a message. Anyone may have chosen it, so it may be long, or hold anything. */
export function shownID(id: string): string {
  return clip(plain(id), 40)
}

export function byID(tasks: readonly Task[]): Map<string, Task> {
  const known = new Map<string, Task>()
  for (const task of tasks) known.set(task.id, task)
  return known
}

/** Hands out T1, T2 and so on, starting after the highest such id in these lists. They are read only when needed. */
export function idSource(...taken: Iterable<string>[]): () => string {
  let last: bigint | undefined
  return () => {
    last = (last ?? highestNumber(taken.flatMap((ids) => [...ids]))) + 1n
    return `T${last}`
  }
}

function highestNumber(ids: readonly string[]): bigint {
  let highest = 0n
  for (const id of ids) {
    const number = BigInt(/^T(\d+)/i.exec(id)?.[1] ?? 0)
    if (number > highest) highest = number
  }
  return highest
}

/** The ids in a list that was sent as one text, such as "T1, T2" or "[T1]". */
export function splitIDs(text: string): string[] {
  const ids = isTooLong(text) ? [] : text.split(/[,"[\]]/).map((id) => id.trim())
  return ids.some(Boolean) ? ids.filter(Boolean) : [text]
}

export function bySummary(tasks: readonly Task[]): Map<string, Task[]> {
  return groupBy(tasks, ({ summary }) => summaryKey(summary))
}

/** Hands out the ids of these tasks by their summaries, each once. */
export function idsBySummary(tasks: readonly Task[]): (summary: string) => string | undefined {
  const groups = bySummary(tasks)
  return (summary) => groups.get(summaryKey(summary))?.shift()?.id
}
