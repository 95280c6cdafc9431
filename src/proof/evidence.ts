// All that bears on the proof of one plan's tasks: its history, its ledger, and its project's runs.

import { asInCheckout } from "../common/worker-path.ts"
import type { Ledger } from "../ledger/ledger.ts"
import type { Change } from "../plan/history/history.ts"
import { taskKeys } from "../plan/history/identity.ts"
import { jobOf } from "../plan/history/job.ts"
import { summaryKey } from "../plan/model/same-work.ts"
import type { Task } from "../plan/model/task.ts"
import { commandsToRun } from "./check.ts"
import { type CheckHistory, checkHistories } from "./check-history.ts"
import { type LedgerRun, type LedgerRuns, ledgerRuns } from "./runs/ledger-runs.ts"
import { hasPassed, inOrder, type Run, runKey, type Site } from "./runs/run.ts"
import { indexRuns } from "./runs/run-index.ts"
import type { TaskRuns } from "./standing.ts"
import { type Tick, ticksIn } from "./ticks.ts"

export interface TaskEvidence extends TaskRuns {
  /** With the check that finished it, if that was another session's. */
  task: Task
  key: string
  history: CheckHistory
  tick?: Tick
  isRunning: boolean
  /** The runs that were made for the task, oldest first. */
  own: readonly LedgerRun[]
  /** The same, for the tasks whose place it took. */
  replaced: readonly Run[]
}

export interface Evidence {
  site: Site
  /** By task id, for each task that has a check, has had one, or took the place of a task that had one. */
  tasks: Map<string, TaskEvidence>
  /** All of the project's. */
  runs: readonly Run[]
}

const NO_LEDGER: LedgerRuns = { runs: new Map(), running: new Set() }

/** A file that no session has opened has no `ledger`, and no changes. */
export function gatherEvidence(
  { tasks, changes }: { tasks: readonly Task[]; changes: readonly Change[] },
  site: Site,
  projectRuns: () => readonly Run[],
  ledger?: Ledger,
): Evidence {
  const histories = checkHistories(changes)
  if (histories.size === 0 && !site.planFile) return { site, tasks: new Map(), runs: [] }
  const filed = ledger ? ledgerRuns(ledger, site) : NO_LEDGER
  const { runs, byCommand, inFile } = indexRuns(projectRuns(), [...filed.runs.values()].flat(), site)
  const [keys, ticks] = [taskKeys(changes), ticksIn(changes)]
  // A worker's worktree goes on to other jobs. What fails in their unmerged work says nothing about this one's.
  const job = asInCheckout(site.worktree) === site.worktree ? undefined : jobOf(changes)
  const counts = (run: Run) => hasPassed(run) || run.worktree !== site.worktree || run.branch === job?.keptOn
  const runsOf = (command: string) => byCommand.get(command) ?? []

  const evidence = tasks.flatMap((planned): TaskEvidence | [] => {
    const key = keys.get(planned.id) ?? ""
    const history = histories.get(key) ?? historyInFile(planned)
    const named = inFile.get(summaryKey(planned.summary)) ?? []
    const isUnchecked = history.setByPerson.size === 0
    const finishedBy = isUnchecked && planned.status === "done" ? named.at(-1) : undefined
    const task = finishedBy && hasPassed(finishedBy.run) ? { ...planned, check: finishedBy.check } : planned
    if (!task.check && isUnchecked && history.replaces.length === 0) return []

    const tick = ticks.get(task.id)
    const elsewhere = named.filter(({ check }) => check === task.check).map(({ run }) => run)
    const own = inOrder<LedgerRun>([...elsewhere, ...(filed.runs.get(key) ?? [])])
    const ownKeys = new Set(own.map(runKey))
    return {
      task,
      key,
      history,
      tick,
      own,
      isRunning: filed.running.has(key),
      replaced: history.replaces.flatMap((other) => filed.runs.get(other) ?? []),
      of: job ? (command) => runsOf(command).filter(counts) : runsOf,
      speaksFor: (run) => ownKeys.has(runKey(run)) || run.at >= (tick?.at ?? ""),
    }
  })
  return { site, tasks: new Map(evidence.map((each) => [each.task.id, each])), runs }
}

/** The runs of the commands of the tasks that are done, or that have been checked. */
export function runsThatMatter({ tasks }: Evidence): Run[] {
  const done = [...tasks.values()].filter(({ task, own }) => task.status === "done" || own.length > 0)
  const byCommand = new Map(
    done.flatMap(({ task, of }) => commandsToRun(task).map((each) => [each, of(each)] as const)),
  )
  return [...byCommand.values()].flat()
}

/** A check that no history tells of stands in a person's file. */
function historyInFile({ check }: Task): CheckHistory {
  return { setByPerson: new Map(check ? [[check, true]] : []), replaces: [] }
}
