// Finds out whether a check's command passes, and records each run. Where Logbook may run commands it runs the check.
// Elsewhere it goes by a run that was made on the present code, such as the agent's own.

import { codeID } from "../../common/code/id.ts"
import { Refusal } from "../../common/errors.ts"
import { projectOf } from "../../common/project.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { jobOf } from "../../plan/history/job.ts"
import { isOpen, type Task } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import { commandsToRun } from "../../proof/check.ts"
import { readPresentCode } from "../../proof/code.ts"
import type { Judgement } from "../../proof/judgement.ts"
import { makeRun, type NewRun } from "../../proof/runs/make-run.ts"
import { forTasks, hasPassed, inOrder, type Run } from "../../proof/runs/run.ts"
import { siteIn } from "../../proof/site.ts"
import type { Attempt } from "../attempt.ts"
import type { CommandListener, EndedCommand, Execution } from "../commands/execution.ts"
import type { Call } from "../tools/tool.ts"
import type { Ledgers } from "../work/ledgers.ts"
import type { Proofs } from "./proofs.ts"

type Caller = Pick<Call, "sessionID" | "place" | "execute" | "seen">

export interface CheckerNeeds {
  /** Where the sessions run. */
  directory: string
  readPlan(sessionID: string): Promise<Plan>
  ledgers: Ledgers
  proofs: Proofs
  attempt: Attempt
}

export class Checker implements CommandListener {
  /** What has become of the agent's own commands. */
  private readonly recorded = new WeakMap<Execution, NewRun>()

  constructor(private readonly needs: CheckerNeeds) {}

  /** `tasks` are those of the plan that the command decides on. */
  async judge(call: Caller, plan: Plan, command: string, tasks: readonly Task[]): Promise<Judgement> {
    const found = await (call.execute ? this.run(call, plan, command, tasks) : this.recall(call, plan, command))
    if (found.kind === "ran") {
      const run = forTasks(found.run, tasks)
      this.needs.proofs.runsIn(this.needs.directory).add(run)
      this.addToLedger(call, plan, tasks, lineOf(run))
    }
    return found
  }

  /** Each command's latest run on the files that are there now, by any session. Outside git there are none. */
  async runsOnPresentCode(commands: readonly string[]): Promise<Run[]> {
    const { directory, proofs } = this.needs
    const project = projectOf(directory)
    const all = project.git ? proofs.runsIn(directory).read() : []
    const runs = inOrder(all.filter((run) => commands.includes(run.command) && run.folder === siteIn(project).folder))
    const present = runs.filter((await readPresentCode(project, runs, all)).wasRunOn)
    return commands.flatMap((command) => present.findLast((run) => run.command === command) ?? [])
  }

  async isCheck(sessionID: string, command: string): Promise<boolean> {
    return checkedBy(command, await this.needs.readPlan(sessionID)).length > 0
  }

  async commandEnded({ execution, ...caller }: EndedCommand): Promise<void> {
    const plan = await this.needs.readPlan(caller.sessionID)
    const checked = checkedBy(execution.command, plan)
    if (checked.length === 0) return
    // Several tasks may share a check. A run says nothing yet about those whose turn has not come.
    const started = checked.filter(({ status }) => status === "in_progress")
    const tasks = started.length > 0 ? started : checked.filter(isOpen).slice(0, 1)
    const { whole: _, ...run } = await this.runOf(execution, caller, plan)
    this.needs.proofs.runsIn(this.needs.directory).add(hasPassed(run) ? run : forTasks(run, tasks))
    this.addToLedger(caller, plan, tasks, lineOf(run))
  }

  private async run(call: Caller, plan: Plan, command: string, tasks: readonly Task[]): Promise<Judgement> {
    const note = (line: { type: string; pid?: number }) =>
      this.needs.attempt("note a running check", () =>
        this.addToLedger(call, plan, tasks, { at: new Date().toISOString(), command, ...line }),
      )
    try {
      const onStart = () => void note({ type: "check_started", pid: process.pid })
      const execution = await call.execute?.(command, { onStart })
      return execution ? ran(await this.runOf(execution, call, plan)) : { kind: "forbidden" }
    } catch (error) {
      await note({ type: "check_stopped" })
      throw error
    }
  }

  private async recall(call: Caller, plan: Plan, command: string): Promise<Judgement> {
    if (!call.seen) return { kind: "forbidden" }
    const project = projectOf(this.needs.directory)
    let latest: Execution | undefined
    try {
      latest = (await call.seen(command)).at(-1)
    } catch (error) {
      if (error instanceof Refusal) return { kind: "stopped", reason: error.message }
      throw error
    }
    // Outside git, `seen` gives only what no possible write has followed.
    if (latest && (!project.git || (latest.after && latest.after === (await codeID(project))))) {
      return latest.disturbed && !project.git ? { kind: "unseen" } : ran(await this.runOf(latest, call, plan))
    }
    const [run] = await this.runsOnPresentCode([command])
    return run ? { kind: "ran", run, whole: false } : { kind: "unseen" }
  }

  private async runOf(execution: Execution, { sessionID }: Caller, { file, changes }: Plan): Promise<NewRun> {
    const { directory, proofs } = this.needs
    const ended = { ...execution, command: execution.command.trim() }
    const job = jobOf(changes)
    const run = this.recorded.get(execution) ?? {
      ...(await makeRun(ended, projectOf(directory), file?.path ?? job?.file, proofs.runsIn(directory).read())),
      // One worktree serves many jobs, and their tests are not to be compared.
      ...(job && { branch: job.keptOn }),
      sessionID,
    }
    this.recorded.set(execution, run)
    return run
  }

  private addToLedger(
    { sessionID, place }: Caller,
    { changes }: Plan,
    tasks: readonly Task[],
    line: { type: string; at: string; command: string },
  ): void {
    const keys = tasks.flatMap(({ id }) => taskKeys(changes).get(id) ?? [])
    if (keys.length > 0)
      this.needs.ledgers.of(sessionID).add(...keys.map((task) => ({ ...line, task, place: { ...place } })))
  }
}

function ran({ whole, ...run }: NewRun): Judgement {
  return { kind: "ran", run, whole }
}

/** A ledger's line is for one task, so it does not list them all. */
function lineOf({ tasks: _, ...run }: Run): Run & { type: "check" } {
  return { type: "check", ...run }
}

function checkedBy(command: string, { tasks }: Plan): Task[] {
  return tasks.filter((task) => commandsToRun(task).includes(command.trim()))
}
