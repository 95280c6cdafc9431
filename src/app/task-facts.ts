import type { Change } from "../plan/history/history.ts"
import { type Span, timeline, timeSpent } from "../plan/history/timeline.ts"
import type { PlanFacts } from "../plan/present/row.ts"

/** The one source of the facts in a task's row, wherever it is drawn. */
export function taskFacts(changes: readonly Change[]): PlanFacts {
  return [...endedSpans(changes)].flatMap(([id, spans]) =>
    spans.some(({ status }) => status === "in_progress") ? [[id, { spentMs: timeSpent(spans, 0) }] as const] : [],
  )
}

/** A span that is still open ends at the agent's last change: nothing shows that the task was worked on after it. */
export function endedSpans(changes: readonly Change[]): Map<string, Required<Span>[]> {
  const lastWork = Date.parse(changes.findLast(({ by }) => by === "agent")?.at ?? "") || 0
  const ended = (span: Span) => ({ ...span, end: span.end ?? Math.max(span.start, lastWork) })
  return new Map([...timeline(changes)].map(([id, spans]) => [id, spans.map(ended)]))
}
