import type { Status } from "../model/task.ts"
import type { Change } from "./history.ts"

export interface Span {
  status: "in_progress" | "blocked"
  /** In ms since 1970. A span that still lasts has no end. */
  start: number
  end?: number
}

/** For each task, when it was in progress or blocked. */
export function timeline(changes: readonly Change[]): Map<string, Span[]> {
  const spans = new Map<string, Span[]>()
  const statuses = new Map<string, Status>()
  for (const { at, by, add = [], set = [], remove = [] } of changes) {
    const time = Date.parse(at)
    const close = (id: string): void => {
      const last = spans.get(id)?.at(-1)
      if (last) last.end ??= time
    }
    remove.forEach(close)
    // An id names another task once it is added again, or reopened under a new summary as a model's next list does.
    const reused = set.filter(({ id, status, summary }) => status && summary && statuses.get(id) === "done")
    if (by !== "undo" && by !== "redo") for (const { id } of [...add, ...reused]) spans.delete(id)
    for (const { id, status } of [...add, ...set]) {
      if (!status) continue
      close(id)
      statuses.set(id, status)
      if (status !== "in_progress" && status !== "blocked") continue
      if (!spans.has(id)) spans.set(id, [])
      spans.get(id)?.push({ status, start: time })
    }
  }
  return spans
}

/** How long a task has been in progress, in ms. */
export function timeSpent(spans: readonly Span[], now: number): number {
  return spans.reduce((sum, { status, start, end = now }) => sum + (status === "in_progress" ? end - start : 0), 0)
}
