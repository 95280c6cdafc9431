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
  /** The files that it wrote outside the worktree, spelt in the same way. */
  outside: string[]
  /** Some of the files may be another task's or session's. */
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

export function receiptOf({ files, outside, lastCommand: _, ...rest }: Tally): Receipt {
  return { ...rest, files: [...files].sort(), outside: [...outside].sort() }
}

/** By task id, for every task of the plan. */
export function observeTasks(
  plan: Pick<Plan, "tasks" | "changes">,
  ledger: Ledger,
  { tasks: proofs, code }: PlanProof,
): Map<string, Observations> {
  const keys = taskKeys(plan.changes)
  const tallies = talliesOf(stepsIn(ledger))
  const log = WorkLog.following(ledger, plan.changes)
  return new Map(
    plan.tasks.map((task) => {
      const [key = "", proof] = [keys.get(task.id), proofs.get(task.id)]
      const tally = tallies.get(key) ?? emptyTally()
      const { files, outside, lastCommand } = tally
      const work = { files: [...files, ...outside], lastCommand, finishedBefore: log.finishedBefore.get(key) ?? [] }
      const doubts = task.status === "done" ? doubtsOfWork(work, proof, code.worktree) : []
      return [task.id, { receipt: receiptOf(tally), proof, doubts: [...(proof?.doubts ?? []), ...doubts] }]
    }),
  )
}
