// Each task's receipt and proof, as the panel and the summary show them.
import type { Ledger } from "../../ledger/ledger.ts"
import { stepsIn } from "../../ledger/steps.ts"
import { emptyTally, type Spending, type Tally, talliesOf } from "../../ledger/tally.ts"
import { WorkLog } from "../../ledger/work-log.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import type { Plan } from "../../plan/plan.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import { doubtsOfWork } from "../../proof/doubts/of-work.ts"
import type { TaskProof } from "../../proof/task-proof.ts"
import type { PlanProof } from "../proof/proofs.ts"

/** What was observed for one task. */
export interface Receipt extends Spending {
  /** From the top of the worktree, sorted. */
  files: string[]
  /** Some of the files may be another task's. */
  shared: boolean
  /** Its commands ran without snapshots, so `files` may lack some. */
  unseenChanges: boolean
}

export interface Observations {
  receipt: Receipt
  /** Only for a task that has or had a check. */
  proof?: TaskProof
  doubts: Doubt[]
}

/** Kept for as long as the ledger is open, so that each look follows only the changes since the last. */
const workLogs = new WeakMap<Ledger, WorkLog>()

export function receiptOf({ files, lastCommand: _, ...rest }: Tally): Receipt {
  return { ...rest, files: [...files].sort() }
}

/** By task id, for every task of the plan. */
export function observeTasks(
  plan: Pick<Plan, "tasks" | "changes">,
  ledger: Ledger,
  { tasks: proofs, code }: PlanProof,
): Map<string, Observations> {
  const keys = taskKeys(plan.changes)
  const tallies = talliesOf(stepsIn(ledger))
  const log = WorkLog.of(plan.changes, workLogs.get(ledger))
  workLogs.set(ledger, log)
  return new Map(
    plan.tasks.map((task) => {
      const [key = "", proof] = [keys.get(task.id), proofs.get(task.id)]
      const tally = tallies.get(key) ?? emptyTally()
      const { files, lastCommand } = tally
      const work = { files, lastCommand, finishedBefore: log.finishedBefore.get(key) ?? [] }
      const doubts = task.status === "done" ? doubtsOfWork(work, proof, code.worktree) : []
      return [task.id, { receipt: receiptOf(tally), proof, doubts: [...(proof?.doubts ?? []), ...doubts] }]
    }),
  )
}
