import { Ledger } from "../../ledger/ledger.ts"
import type { Change } from "../../plan/history/history.ts"
import { type Span, timeline } from "../../plan/history/timeline.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import {
  type CheckFacts,
  checkOf,
  type PlanFacts,
  planRows,
  type TaskFacts,
  type TaskRow,
} from "../../plan/present/row.ts"
import { doubtText } from "../../proof/present/doubt.ts"
import { flawText } from "../../proof/present/flaw.ts"
import { changedText, howItEnded, testsText } from "../../proof/present/run.ts"
import { hasPassed } from "../../proof/runs/run.ts"
import type { TaskProof } from "../../proof/task-proof.ts"
import { type PlanProof, Proofs } from "../proof/proofs.ts"
import { type Observations, observeTasks } from "./receipts.ts"

/** Facts travel with every update of a plan, so they name only so many files. */
const MOST_FILES = 20

/** The one source of the facts in a task's row, wherever it is drawn. */
export function taskFacts(plan: Pick<Plan, "tasks" | "changes" | "file">, ledger: Ledger, proof: PlanProof): PlanFacts {
  const facts = new Map(factsOf(observeTasks(plan, ledger, proof)))
  for (const [id, taken] of plan.file?.taken ?? []) facts.set(id, { ...facts.get(id), taken })
  return [...facts]
}

/** For a command, which reads a session's files once. `directory` is the session's, if that is known. */
export async function readTaskFacts(
  sessionID: string,
  plan: Pick<Plan, "tasks" | "changes" | "file">,
  directory: string | undefined,
  proofs = new Proofs(),
): Promise<PlanFacts> {
  const ledger = new Ledger(sessionID)
  return taskFacts(plan, ledger, await proofs.of(plan, directory, ledger))
}

/** For JSON: the tasks as they are stored, and on each that has a check also its standing. */
export function withStandings(tasks: readonly Task[], facts: PlanFacts): (Task & Partial<Pick<TaskRow, "standing">>)[] {
  const rows = new Map(planRows(tasks, facts).rows.map((row) => [row.task, row]))
  return tasks.map((task) => {
    const row = rows.get(task)
    return row && checkOf(row) ? { ...task, standing: row.standing } : task
  })
}

export function factsOf(observed: ReadonlyMap<string, Observations>): PlanFacts {
  return [...observed].flatMap(([id, { receipt, proof, doubts }]) => {
    const { seconds, files, outside: _, ...rest } = receipt
    const facts: TaskFacts = {
      ...(seconds > 0 && { spentMs: seconds * 1000 }),
      ...((rest.tokens > 0 || rest.cost > 0 || files.length > 0) && {
        receipt: { ...rest, files: files.slice(0, MOST_FILES), fileCount: files.length },
      }),
      ...(doubts.length > 0 && { doubts: doubts.map(doubtText) }),
      ...(proof?.standing && { standing: proof.standing }),
      // The host's RPC refuses a field that is undefined.
      ...(proof && { check: JSON.parse(JSON.stringify(checkFacts(proof))) }),
    }
    return Object.keys(facts).length > 0 ? [[id, facts] as const] : []
  })
}

function checkFacts({ check, byPerson, earlier, flaw, isRunning, run }: TaskProof): CheckFacts {
  return {
    command: check,
    byPerson,
    earlier,
    flaw: flaw && flawText(flaw),
    isRunning,
    run: run && {
      at: run.at,
      passed: hasPassed(run),
      ending: howItEnded(run),
      remark: [testsText(run), changedText(run)].filter(Boolean).join("; ") || undefined,
      output: run.output,
      outputFile: run.outputFile,
    },
  }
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
