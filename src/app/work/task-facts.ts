import type { Ledger } from "../../ledger/ledger.ts"
import type { Change } from "../../plan/history/history.ts"
import { type Span, timeline } from "../../plan/history/timeline.ts"
import type { Plan } from "../../plan/plan.ts"
import type { PlanFacts, TaskFacts } from "../../plan/present/row.ts"
import { type Observations, observeTasks } from "./receipts.ts"

/** Facts travel with every update of a plan, so they name only so many files. */
const MOST_FILES = 20

/** The one source of the facts in a task's row, wherever it is drawn. */
export function taskFacts(plan: Pick<Plan, "tasks" | "changes" | "file">, ledger: Ledger): PlanFacts {
  const facts = new Map(factsOf(observeTasks(plan, ledger)))
  for (const [id, taken] of plan.file?.taken ?? []) facts.set(id, { ...facts.get(id), taken })
  return [...facts]
}

export function factsOf(observed: ReadonlyMap<string, Observations>): PlanFacts {
  return [...observed].flatMap(([id, { receipt, check }]) => {
    const { seconds, files, doubts, ...rest } = receipt
    const facts: TaskFacts = {
      ...(seconds > 0 && { spentMs: seconds * 1000 }),
      ...((rest.tokens > 0 || rest.cost > 0 || files.length > 0) && {
        receipt: { ...rest, files: files.slice(0, MOST_FILES), fileCount: files.length },
      }),
      ...(doubts.length > 0 && { doubts }),
      // The host's RPC refuses a field that is undefined.
      ...(check && { check: JSON.parse(JSON.stringify(check)) }),
    }
    return Object.keys(facts).length > 0 ? [[id, facts] as const] : []
  })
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
