// Writes each step into its session's ledger, and a subagent's step also into the ledgers of the sessions above it.
import QuickLRU from "quick-lru"
import { type Project, projectOf } from "../../common/project.ts"
import { begins, ownersOfCalls, tasksOf, type Work, workDuring } from "../../ledger/attribution.ts"
import { type Move, watchHead } from "../../ledger/head-moves.ts"
import { mayChangeAnyFile, type ObservedStep, Paths, subagentOf } from "../../ledger/observed.ts"
import { stepEntry } from "../../ledger/step-entry.ts"
import { reassignment, type Step } from "../../ledger/steps.ts"
import { Stopwatch } from "../../ledger/stopwatch.ts"
import type { Attempt } from "../attempt.ts"
import type { Events } from "../events.ts"
import type { Plans } from "../plans/plans.ts"
import type { Ledgers } from "./ledgers.ts"
import type { OthersWork } from "./others-work.ts"
import { type RunningStep, Tracked } from "./tracked-session.ts"

const MOST_SESSIONS = 256
/** Of a session with no plan. Older steps are left to the host's database. */
const MOST_HELD_STEPS = 200

interface RecorderNeeds {
  directory: string
  ledgers: Ledgers
  events: Events
  plans: Pick<Plans, "changes" | "turnEnded">
  attempt: Attempt
}

export class StepRecorder {
  private readonly sessions = new QuickLRU<string, Tracked>({ maxSize: MOST_SESSIONS })
  private writing: Promise<unknown> = Promise.resolve()
  /** Looked up anew after a command or a turn, as an agent or a person may have run `git init`. */
  private project: Project | undefined

  constructor(private readonly needs: RecorderNeeds) {
    const { events } = needs
    events.on("session.changed", ({ sessionID, state, reasons }) => {
      const session = this.sessions.get(sessionID)
      const waits = state === "waiting" || reasons.retry !== undefined
      if (!session || session.waits === waits) return
      session.waits = waits
      for (const each of [session, ...session.ancestors()]) this.pauseIfWaiting(each)
    })
    events.on("session.deleted", ({ sessionID }) => this.sessions.delete(sessionID))
  }

  /** The caller goes on filling in `step` as the host reports on it. */
  started(step: ObservedStep): void {
    for (const other of [...this.sessions.values()]) this.adoptSubagents(other)
    const session = this.track(step.sessionID)
    this.project ??= projectOf(this.needs.directory)
    session.place = { ...step.place }
    session.running = {
      step,
      stopwatch: new Stopwatch(Math.max(0, Date.now() - step.startedAt)),
      hasWaited: false,
      phasesSeen: new Map(session.lineNow().map((each) => [each, each.log.phases.length])),
      subagentFiles: new Set(),
      headMoves: watchHead(this.project),
    }
    this.pauseIfWaiting(session)
  }

  /** Whose the step was is settled at once. It is written in its turn, as its files may have to wait for git. */
  ended(step: ObservedStep): void {
    const session = this.sessions.get(step.sessionID)
    const running = session?.running
    if (running?.step !== step || !session) return
    this.adoptSubagents(session)
    session.running = undefined

    const line = session.lineNow()
    const planPaths = line.flatMap((each) => each.planPath ?? [])
    const seconds = Math.round(running.stopwatch.elapsedMs()) / 1000
    const facts = { endedAt: Date.now(), seconds, paths: new Paths(this.needs.directory) }
    const shares = line.map((each, index) => shareOf(each, line[index - 1], running))
    const ranCommands = step.calls.some(mayChangeAnyFile)
    const moves = ranCommands ? running.headMoves() : []
    if (ranCommands) this.project = undefined

    this.inTurn("record a step", async () => {
      const others = await this.othersWork(step, moves ?? [])
      const othersFiles = new Set([...running.subagentFiles, ...planPaths, ...(others?.files ?? [])])
      // The host's database has none of this, so it is worth a ledger even to a session with no plan.
      const isNews = Boolean(moves?.length || others?.files.some((path) => !running.subagentFiles.has(path)))
      for (const { owner, tasks, owners, fields, waitingStep } of shares) {
        const own = stepEntry(step, { ...facts, tasks, owners, othersFiles, contested: others?.contested })
        for (const { path } of own.files) waitingStep?.subagentFiles.add(path)
        const entry = {
          ...own,
          ...fields,
          moves: moves && (others?.ownMoves ?? moves),
          ...(waitingStep && { seconds: 0 }),
        }
        this.write(owner, entry, isNews || (owner === session && running.hasWaited))
        if (owner === session) this.takeUp(session, entry)
      }
    })
    if (running.endsTurn) this.turnEnded(session.id)
  }

