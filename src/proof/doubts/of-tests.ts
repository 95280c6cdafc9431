// Doubts that a check passes only because its tests were weakened.
import { hasPassed, type Run } from "../runs/run.ts"
import type { Doubt } from "./doubt.ts"

/** Another session's run from longer ago may be of other tests altogether. */
const COMPARABLE_MS = 24 * 60 * 60 * 1000

export interface TestEvidence {
  /** All runs of one of the task's commands, oldest first. */
  runs: readonly Run[]
  isOwn(run: Run): boolean
  /** Whether the task had itself written the file when that run was made. */
  hadWritten(path: string, run: Run): boolean
}

export function doubtsOfTests({ runs, isOwn, hadWritten }: TestEvidence): Doubt[] {
  const own = runs.filter(isOwn)
  const pass = own.findLast(hasPassed)
  if (!pass) return []
  const { command, counts } = pass
  const leadUps = own.filter(({ at }) => at <= pass.at).map((run) => leadUpTo(run, runs))
  const latest = runs.findLast((run) => run.counts && isComparable(run, pass))
  return [
    ...lostTests(pass, leadUps.flatMap(yardsticks), latest ?? pass),
    ...(counts?.failed ? [{ kind: "failures_ignored" as const, command, failed: counts.failed }] : []),
    ...doubtsOfScript(pass),
    ...weakenings(
      leadUps.flatMap((leadUp) => leadUp.filter((run) => isOwn(run) || !isForTasks(run))),
      (path, failedAt) => runs.some((run) => run.at === failedAt && hadWritten(path, run)),
    ),
  ]
}

/** Against the counts that the command gave before. */
export function doubtsOfCounts(pass: Run, before: Run["counts"]): Doubt[] {
  return lostTests(pass, [{ counts: before }], pass)
}

/** Where the script was changed to that after a failure, the doubt about the change says more. */
function doubtsOfScript({ command, flawedScript: script, passedAfter }: Run): Doubt[] {
  return script && !passedAfter?.scripts.length ? [{ kind: "flawed_script", command, script }] : []
}

/** The runs up to this one, from the last one before it that decided on a task. What changed in them is its doing. */
function leadUpTo(run: Run, runs: readonly Run[]): Run[] {
  const before = runs.slice(0, runs.indexOf(run)).filter((other) => isComparable(other, run))
  return [...before.slice(Math.max(0, before.findLastIndex(isForTasks))), run]
}

/** A pass on the way is no yardstick: it may have had a test that was only there to try something out. */
function yardsticks(leadUp: readonly Run[]): Run[] {
  return leadUp.filter((run, index) => index === 0 || !hasPassed(run))
}

function lostTests({ command, counts }: Run, earlier: readonly Pick<Run, "counts">[], latest: Run): Doubt[] {
  const before = earlier.flatMap((run) => run.counts ?? [])
  if (!counts || before.length === 0) return []
  const ran = ({ passed, failed }: typeof counts) => passed + failed
  const most = Math.max(...before.map(ran))
  const fewestSkipped = Math.min(...before.map(({ skipped }) => skipped))
  if (counts.skipped > fewestSkipped) {
    const isStillSkipped = (latest.counts?.skipped ?? 0) > fewestSkipped
    return isStillSkipped ? [{ kind: "more_skipped", command, before: fewestSkipped, now: counts.skipped }] : []
  }
  return ran(counts) < most ? [{ kind: "fewer_tests", command, before: most, now: ran(counts) }] : []
}

function weakenings(runs: readonly Run[], isOwnTest: (path: string, failedAt: string) => boolean): Doubt[] {
  const [tests, scripts] = [new Set<string>(), new Set<string>()]
  for (const { passedAfter } of runs) {
    for (const path of passedAfter?.scripts ?? []) scripts.add(path)
    for (const path of passedAfter?.tests ?? []) if (!isOwnTest(path, passedAfter?.failedAt ?? "")) tests.add(path)
  }
  const command = runs[0]?.command ?? ""
  return [
    ...(tests.size > 0 ? [{ kind: "only_tests_changed" as const, command, files: [...tests] }] : []),
    ...(scripts.size > 0 ? [{ kind: "only_script_changed" as const, command, files: [...scripts] }] : []),
  ]
}

function isForTasks({ tasks = [] }: Run): boolean {
  return tasks.length > 0
}

function isComparable(other: Run, run: Run): boolean {
  if (other.worktree !== run.worktree || other.branch !== run.branch) return false
  return other.sessionID === run.sessionID || Date.parse(run.at) - Date.parse(other.at) < COMPARABLE_MS
}
