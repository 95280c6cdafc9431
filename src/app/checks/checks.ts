// Finds out whether tasks' checks pass, and files each run in the ledger. Where Logbook may run commands it runs the
// check. Elsewhere it goes by the agent's own latest run of that very command, if the files are still the same.

import { codeID, filesID } from "../../common/code/id.ts"
import { projectOf } from "../../common/project.ts"
import { Recent } from "../../common/recent.ts"
import type { CheckRun } from "../../ledger/checks.ts"
import type { Entry } from "../../ledger/ledger.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { isOpen, type Task } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import { readOutput } from "../../proof/output/read.ts"
import type { App } from "../app.ts"
import type { CommandResult, EndedCommand } from "../commands/execution.ts"
import type { Call } from "../tools/tool.ts"

const MOST_SESSIONS = 256

/** One run of a command, whichever tasks it is for. `whole` says that `output` is all of it. */
export type Outcome = Pick<CheckRun, "at" | "command" | "exit" | "timedOut" | "output" | "outputFile" | "files"> & {
  whole?: boolean
}

/** `forbidden`: this agent may run nothing. `unseen`: it has yet to run the command on the present files. */
export type Verdict = Outcome | "forbidden" | "unseen"

export function hasPassed(verdict: Verdict | undefined): boolean {
  return typeof verdict === "object" && verdict.exit === 0
}

export function hasFailed(verdict: Verdict | undefined): boolean {
  return typeof verdict === "object" && verdict.exit !== 0
}

interface Sighting {
  outcome: Outcome
  /** The keys of the tasks that it is filed under already. */
  filed: Set<string>
}

export class Checks {
  /** For each session, the agent's latest run of each command that is a check. */
  private readonly seen = new Recent<string, Map<string, Sighting>>(MOST_SESSIONS)

  constructor(private readonly app: App) {}

  /** `tasks` are those of the plan that this verdict on `command` is for. */
  async judge(call: Call, plan: Plan, command: string, tasks: readonly Task[]): Promise<Verdict> {
    const keys = keysOf(plan, tasks)
    if (call.seen) return this.recall(call, plan, command, keys)
    if (!call.execute) return "forbidden"

    const note = (entry: { type: string; pid?: number }) =>
      this.app.attempt("note a running check", () => this.file(call, keys, { at: now(), command, ...entry }))
    const onStart = () => void note({ type: "check_started", pid: process.pid })
    try {
      const outcome = await this.outcomeOf(plan, command, (await call.execute(command, { onStart })).result)
      this.fileRun(call, keys, outcome)
      return outcome
    } catch (error) {
      await note({ type: "check_stopped" })
      throw error
    }
  }

  async isCheck(sessionID: string, command: string): Promise<boolean> {
    return (await this.app.plans.read(sessionID)).tasks.some(({ check }) => check === command)
  }

  /** The agent has itself run a command in the session's directory. */
  async commandEnded({ sessionID, place, execution: { command, result } }: EndedCommand): Promise<void> {
    const plan = await this.app.plans.read(sessionID)
    const checked = plan.tasks.filter(({ check }) => check === command)
    if (checked.length === 0) return
    // Several tasks may share a check. A run says nothing yet about those whose turn has not come.
    const started = checked.filter(({ status }) => status === "in_progress")
    const keys = keysOf(plan, started.length > 0 ? started : checked.filter(isOpen).slice(0, 1))
    const outcome = await this.outcomeOf(plan, command, result)
    this.fileRun({ sessionID, place }, keys, outcome)
    const sightings = this.seen.get(sessionID) ?? new Map<string, Sighting>()
    this.seen.set(sessionID, sightings.set(command, { outcome, filed: new Set(keys) }))
  }

  private async recall(call: Call, plan: Plan, command: string, keys: readonly string[]): Promise<Verdict> {
    const run = (await call.seen?.(command))?.at(-1)
    if (!run || run.disturbed) return "unseen"
    const sighting = this.seen.get(call.sessionID)?.get(command)
    const isRecorded = sighting && Date.parse(sighting.outcome.at) >= run.startedAt
    if (!isRecorded) {
      if (run.after !== (await codeID(projectOf(this.app.directory)))) return "unseen"
      const outcome = await this.outcomeOf(plan, command, run.result)
      this.fileRun(call, keys, outcome)
      return outcome
    }
    if (sighting.outcome.files !== (await this.presentFiles(plan))) return "unseen"
    const unfiled = keys.filter((key) => !sighting.filed.has(key))
    this.fileRun(call, unfiled, sighting.outcome)
    for (const key of unfiled) sighting.filed.add(key)
    return sighting.outcome
  }

  private async outcomeOf(plan: Plan, command: string, result: CommandResult): Promise<Outcome> {
    const { exit, timedOut, outputFile } = result
    const [{ text, whole }, files] = await Promise.all([
      readOutput({ ...result, truncated: Boolean(result.truncated) }),
      this.presentFiles(plan),
    ])
    return { at: now(), command, exit, timedOut: timedOut || undefined, output: text, whole, outputFile, files }
  }

  /** A tick in the plan's own file is no change of the code. */
  private presentFiles({ file }: Plan): Promise<string | undefined> {
    return filesID(projectOf(this.app.directory), file?.path)
  }

  private fileRun(where: Pick<Call, "sessionID" | "place">, keys: readonly string[], outcome: Outcome): void {
    const { whole: _, ...run } = outcome
    this.file(where, keys, { type: "check", ...run })
  }

  private file({ sessionID, place }: Pick<Call, "sessionID" | "place">, keys: readonly string[], entry: Entry): void {
    if (keys.length > 0)
      this.app.ledgers.of(sessionID).add(...keys.map((task) => ({ ...entry, task, place: { ...place } })))
  }
}

function keysOf({ changes }: Plan, tasks: readonly Task[]): string[] {
  return tasks.flatMap(({ id }) => taskKeys(changes).get(id) ?? [])
}

function now(): string {
  return new Date().toISOString()
}
