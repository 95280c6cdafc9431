// The board's state: its sessions, the selected one, and how much of that one's request the person has seen.

import { byUrgency, groupedByRun, type Query } from "../../sessions/list.ts"
import type { Session } from "../../sessions/session.ts"
import { type SessionRequest, withSurvey } from "../../sessions/survey.ts"
import type { SessionEvent } from "../../sessions/watch/watch.ts"
import type { SelectedFacts } from "./plan-facts.ts"

/** A key that comes this soon after a request has appeared by itself was meant for the one before. */
const REACTION_MS = 600

/** The request on screen. Lines are those of the screen, after wrapping. */
export interface RequestOnScreen {
  request: SessionRequest
  /** The first line shown, how many are shown, and how many there are. */
  top: number
  shown: number
  total: number
  /** How many lines, from the first, have been on screen. */
  seen: number
  answerableAt: number
  /** The answers so far, where it has several questions. */
  answers: string[]
}

/** A line that the person is typing. */
export interface Input {
  prompt: string
  text: string
  submit(text: string): void
  /** It takes one key: `y` submits, and any other cancels. */
  confirms?: boolean
}

export class Board {
  readonly unreadable = new Map<string, string>()
  reading: RequestOnScreen | undefined
  /** Of the selected session. */
  lastWords: string | undefined
  /** The background commands that it waits for. */
  awaits: string | undefined
  input: Input | undefined
  notice: { text: string; failed?: boolean } | undefined
  private readonly known = new Map<string, Session>()
  private selectedID: string | undefined

  constructor(
    readonly query: Query,
    readonly facts: SelectedFacts,
  ) {}

  /** All that match the query, the most urgent first. */
  all(): Session[] {
    return groupedByRun(byUrgency([...this.known.values()]))
  }

  listed(): Session[] {
    return this.all().filter(({ id }, row) => !this.query.limit || row < this.query.limit || id === this.selectedID)
  }

  /** The selection stays on its session as rows move, so that a key never acts on another by surprise. */
  selected(): Session | undefined {
    return this.known.get(this.selectedID ?? "")
  }

  take(event: SessionEvent): void {
    const before = this.selected()
    if (event.type === "snapshot") for (const session of event.sessions) this.known.set(session.id, session)
    else if (event.type === "removed") this.known.delete(event.id)
    else if (event.type === "unreadable") this.unreadable.set(event.file, event.message)
    else if (event.type === "readable") this.unreadable.delete(event.file)
    else this.known.set(event.session.id, event.session)
    if (!this.selected()) this.selectedID = this.all()[0]?.id
    if (this.selected() !== before) this.loadSelected(event.type === "snapshot" ? 0 : REACTION_MS)
  }

  move(rows: number): void {
    const listed = this.listed()
    const row = listed.findIndex(({ id }) => id === this.selectedID) + rows
    this.selectedID = listed[Math.max(0, Math.min(row, listed.length - 1))]?.id
    this.loadSelected(0)
  }

  /** Lines wrap anew, so the request is read again from its start. */
  resized(): void {
    if (this.reading) Object.assign(this.reading, { top: 0, seen: 0 })
  }

  private loadSelected(delayMs: number): void {
    const session = this.selected()
    const { open = [], lastWords, awaits } = (session && this.detailsOf(session.id)) ?? {}
    Object.assign(this, { lastWords, awaits })
    const asked = session?.state === "waiting" ? open : []
    const request = asked.find(({ id }) => id === session?.attention?.request) ?? asked[0]
    if (request?.id === this.reading?.request.id) return
    const unread = { top: 0, shown: 0, total: Number.POSITIVE_INFINITY, seen: 0 }
    this.reading = request && { request, ...unread, answerableAt: Date.now() + delayMs, answers: [] }
  }

  private detailsOf(id: string): { open: SessionRequest[]; lastWords?: string; awaits?: string } | undefined {
    return withSurvey(this.query, (survey) => {
      const stored = survey.stored(id)
      return (
        stored && {
          open: survey.requests(stored),
          lastWords: survey.lastWords(stored),
          awaits: survey.awaits(stored)?.text,
        }
      )
    })
  }
}
