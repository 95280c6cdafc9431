// Decides when to send an alert. It reads a session just as the command does, so the two never disagree.
import { setTimeout as delay } from "node:timers/promises"
import QuickLRU from "quick-lru"
import { messageOf } from "../../common/errors.ts"
import { attentionKey } from "../../sessions/attention/attention.ts"
import { LOOK_RECORDED_MS } from "../../sessions/attention/unfinished.ts"
import type { Where } from "../../sessions/database/locations.ts"
import type { ActivityChange } from "../../sessions/presence/activity.ts"
import { readAllPresence } from "../../sessions/presence/presence.ts"
import { isRunning, LONG_TURN_MS, type Session } from "../../sessions/session.ts"
import { withSurvey } from "../../sessions/survey.ts"
import type { Events } from "../events.ts"
import { deadRunnerOf } from "../run/lease.ts"
import { type Alert, alertAbout, attentionAlert, turnEndAlert } from "./alert.ts"
import { CrashWatch } from "./crash-watch.ts"
import { send } from "./deliver.ts"
import type { NotifySetting } from "./setting.ts"

/** Changes come in bursts, and the databases are read once for each burst. */
const GATHER_MS = 250
/** How long a host that is shutting down waits for the last alerts to leave. */
const LAST_ALERTS_MS = 3000
/** A state that runs out by itself, with no signal, does so within this time. */
const FORESIGHT_MS = 15 * 60 * 1000
const MOST_REMEMBERED = 1000

/** Shared, since after a reload in mid-turn two instances of the plugin hear of that turn. */
const sent = new QuickLRU<string, true>({ maxSize: MOST_REMEMBERED })

export class Notifier {
  /** The sessions that are to be looked at, each with its timer. */
  private readonly due = new Map<string, { at: number; timer: NodeJS.Timeout }>()
  /** When each session began to run. An entry stays until the session and its subagents have all stopped. */
  private readonly startedAt = new QuickLRU<string, number>({ maxSize: MOST_REMEMBERED })
  /** The sessions that wait for a background command. One that has waited in vain stays until it runs again. */
  private readonly awaiting = new QuickLRU<string, { startedAt: number }>({ maxSize: MOST_REMEMBERED })
  private readonly crashWatch: CrashWatch
  private readonly troubled = new Set<string>()
  private readonly sending = new Set<Promise<unknown>>()
  private closing = false

  constructor(
    private readonly setting: NotifySetting,
    private readonly events: Events,
    private readonly where: Where = {},
  ) {
    this.crashWatch = new CrashWatch(setting, (message) => events.emit("warning", message))
    events.on("session.changed", (change) => this.take(change))
    events.on("session.prompted", ({ sessionID }) => {
      this.awaiting.delete(sessionID)
      // The person is there, so the time without them starts again.
      if (this.startedAt.has(sessionID)) this.startedAt.set(sessionID, Date.now())
    })
    events.on("session.deleted", ({ sessionID }) => {
      this.troubled.delete(sessionID)
      this.crashWatch.update(sessionID, false)
    })
  }

  /** On OpenCode 2 a turn outlives a reload of the plugin, and a long command gives no sign of it. */
  async watchRunningTurns(owns: (sessionID: string) => Promise<boolean>): Promise<void> {
    const here = readAllPresence(this.where.env).filter(({ pid, state }) => pid === process.pid && isRunning(state))
    for (const { sessionID } of here) {
      const stored = (await owns(sessionID)) ? withSurvey(this.where, (survey) => survey.stored(sessionID)) : undefined
      if (stored?.source === "v2" && isRunning(stored.turn.state) && !this.closing)
        this.crashWatch.update(sessionID, true)
    }
  }

  /** `opencode run` exits as its turn ends. Why a session has stopped will not change then, so that is sent at once. */
  async close(): Promise<void> {
    this.closing = true
    this.crashWatch.stop()
    for (const id of [...this.due.keys()]) this.look(id)
    await Promise.race([Promise.all(this.sending), delay(LAST_ALERTS_MS, undefined, { ref: false })])
  }

