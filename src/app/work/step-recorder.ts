// Writes each step into its session's ledger, and a subagent's step also into the ledgers of the sessions above it.
import QuickLRU from "quick-lru"
import { ownersOfCalls, tasksOf, type Work, workDuring } from "../../ledger/attribution.ts"
import { type ObservedStep, Paths, subagentOf } from "../../ledger/observed.ts"
import { stepEntry } from "../../ledger/step-entry.ts"
import type { Step } from "../../ledger/steps.ts"
import { Stopwatch } from "../../ledger/stopwatch.ts"
import { WorkLog } from "../../ledger/work-log.ts"
import { linkOf } from "../../plan/mirror/link.ts"
import { planFiles } from "../../plan/paths.ts"
import { HistoryFile } from "../../plan/store/history-file.ts"
import type { Events } from "../events.ts"
import type { Ledgers } from "./ledgers.ts"

const MOST_SESSIONS = 256
/** Of a session with no plan. Older steps are left to the host's database. */
const MOST_HELD_STEPS = 200

/** What is remembered of one session. */
class Tracked {
  /** Set for a subagent. */
  parent?: Tracked
  /** Of its latest step. */
  place?: Step["place"]
  running?: RunningStep
  /** For a person's answer, or for a provider that has refused a request. */
  waits = false
  /** Steps that are not written yet, as a session gets no files before it has a plan. */
  held: Step[] = []
  private readonly history: HistoryFile
  private log?: WorkLog

  constructor(readonly id: string) {
    this.history = new HistoryFile(planFiles(id).history)
  }

  phases(): WorkLog["phases"] {
    this.log = WorkLog.of(this.history.read().changes, this.log)
    return this.log.phases
  }

  /** Of the Markdown file that its plan mirrors. */
  planPath(): string | undefined {
    return linkOf(this.history.read().changes)?.path
  }

  /** The sessions above it, nearest first. */
  ancestors(): Tracked[] {
    return this.parent ? [this.parent, ...this.parent.ancestors()] : []
  }
}

interface RunningStep {
  step: ObservedStep
  stopwatch: Stopwatch
  /** The host's database does not know for how long. */
  hasWaited: boolean
  /** How many phases each plan had when the step began: its session's, and those of the sessions above. */
  phasesSeen: Map<Tracked, number>
  subagentFiles: Set<string>
}

export class StepRecorder {
  private readonly sessions = new QuickLRU<string, Tracked>({ maxSize: MOST_SESSIONS })

  constructor(
    private readonly directory: string,
    private readonly ledgers: Ledgers,
    events: Events,
  ) {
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
    session.place = { ...step.place }
    session.running = {
      step,
      stopwatch: new Stopwatch(Math.max(0, Date.now() - step.startedAt)),
      hasWaited: false,
      phasesSeen: new Map([session, ...session.ancestors()].map((each) => [each, each.phases().length])),
      subagentFiles: new Set(),
    }
    this.pauseIfWaiting(session)
  }

  ended(step: ObservedStep): void {
    const session = this.sessions.get(step.sessionID)
    const running = session?.running
    if (running?.step !== step || !session) return
    this.adoptSubagents(session)
    session.running = undefined

    const seconds = Math.round(running.stopwatch.elapsedMs()) / 1000
    const planPaths = [session, ...session.ancestors()].flatMap((each) => each.planPath() ?? [])
    const facts = {
      endedAt: Date.now(),
      seconds,
      paths: new Paths(this.directory),
      othersFiles: new Set([...running.subagentFiles, ...planPaths]),
    }
    const work = workOf(session, running)
    const entry = stepEntry(step, { ...facts, tasks: tasksOf(work), owners: ownersOfCalls(step.calls, work) })
    this.write(session, entry, running.hasWaited)

    for (let [below, above] = [session, session.parent]; above; [below, above] = [above, above.parent]) {
      const tasks = tasksOfSubagent(above, below, running)
      const passedUp = stepEntry(step, { ...facts, tasks, owners: step.calls.map(() => tasks) })
      for (const { path } of passedUp.files) above.running?.subagentFiles.add(path)
      this.write(above, { ...passedUp, place: above.place, subagent: session.id, seconds: above.running ? 0 : seconds })
    }
  }

  private track(sessionID: string): Tracked {
    const session = this.sessions.get(sessionID) ?? new Tracked(sessionID)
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
  private write(session: Tracked, entry: Step, evenWithoutPlan = false): void {
    if (!this.sessions.has(session.id)) return
    session.held = [...session.held, entry].slice(-MOST_HELD_STEPS)
    if (!evenWithoutPlan && session.phases().length === 0) return
    this.ledgers.of(session.id).add(...session.held)
    session.held = []
  }
}

function workOf(session: Tracked, { step, phasesSeen }: RunningStep): Work {
  return workDuring(session.phases(), phasesSeen.get(session) ?? 0, step.place.message)
}

/** A subagent works for the tasks of the call that runs it. One in the background works for whatever is in progress. */
function tasksOfSubagent(parent: Tracked, child: Tracked, { phasesSeen }: RunningStep): readonly string[] {
  const calls = parent.running?.step.calls ?? []
  const index = calls.findLastIndex((call) => subagentOf(call) === child.id)
  if (parent.running && index >= 0) return ownersOfCalls(calls, workOf(parent, parent.running))[index] ?? []
  const phases = parent.phases().slice(Math.max(0, (phasesSeen.get(parent) ?? 0) - 1))
  return [...new Set(phases.flatMap(({ inProgress }) => inProgress))]
}