  turnEnded(sessionID: string): void {
    const session = this.track(sessionID)
    this.project = undefined
    if (session.running) session.running.endsTurn = true
    else {
      this.inTurn("end a turn", () => {
        session.forNoTask = []
        // Not awaited: a plan that is locked must not hold up other sessions' steps.
        void this.needs.plans.turnEnded(sessionID)
      })
    }
  }

  private inTurn(what: string, step: () => unknown): void {
    this.writing = this.writing.then(() => this.needs.attempt(what, step))
  }

  private async othersWork(step: ObservedStep, moves: readonly Move[]): Promise<OthersWork | undefined> {
    if (!step.calls.some(mayChangeAnyFile) || step.changed.length + moves.length === 0) return undefined
    return this.needs.attempt("tell a step's files from others'", async () => {
      // Loaded on demand, as it brings in all that reads OpenCode's database.
      const { othersWork } = await import("./others-work.ts")
      return othersWork(step, moves, this.needs.directory)
    })
  }

  /** An agent often works on a task that was put back before it says so. Those steps were for that task. */
  private takeUp(session: Tracked, entry: Step): void {
    const { forNoTask } = session
    session.forNoTask = entry.tasks.length === 0 ? [...forNoTask, entry].slice(-MOST_HELD_STEPS) : []
    const [first] = entry.tasks
    if (first && forNoTask.length > 0 && first === session.log.putBack)
      this.needs.ledgers.of(session.id).add(reassignment("taken_up", first, forNoTask))
  }

  private track(sessionID: string): Tracked {
    const session = this.sessions.get(sessionID) ?? new Tracked(sessionID, this.needs.plans)
    this.sessions.set(sessionID, session)
    return session
  }

  private adoptSubagents(parent: Tracked): void {
    for (const child of this.subagentsOf(parent)) {
      if (child !== parent && !parent.ancestors().includes(child)) child.parent = parent
    }
  }

  /** Those that its running step has called. */
  private subagentsOf({ running }: Tracked): Tracked[] {
    return (running?.step.calls ?? []).flatMap((call) => subagentOf(call) ?? []).map((id) => this.track(id))
  }

  private pauseIfWaiting(session: Tracked): void {
    const isWaiting = (each: Tracked): boolean =>
      each.waits || this.subagentsOf(each).some((child) => child.parent === each && isWaiting(child))
    if (!session.running) return
    session.running.stopwatch.setPaused(isWaiting(session))
    session.running.hasWaited ||= isWaiting(session)
  }

  /** A step that cannot be written now stays held, and is written with the next. */
  private write(session: Tracked, entry: Step, evenWithoutPlan: boolean): void {
    if (!this.sessions.has(session.id)) return
    session.held = [...session.held, entry].slice(-MOST_HELD_STEPS)
    if (!evenWithoutPlan && session.log.phases.length === 0) return
    this.needs.ledgers.of(session.id).add(...session.held)
    session.held = []
  }
}

/** What the step is to one ledger: to its own session's or, with `below`, to that of a session above a subagent. */
function shareOf(owner: Tracked, below: Tracked | undefined, running: RunningStep) {
  const { calls, place, sessionID } = running.step
  const work = workOf(owner, running)
  const tasks = below ? tasksOfSubagent(owner, below, running) : tasksOf(work)
  const owners = below ? calls.map(() => tasks) : ownersOfCalls(calls, work)
  const started = owner.log.startedNext
  const fields: Partial<Step> = {
    ...(started && begins(started, place.message, calls, owners) && { began: started.key }),
    ...(below && { place: owner.place, subagent: sessionID }),
  }
  return { owner, tasks, owners, fields, waitingStep: below && owner.running }
}

function workOf(session: Tracked, { step, phasesSeen }: RunningStep): Work {
  return workDuring(session.log.phases, phasesSeen.get(session) ?? 0, step.place.message)
}

/** A subagent works for the tasks of the call that runs it. One in the background works for whatever is in progress. */
function tasksOfSubagent(parent: Tracked, child: Tracked, { phasesSeen }: RunningStep): readonly string[] {
  const calls = parent.running?.step.calls ?? []
  const index = calls.findLastIndex((call) => subagentOf(call) === child.id)
  if (parent.running && index >= 0) return ownersOfCalls(calls, workOf(parent, parent.running))[index] ?? []
  const phases = parent.log.phases.slice(Math.max(0, (phasesSeen.get(parent) ?? 0) - 1))
  return [...new Set(phases.flatMap(({ inProgress }) => inProgress))]
}
