import { taskChecks } from "../ledger/checks.ts"
import { Ledger } from "../ledger/ledger.ts"
import type { Change } from "../plan/history/history.ts"
import { type Span, timeline, timeSpent } from "../plan/history/timeline.ts"
import type { PlanFacts, TaskFacts } from "../plan/present/row.ts"
import { readHistory } from "../plan/store/peek.ts"
import type { Plan } from "../plan/store/store.ts"

/** The one source of the facts in a task's row, wherever it is drawn. */
export function taskFacts(plan: Pick<Plan, "tasks" | "changes">, ledger: Ledger): PlanFacts {
  const facts = new Map<string, TaskFacts>()
  for (const [id, spans] of endedSpans(plan.changes)) {
    if (spans.some(({ status }) => status === "in_progress")) facts.set(id, { spentMs: timeSpent(spans, 0) })
  }
  for (const [id, check] of taskChecks(plan, ledger)) {
    // The host's RPC refuses a field that is undefined.
    facts.set(id, { ...facts.get(id), check: JSON.parse(JSON.stringify(check)) })
  }
  return [...facts]
}

/** For a command, which reads a session's files once. */
export function readTaskFacts(sessionID: string, tasks: Plan["tasks"]): PlanFacts {
  return taskFacts({ tasks, changes: readHistory(sessionID) }, new Ledger(sessionID))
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
