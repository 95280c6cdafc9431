// When each task was worked on, from the same steps as its working time, so that the spans add up to that time.
import type { Step } from "../../ledger/steps.ts"
import type { Span } from "../../plan/history/timeline.ts"
import { endedSpans } from "../work/task-facts.ts"
import type { Account } from "./account.ts"

export type EndedSpan = Required<Span>

/** By what the steps call their tasks. Tasks that share a step get its parts, one after another. */
export function workSpans(steps: readonly Step[]): Map<string, EndedSpan[]> {
  const spans = new Map<string, EndedSpan[]>()
  for (const { at, seconds, tasks } of steps) {
    const each = (seconds * 1000) / tasks.length
    for (const [index, task] of seconds > 0 ? tasks.entries() : []) {
      const start = Date.parse(at) - each * (tasks.length - index)
      if (!spans.has(task)) spans.set(task, [])
      spans.get(task)?.push({ status: "in_progress", start, end: start + each })
    }
  }
  return spans
}

/** By task id: when it was worked on, or blocked. */
export function spansOf({ parts }: Account): Map<string, EndedSpan[]> {
  const spans = workSpans(parts.flatMap(({ steps }) => steps))
  for (const { changes, pairs, touchedAt } of parts) {
    const ended = endedSpans(changes)
    for (const [id, own] of pairs) {
      const blocked =
        touchedAt.has(own.id) && !own.group
          ? (ended.get(own.id) ?? []).filter(({ status }) => status === "blocked")
          : []
      if (blocked.length > 0) spans.set(id, [...(spans.get(id) ?? []), ...blocked])
    }
  }
  return spans
}
