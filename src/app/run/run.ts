// One command of a run, from taking it up to tidying after it.
import { join } from "node:path"
import { fileOf } from "../../plan/mirror/link.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import { isOpen } from "../../plan/model/task.ts"
import { readOutput } from "../../proof/output/read.ts"
import { drive } from "../../runner/drive.ts"
import type { Failure, RunEvent } from "../../runner/events.ts"
import { GitRepository } from "../../runner/git/repository.ts"
import { withKeptWork } from "../../runner/present/reasons.ts"
import { type JobStatus, statusOf } from "../../runner/status.ts"
import { checkBaseline } from "../../runner/steps/baseline.ts"
import type { RunContext } from "../../runner/steps/context.ts"
import { runInOwnShell } from "../commands/own-shell.ts"
import { Proofs } from "../proof/proofs.ts"
import { OpenCodeAgents } from "./agents.ts"
import { Connection } from "./connection.ts"
import { chooseWorkers, startScript } from "./host-setup.ts"
import { updateLease } from "./lease.ts"
import { Lookout } from "./lookout.ts"
import type { RunFlags, RunOutline } from "./outline.ts"
import { stopWorker } from "./turns.ts"

const LOOK_MS = 1000

export interface RunListener {
  /** Something slow is under way that is no job's, such as a set-up. Without a text, it is over. */
  busy(text?: string): void
  logged(event: RunEvent): void
  needsPerson(text: string): void
}

export interface RunResult {
  jobs: JobStatus[]
  /** How many of the plan's tasks are open on the branch. */
  open: number
  hasBegun: boolean
  /** What ended the command before it had done all that it could. A stop is none. */
  error?: unknown
}

export class Runner {
  readonly lookout: Lookout
  private readonly stopping = new AbortController()
  private readonly host = new Connection(this.stopping.signal)
  private readonly proofs = new Proofs()
  private readonly repository: GitRepository
  private setup: string | undefined
  private error: unknown
  private hasBegun = false

  /** Whoever makes it has the plan's lease. */
  constructor(
    private readonly outline: RunOutline,
    private readonly flags: RunFlags,
    private readonly listener: RunListener,
  ) {
    const { directory, folder, log } = outline
    this.lookout = new Lookout(log)
    this.repository = new GitRepository({
      ...outline,
      runs: this.proofs.runsIn(directory),
      asideFolder: join(folder, "aside"),
      setUp: (top, worker) => this.setUp(top, worker),
      forget: (directory) => this.host.tell("DELETE", "/debug/location", { directory }),
    })
  }

  /** The first call counts. With an `error`, that is why. */
  readonly stop = (error?: unknown): void => {
    if (!this.stopping.signal.aborted) this.error = error
    this.stopping.abort()
  }

  async run(): Promise<RunResult> {
    const looking = setInterval(() => this.attempt(() => this.lookout.look()), LOOK_MS)
    await this.work().catch(this.stop)
    clearInterval(looking)
    await this.tidy().catch((error) => {
      this.error ??= error
    })
    const { jobs, log, plan } = this.outline
    const latest = await this.repository.tip().then(
      (tip) => this.repository.readPlan(tip),
      () => plan,
    )
    const open = withoutGroups(latest).filter(isOpen).length
    const statuses = await Promise.all(statusOf(jobs, log.read(), false).map((status) => this.namingKeptWork(status)))
    return { jobs: statuses, open, hasBegun: this.hasBegun, error: this.error }
  }

