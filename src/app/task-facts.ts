import type { Change } from "../plan/history/history.ts"
import { type Span, timeline, timeSpent } from "../plan/history/timeline.ts"
import type { PlanFacts } from "../plan/present/row.ts"

/** The one source of the facts in a task's row, wherever it is drawn. */
export function taskFacts(changes: readonly Change[]): PlanFacts {
  return [...endedSpans(changes)].flatMap(([id, spans]) =>
    spans.some(({ status }) => status === "in_progress") ? [[id, { spentMs: timeSpent(spans, 0) }] as const] : [],
  )
}

/** Each span ends at the agent's last change within it: nothing shows that the task was worked on after that. */
export function endedSpans(changes: readonly Change[]): Map<string, Required<Span>[]> {
  const worked = changes.filter(({ by }) => by === "agent").map(({ at }) => Date.parse(at))
  const ended = ({ status, start, end = Number.POSITIVE_INFINITY }: Span) => ({
    status,
    start,
    end: Math.max(start, worked.findLast((time) => time <= end) ?? 0),
  })
  return new Map([...timeline(changes)].map(([id, spans]) => [id, spans.map(ended)]))
}
