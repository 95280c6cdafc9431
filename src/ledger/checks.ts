// The runs of checks in a ledger, and what they say about each task: proof, and doubts.

import * as v from "valibot"
import { errorCode } from "../common/errors.ts"
import { groupBy } from "../common/group-by.ts"
import { plain } from "../common/text.ts"
import { clip } from "../common/words.ts"
import { type CheckHistory, checkHistories } from "../plan/history/checks.ts"
import type { Change } from "../plan/history/history.ts"
import { taskKeys } from "../plan/history/identity.ts"
import type { Task } from "../plan/model/task.ts"
import type { CheckFacts } from "../plan/present/row.ts"
import { ENTRY_FIELDS, type Ledger } from "./ledger.ts"

/** `task` is a task's key. */
const OF_A_TASK = { ...ENTRY_FIELDS, task: v.string(), command: v.string() }

const RunSchema = v.looseObject({
  type: v.literal("check"),
  ...OF_A_TASK,
  /** Null if the command did not end by itself. */
  exit: v.nullable(v.number()),
  timedOut: v.optional(v.boolean()),
  /** The lines that matter: the last ones of a pass, and the failing ones of a failure. */
  output: v.optional(v.string(), ""),
  outputFile: v.optional(v.string()),
  /** The `filesID` of the work tree just after the run. */
  files: v.optional(v.string()),
})

const EntrySchema = v.variant("type", [
  RunSchema,
  v.looseObject({ type: v.literal("check_started"), ...OF_A_TASK, pid: v.number() }),
  v.looseObject({ type: v.literal("check_stopped"), ...OF_A_TASK }),
])

type CheckEntry = v.InferOutput<typeof EntrySchema>
export type CheckRun = v.InferOutput<typeof RunSchema>

export interface Proof {
  command: string
  exit: number | null
  at: string
  /** Whether the files differ from those that the check ran on. Null where git cannot tell. */
  changedSince: boolean | null
}

export interface TaskCheck extends CheckFacts {
  run?: CheckRun
  /** What a reviewer should know, if the task is done. */
  doubts: string[]
}

/** By task id, for each task that has a check, has had one, or took the place of a task that had one. */
export function taskChecks(
  { tasks, changes }: { tasks: readonly Task[]; changes: readonly Change[] },
  ledger: Ledger,
): Map<string, TaskCheck> {
  const entries = groupBy(ledger.entries(EntrySchema), ({ task }) => task)
  const runsOf = (key: string) => (entries.get(key) ?? []).filter((entry) => entry.type === "check")
  const [keys, histories] = [taskKeys(changes), checkHistories(changes)]

  const checks = new Map<string, TaskCheck>()
  for (const task of tasks) {
    const key = keys.get(task.id) ?? ""
    const history = histories.get(key)
    if (!history || (history.setByPerson.size === 0 && history.replaces.length === 0)) continue
    const run = runsOf(key).findLast(({ command }) => command === task.check)
    checks.set(task.id, {
      state: isRunning(entries.get(key)?.at(-1)) ? "running" : stateOf(task, run, history),
      byPerson: history.setByPerson.get(task.check ?? "") === true,
      earlier: [...history.setByPerson.keys()].findLast((check) => check !== task.check),
      run,
      doubts: task.status === "done" ? doubts(task, history, runsOf(key), history.replaces.flatMap(runsOf)) : [],
    })
  }
  return checks
}

/** `files` is the `filesID` of the session's work tree now. */
export function proofOf(check: TaskCheck | undefined, files: string | undefined): Proof | null {
  if (!check?.run) return null
  const { command, exit, at, files: then } = check.run
  return { command, exit, at, changedSince: files && then ? files !== then : null }
}

function stateOf({ status }: Task, run: CheckRun | undefined, { claimedAt = "" }: CheckHistory): CheckFacts["state"] {
  if (run && run.exit !== 0) return "failed"
  return run && status === "done" && run.at >= claimedAt ? "proven" : undefined
}

/** A host that died in mid-check has left no entry to say so. */
function isRunning(latest: CheckEntry | undefined): boolean {
  if (latest?.type !== "check_started" || latest.from) return false
  try {
    return process.kill(latest.pid, 0)
  } catch (error) {
    return errorCode(error) === "EPERM"
  }
}

function doubts({ check }: Task, { setByPerson }: CheckHistory, own: CheckRun[], replaced: CheckRun[]): string[] {
  const shown = (command: string) => `\`${clip(plain(command), 200)}\``
  const failed = lastFailed(own)
  const takenOut = [...setByPerson].filter(([command, byPerson]) => byPerson && !check && !failed.includes(command))
  return [
    ...failed.map((command) =>
      command === check
        ? `it is marked done, though its check ${shown(command)} failed`
        : `its check ${shown(command)} was ${check ? "changed" : "cleared"} after it failed`,
    ),
    ...takenOut.map(([command]) => `its check ${shown(command)} was taken away`),
    ...lastFailed([...replaced, ...own])
      .filter((command) => !failed.includes(command))
      .map((command) => `it replaced a task whose check ${shown(command)} had failed`),
  ]
}

/** The commands whose latest run failed. */
function lastFailed(runs: readonly CheckRun[]): string[] {
  return [...new Map(runs.map(({ command, exit }) => [command, exit]))].flatMap(([command, exit]) =>
    exit === 0 ? [] : command,
  )
}
