// Shows a run as it goes: in a terminal the live view below a line for each setback, and in a pipe a line for each event.
import { createLogUpdate } from "log-update"
import type { Lookout } from "../../app/run/lookout.ts"
import type { RunOutline } from "../../app/run/outline.ts"
import { plain, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import type { RunEvent } from "../../runner/events.ts"
import { pauseText, setbackText } from "../../runner/present/reasons.ts"
import { statusOf } from "../../runner/status.ts"
import { paint } from "../output.ts"
import { viewLines } from "./view.ts"

const FRAME_MS = 500

export class Progress {
  private readonly screen: ReturnType<typeof createLogUpdate> | undefined
  private readonly timer = setInterval(() => this.tick(), FRAME_MS)
  private readonly beganAt = Date.now()
  private readonly toldRequests = new Set<string>()
  private notice: string | undefined
  private hasBegun = false

  constructor(
    private readonly outline: RunOutline,
    private readonly lookout: Lookout,
    private readonly stream: NodeJS.WriteStream,
  ) {
    this.screen =
      stream.isTTY && process.env.TERM !== "dumb" ? createLogUpdate(stream, { showCursor: true }) : undefined
  }

  busy(text?: string): void {
    this.notice = text && `${text}…`
    if (this.screen) this.draw()
    else if (text) this.line(text)
  }

  needsPerson(text: string): void {
    this.line(text)
    this.notice = text
  }

  logged(event: RunEvent): void {
    if (event.type === "began") this.hasBegun = true
    if (event.type === "closed") this.notice = undefined
    const title = "job" in event && this.outline.jobs.find(({ key }) => key === event.job)?.title
    const text = title && eventText(event)
    if (text && (!this.screen || event.type === "set_back")) this.line(`${title}: ${text}`)
    this.draw()
  }

  close(): void {
    clearInterval(this.timer)
    if (this.hasBegun) this.draw(true)
    else this.screen?.clear()
    this.screen?.done()
  }

  private tick(): void {
    for (const { id, title, attention } of this.screen ? [] : this.lookout.sessions.values()) {
      if (!attention?.request || this.toldRequests.has(attention.request)) continue
      this.toldRequests.add(attention.request)
      this.line(`${title}: needs you. It asks: ${spelledOutLine(attention.text)} (logbook answer ${id})`)
    }
    this.draw()
  }

  private line(text: string): void {
    this.screen?.clear()
    const time = new Date().toTimeString().slice(0, 8)
    const lines = this.screen ? wrap(plain(text), Math.max(20, this.stream.columns - time.length - 1)) : [plain(text)]
    this.stream.write(`${paint("dim", time)} ${lines.join(`\n${" ".repeat(time.length + 1)}`)}\n`)
  }

  private draw(hasEnded = false): void {
    if (!this.screen) return
    const { outline, lookout, notice, stream } = this
    const state = this.hasBegun ? outline.log.read() : outline.state
    const statuses = statusOf(outline.jobs, state, this.hasBegun && !hasEnded)
    const scene = { outline, state, statuses, lookout, notice, hasEnded, ms: Date.now() - this.beganAt }
    this.screen(viewLines(scene, { columns: stream.columns || 80, rows: stream.rows || 24 }).join("\n"))
  }
}

function eventText(event: RunEvent): string | undefined {
  switch (event.type) {
    case "started":
      return `working, in ${event.sessionID}`
    case "finished":
      return "checking"
    case "paused":
      return `waiting. ${pauseText(event.pause)}`
    case "set_back":
      return `not merged yet. ${setbackText(event.setback)}`
    case "closed":
      return event.state === "merged" ? `merged as ${event.commit?.slice(0, 7)}` : `${event.state}. ${event.reason}`
    default:
      return undefined
  }
}
