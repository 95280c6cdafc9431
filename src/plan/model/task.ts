import { isTooLong } from "./limits.ts"

export const STATUSES = ["pending", "in_progress", "blocked", "done", "cancelled"] as const
export const PRIORITIES = ["high", "medium", "low"] as const
export const OPTIONAL_FIELDS = ["note", "priority", "active_form", "depends_on"] as const
export const FIELDS = ["parent_id", "status", "summary", ...OPTIONAL_FIELDS] as const

export type Status = (typeof STATUSES)[number]
export type Priority = (typeof PRIORITIES)[number]
export type Field = (typeof FIELDS)[number]

export interface Task {
  id: string
  parent_id: string | null
  status: Status
  summary: string
  note?: string
  priority?: Priority
  active_form?: string
  depends_on?: string[]
}

/** Some fields of one task. Null unsets a field. */
export type TaskPatch = { id: string } & { [Name in Field]?: Task[Name] | null }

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
  return {
    id: all.id,
    parent_id: all.parent_id ?? null,
    status: all.status ?? "pending",
    summary: all.summary ?? "",
    ...(all.note && { note: all.note }),
    ...(all.priority && { priority: all.priority }),
    ...(all.active_form && { active_form: all.active_form }),
    ...(all.depends_on?.length && { depends_on: all.depends_on }),
  }
}

/** What to show for a task: "Running the tests" while it is in progress, else its summary. */
export function label(task: Task): string {
  return (task.status === "in_progress" && task.active_form) || task.summary
}

export function byID(tasks: readonly Task[]): Map<string, Task> {
  const known = new Map<string, Task>()
  for (const task of tasks) known.set(task.id, task)
  return known
}

/** Hands out T1, T2 and so on, starting after the highest such id that is taken. */
export function idSource(taken: Iterable<string>): () => string {
  let last = 0n
  for (const id of taken) {
    const number = BigInt(/^T(\d+)/i.exec(id)?.[1] ?? 0)
    if (number > last) last = number
  }
  return () => `T${++last}`
}

/** The ids in a list that was sent as one text, such as "T1, T2" or "[T1]". */
export function splitIDs(text: string): string[] {
  const ids = isTooLong(text) ? [] : text.split(/[,"[\]]/).map((id) => id.trim())
  return ids.some(Boolean) ? ids.filter(Boolean) : [text]
}

/** A summary without its letter case and spacing. */
export function wording(summary: string): string {
  return summary.toLowerCase().replace(/\s+/g, "")
}

export function byWording(tasks: readonly Task[]): Map<string, Task[]> {
  const groups = new Map<string, Task[]>()
  for (const task of tasks) {
    const same = groups.get(wording(task.summary))
    if (same) same.push(task)
    else groups.set(wording(task.summary), [task])
  }
  return groups
}

/** Hands out the ids of these tasks by their summaries, each once. */
export function idsBySummary(tasks: readonly Task[]): (summary: string) => string | undefined {
  const groups = byWording(tasks)
  return (summary) => groups.get(wording(summary))?.shift()?.id
}
