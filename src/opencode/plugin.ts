// Holds the plugin's logic for one project. `v1/` and `v2/` connect it to OpenCode.
// Only a tool call and a view may throw: any other fault is logged, and the agent's run goes on.
import { keepShare, noteParticipant } from "../app/account/keeping.ts"
import { App } from "../app/app.ts"
import type { Host } from "../app/host.ts"
import type { Notifier } from "../app/notify/notifier.ts"
import type { Settings } from "../app/options.ts"
import { keepResearchSafe } from "../app/research/safekeeping.ts"
import { logWarning } from "../app/warnings.ts"
import { noteWhereabouts } from "../common/whereabouts.ts"
import { progress } from "../plan/model/progress.ts"
import { freeTasks } from "../plan/present/shared.ts"
import { Activity, type Signal } from "../sessions/presence/activity.ts"
import { Presence } from "../sessions/presence/presence.ts"
import { isRunning } from "../sessions/session.ts"
import { BackgroundWaits } from "./background-waits.ts"
import { Caps } from "./caps.ts"
import { AutoContinue } from "./conversation/auto-continue.ts"
import { type Briefing, briefingFor, type Round } from "./conversation/briefing.ts"
import { journalSessions } from "./journal-sessions.ts"
import { readSkill, type Skill } from "./skill.ts"

type Log = (message: string) => void

export class LogbookPlugin {
  readonly app: App
  readonly autoContinue: AutoContinue
  readonly caps: Caps
  readonly backgroundWaits = new BackgroundWaits((signal) => this.activity.take(signal))
  private readonly presence = new Presence()
  private readonly activity = new Activity((change) => this.app.events.emit("session.changed", change))
  private notifier: Notifier | undefined
  private readonly stopWatching: () => void
  private readonly stopKeeping: (() => void) | undefined

  /** `log` writes a line to OpenCode's log. */
  static async start(directory: string, settings: Settings, host: Host, log: Log): Promise<LogbookPlugin> {
    const plugin = new LogbookPlugin(directory, settings, host, log)
    if (settings.notify) {
      // Loaded on demand, as it brings in all that reads OpenCode's database.
      const { Notifier } = await import("../app/notify/notifier.ts")
      const notifier = new Notifier(settings.notify, plugin.app.events)
      plugin.notifier = notifier
      void plugin.app.attempt("watch for a crash", () => notifier.watchRunningTurns((id) => host.owns(id)))
    }
    return plugin
  }

  private constructor(
    directory: string,
    settings: Settings,
    private readonly host: Host,
    log: Log,
  ) {
    this.app = new App(directory, settings, host)
    this.autoContinue = new AutoContinue(this.app, (sessionID) => this.activity.isWaiting(sessionID))
    const { events, attempt } = this.app
    this.caps = new Caps(settings.budget, host, attempt)
    events.on("warning", withoutRepeats(log))
    events.on("warning", withoutRepeats(logWarning))
    // The journal listens first: whoever waits on the presence file then finds the journal complete.
    journalSessions(this.app, host)
    events.on("session.changed", ({ sessionID, state, reasons }) => {
      void attempt("write a presence file", () => this.presence.record(sessionID, state, reasons))
    })
    events.on("session.changed", ({ sessionID, state }) => {
      if (isRunning(state)) return
      void attempt("note who works on a plan's file", async () => {
        const { changes } = await this.app.plans.read(sessionID)
        await noteParticipant(sessionID, changes, directory, host)
      })
    })
    events.once("session.changed", () => void attempt("note the project", () => noteWhereabouts(directory)))
    this.stopWatching = this.app.plans.watch()
    this.stopKeeping = this.app.research && keepResearchSafe(this.app.research.project, events, attempt)
    for (const warning of settings.warnings) log(warning)
    void attempt("clear away old presence files", () => this.presence.sweep())
  }

  async skill(): Promise<Skill | undefined> {
    return this.app.options.tasks ? this.app.attempt("register the task-planning skill", readSkill) : undefined
  }

  /** A signal of one of this project's sessions. */
  async take(signal: Signal): Promise<void> {
    if (signal.type === "ended" && signal.outcome === "idle") await this.takeStop(signal)
    else this.backgroundWaits.take(signal)
    this.autoContinue.take(signal)
    if (signal.type !== "deleted") return
    this.app.events.emit("session.deleted", { sessionID: signal.sessionID })
    this.removeFiles(signal.sessionID)
  }

  private async takeStop(signal: Extract<Signal, { type: "ended" }>): Promise<void> {
    const plan = await this.app.attempt("read the plan", () => this.app.plans.read(signal.sessionID))
    const { total, open, workable } = progress(plan ? freeTasks(plan) : [])
    this.backgroundWaits.take({ ...signal, workLeft: workable || undefined }, total > 0 && open === 0)
  }

  /** A prompt has been sent that is no automatic message. */
  async prompted(sessionID: string, prompt: { id: string; text: string }): Promise<void> {
    this.backgroundWaits.leaveRunning(sessionID)
    this.app.events.emit("session.prompted", { sessionID })
    await this.caps.prompted(sessionID)
    await this.autoContinue.prompted(sessionID, prompt)
  }

  removeFiles(sessionID: string): void {
    void this.app.attempt("remove the plan of a deleted session", async () => {
      await keepShare(sessionID)
      this.app.plans.remove(sessionID)
    })
    void this.app.attempt("remove a presence file", () => this.presence.remove(sessionID))
  }

  brief(round: Round): Promise<Briefing | undefined> {
    const { options, research, attempt } = this.app
    return attempt("check the plan", async () =>
      briefingFor(round, {
        store: await this.app.plans.store(round.sessionID),
        research,
        options,
        host: this.host,
        attempt,
      }),
    )
  }

  /** All is done at once, but for the last alerts. The promise resolves when they have left. */
  async close(): Promise<void> {
    this.stopWatching()
    this.stopKeeping?.()
    this.backgroundWaits.close()
    void this.app.attempt("end the journals", () => this.app.research?.recorder.close())
    void this.app.attempt("release the presence files", () => this.presence.close())
    await this.notifier?.close()
  }
}

/** A lasting fault would else fill the log, a line a round. */
function withoutRepeats(log: Log): Log {
  let last: string | undefined
  return (message) => {
    if (message !== last) log(message)
    last = message
  }
}
