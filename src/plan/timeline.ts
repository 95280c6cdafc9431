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
  for (const { at, by, add = [], set = [], remove = [] } of changes) {
    const time = Date.parse(at)
    const close = (id: string): void => {
      const last = spans.get(id)?.at(-1)
      if (last) last.end ??= time
    }
    remove.forEach(close)
    // An id that is used again names another task, unless an undo or redo brought the old one back.
    if (by !== "undo" && by !== "redo") for (const { id } of add) spans.delete(id)
    for (const { id, status } of [...add, ...set]) {
      if (status) close(id)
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