  private async work(): Promise<void> {
    const { outline, flags, repository, host } = this
    const { log, jobs, directory, branch } = outline
    await repository.clearLocks([...log.read().jobs.values()].map(({ keptOn }) => keptOn))
    await this.dropWhatIsOver()
    const open = jobs.filter(({ tasks }) => tasks.length > 0).map(({ key }) => key)
    if (open.length === 0 && log.read().live().length === 0) return

    this.listener.busy("Asking OpenCode")
    const choice = await chooseWorkers(host, directory, flags)
    this.setup = flags.setup ?? (await startScript(directory)) ?? undefined
    const { signal } = this.stopping
    const link = { file: outline.link.path, branch }
    const { lookout, proofs } = this
    const needs = { host, lookout, log, proofs, directory, link, choice, signal, auto: flags.auto }
    const context: RunContext = {
      ...{ branch, jobs, repository, signal, checks: flags.checks },
      file: { path: outline.link.path, fromDirectory: outline.name },
      agents: new OpenCodeAgents({ ...needs, planFile: fileOf(outline.link) }),
      state: () => log.read(),
      record: (event) => this.record(event),
      needsPerson: (text) => this.listener.needsPerson(text),
    }
    this.listener.busy("Checking the code before any work")
    await checkBaseline(context)
    this.listener.busy()

    await repository.makeBranch()
    await updateLease(outline.folder, { branch })
    lookout.look()
    this.hasBegun = true
    this.record({ type: "began", budget: flags.budget, open })
    await drive(context, flags.parallel, this.stop)
    if (!signal.aborted) this.record({ type: "ended" })
  }

  /** Ends the jobs that the plan no longer has, and all of a run whose branch has been merged or deleted. */
  private async dropWhatIsOver(): Promise<void> {
    const { log, jobs, isLogStale } = this.outline
    const over = log
      .read()
      .live()
      .filter(({ key }) => isLogStale || !jobs.some((job) => job.key === key))
    for (const { key, sessionID, worker, keptOn } of over) {
      await stopWorker(this.host, sessionID)
      await this.repository.worktree(worker).save()
      if (isLogStale) continue
      const reason = "The plan no longer has it."
      this.record({
        job: key,
        type: "closed",
        state: "blocked",
        reason: (await this.repository.hasBranch(keptOn)) ? withKeptWork(reason, keptOn) : reason,
      })
    }
    if (isLogStale) log.clear()
  }

  /** No agent works on unwatched. A job that may go on keeps its worktree, and its work is put on its branch too. */
  private async tidy(): Promise<void> {
    const { repository, lookout, outline } = this
    const live = outline.log.read().live()
    // A command that refuses to start leaves an earlier one's agents as they are.
    if (this.hasBegun) {
      for (const { sessionID } of live) await stopWorker(this.host, sessionID)
      for (const { worker } of live) await repository.worktree(worker).save()
      lookout.look()
    }
    await repository.removeWorktrees(live.map(({ worker }) => worker))
  }

  private async namingKeptWork(status: JobStatus): Promise<JobStatus> {
    const keptOn = status.state === "waiting" ? status.known?.keptOn : undefined
    return keptOn && (await this.repository.hasBranch(keptOn))
      ? { ...status, reason: withKeptWork(status.reason, keptOn) }
      : status
  }

  private async setUp(top: string, worker: number): Promise<Failure["run"] | undefined> {
    const { setup: command, flags, outline } = this
    if (!command) return undefined
    // OpenCode runs its start script at the top, and a person means the directory that they are in.
    const directory = flags.setup ? join(top, outline.checkout.subfolder) : top
    this.listener.busy(`Setting worktree ${worker} up: ${command}`)
    const { signal } = this.stopping
    using result = await runInOwnShell(command, directory, { env: { LOGBOOK_WORKER: String(worker) }, signal })
    this.listener.busy()
    signal.throwIfAborted()
    const { exit, timedOut } = result
    return exit === 0 ? undefined : { command, exit, timedOut, output: (await readOutput(result, directory)).text }
  }

  private record(event: RunEvent): void {
    this.outline.log.add(event)
    this.listener.logged(event)
    if (event.type === "started") this.lookout.dismiss(this.outline.log.read().jobs.get(event.job)?.sessions.at(-2))
  }

  private attempt(step: () => void): void {
    try {
      step()
    } catch (error) {
      this.stop(error)
    }
  }
}