  private take({ sessionID, state, reasons }: ActivityChange): void {
    if (!this.closing) this.crashWatch.update(sessionID, isRunning(state))
    if (isRunning(state)) {
      const startedAt = this.awaiting.get(sessionID)?.startedAt ?? this.startedAt.get(sessionID) ?? Date.now()
      this.startedAt.set(sessionID, startedAt)
      if (reasons.awaits) this.awaiting.set(sessionID, { startedAt })
      else this.awaiting.delete(sessionID)
    }
    // Also when a trouble ends: it may have stood in front of another, in a subagent of the same session.
    const wasTroubled = this.troubled.delete(sessionID)
    if (reasons.requests || reasons.retry || reasons.loop) this.troubled.add(sessionID)
    if (wasTroubled || this.troubled.has(sessionID) || !isRunning(state))
      this.lookAt(Date.now() + (reasons.workLeft ? LOOK_RECORDED_MS : GATHER_MS), sessionID)
  }

  private lookAt(at: number, id: string): void {
    const planned = this.due.get(id)
    if (this.closing || (planned && planned.at <= at)) return
    clearTimeout(planned?.timer)
    this.due.set(id, { at, timer: setTimeout(() => this.look(id), at - Date.now()).unref() })
  }

  private look(id: string): void {
    clearTimeout(this.due.get(id)?.timer)
    this.due.delete(id)
    try {
      const top = withSurvey(this.where, (survey) => {
        const stored = survey.catalog.get(survey.topOf(id))
        return (
          stored && {
            session: survey.session(stored),
            promptedAt: stored.turn.promptedAt,
            validUntil: survey.validUntil,
          }
        )
      })
      if (!top) return
      if (top.validUntil < Date.now() + FORESIGHT_MS) this.lookAt(top.validUntil, id)
      const { session, promptedAt } = top
      if (session.run && !session.attention?.request) this.alertOfDeadRunner(session)
      else {
        this.alertOfAttention(session)
        this.alertOfTurnEnd(session, promptedAt)
      }
    } catch (error) {
      this.events.emit("warning", `Could not send an alert. ${messageOf(error)}`)
    }
  }

  /** A run tells of its workers' ends and troubles itself, unless it has been killed. */
  private alertOfDeadRunner(session: Session): void {
    const runner = isRunning(session.state) ? undefined : deadRunnerOf(session)
    if (!runner || sent.has(`runner ${runner.pid}`)) return
    sent.set(`runner ${runner.pid}`, true)
    const about = { ...session, title: session.run?.file ?? "" }
    this.send(alertAbout(about, "Crashed", "`logbook run` has died. The same command goes on."), session)
  }

  private alertOfAttention(session: Session): void {
    const { id, attention, state } = session
    if (!attention) return
    const key = `${id} ${attentionKey(attention)}`
    const dueAt = Date.parse(attention.since) + this.setting.after * 1000
    if (sent.has(key)) return
    if (Date.now() >= dueAt || (this.closing && !isRunning(state))) {
      sent.set(key, true)
      this.send(attentionAlert(session, attention), session)
    } else this.lookAt(dueAt, id)
  }

  private alertOfTurnEnd(session: Session, promptedAt: number): void {
    const startedAt = this.startedAt.get(session.id)
    if (startedAt === undefined || isRunning(session.state)) return
    this.startedAt.delete(session.id)
    // The prompt is the earlier of the two if the plugin was reloaded in mid-turn.
    const ms = Date.now() - Math.min(startedAt, promptedAt || startedAt)
    const key = `${session.id} ended ${promptedAt} ${session.messages}`
    if (ms <= LONG_TURN_MS || session.state !== "idle" || session.attention || sent.has(key)) return
    sent.set(key, true)
    this.send(turnEndAlert(session, ms), session)
  }

  private send(alert: Alert, session: Session): void {
    const sending = send(this.setting, alert, session).then((warnings) => {
      this.sending.delete(sending)
      for (const warning of warnings) this.events.emit("warning", warning)
    })
    this.sending.add(sending)
  }
}
