// Each task's receipt, as the panel and the summary show it.
import { plain } from "../../common/text.ts"
import { some } from "../../common/words.ts"
import { type TaskCheck, taskChecks } from "../../ledger/checks.ts"
import type { Ledger } from "../../ledger/ledger.ts"
import { stepsIn } from "../../ledger/steps.ts"
import { emptyTally, type Spending, type Tally, talliesOf } from "../../ledger/tally.ts"
import { WorkLog } from "../../ledger/work-log.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import type { Plan } from "../../plan/plan.ts"

/** What was observed for one task. */
export interface Receipt extends Spending {
  /** From the top of the worktree, sorted. */
  files: string[]
  /** Some of the files may be another task's. */
  shared: boolean
  /** Its commands ran without snapshots, so `files` may lack some. */
  unseenChanges: boolean
  /** What a reviewer should know about a task that is done. */
  doubts: string[]
}

export interface Observations {
  receipt: Receipt
  /** Only for a task that has or had one. */
  check?: TaskCheck
}

/** Kept for as long as the ledger is open, so that each look follows only the changes since the last. */
const workLogs = new WeakMap<Ledger, WorkLog>()

/** By task id, for every task of the plan. */
export function observeTasks(plan: Pick<Plan, "tasks" | "changes">, ledger: Ledger): Map<string, Observations> {
  const keys = taskKeys(plan.changes)
  const tallies = talliesOf(stepsIn(ledger))
  const checks = taskChecks(plan, ledger)
  const log = WorkLog.of(plan.changes, workLogs.get(ledger))
  workLogs.set(ledger, log)
  return new Map(
    plan.tasks.map(({ id, status }) => {
      const [key = "", check] = [keys.get(id), checks.get(id)]
      const { files, lastCommand, ...tally } = tallies.get(key) ?? emptyTally()
      const doubts = status === "done" ? doubtsAbout(lastCommand, check, log.finishedBefore.get(key)) : []
      return [id, { receipt: { ...tally, files: [...files].sort(), doubts }, check }]
    }),
  )
}

function doubtsAbout(last: Tally["lastCommand"], check: TaskCheck | undefined, skipped: string[] = []): string[] {
  // The check that proves a task is its last command.
  const failed = last && last.exit !== 0 && check?.state !== "proven"
  const failure = last?.exit === null ? "timed out" : `failed (exit ${last?.exit})`
  return [
    ...(failed ? [`its last command \`${plain(last.command)}\` ${failure}`] : []),
    ...(check?.doubts ?? []),
    ...(skipped.length > 0 ? [`it was finished before ${some(skipped, 4)}, which it depends on`] : []),
  ]
}
