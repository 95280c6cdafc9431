// Follows one journal file, and hands on the entries that are new.
import { basename } from "node:path"
import { fileError, messageOf, Refusal } from "../../common/errors.ts"
import { LineReader } from "../../common/lines.ts"
import { asText, isFields } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import { decodeEvent } from "./decode.ts"
import type { JournalEntry } from "./event.ts"
import { JOURNAL_ENDING, type Listed } from "./listing.ts"

export const MOST_LOCATED = 100

interface UnreadableLine {
  file: string
  /** Absent when the whole file cannot be read. */
  line?: number
  reason: string
}

/** How many lines are unreadable, and where the first of them are. */
export interface Skipped {
  count: number
  first: UnreadableLine[]
}

/** `order` is its time in ms, but never less than that of the line before: a file's order holds over a wrong clock. */
export type OrderedEntry = JournalEntry & { order: number }

export class Journal {
  /** Lines that were handed on have since changed. */
  rewritten = false
  private readonly lines: LineReader
  private readonly unreadable: Skipped = { count: 0, first: [] }
  private failure: string | undefined
  private version: string | undefined
  private readonly fresh: OrderedEntry[] = []
  private order = 0
  private sessionID: string

  constructor(private readonly file: string) {
    this.sessionID = basename(file).replace(JOURNAL_ENDING, "")
    this.lines = new LineReader(file, {
      reset: () => {
        this.rewritten = true
      },
      line: (value, line, isText) => this.take(value, line, isText),
    })
  }

  *readNew({ version, fault }: Listed): Steps<OrderedEntry[]> {
    this.failure = fault
    if (fault) this.rewritten ||= this.version !== undefined
    if (fault || version === this.version) return []
    try {
      yield* this.lines.steps()
      this.version = version
    } catch (error) {
      this.failure = fileError("read it", error).message
    }
    return this.fresh.splice(0)
  }

  skipped(): Skipped {
    const { file, failure, lines, unreadable } = this
    if (!failure && !lines.torn) return unreadable
    const last = failure ? { file, reason: failure } : { file, line: lines.torn, reason: "It is cut off." }
    return { count: unreadable.count + 1, first: [...unreadable.first, last] }
  }

  private take(value: unknown, line: number, isText: boolean): void {
    try {
      if (!isText) throw new Refusal("It is not UTF-8 text. Save the file as UTF-8.")
      if (!isFields(value)) throw new Refusal("It is not a JSON object.")
      const event = decodeEvent(value)
      if (!event) return
      const { ts } = value
      const time = new Date(typeof ts === "string" || typeof ts === "number" ? ts : Number.NaN).getTime()
      if (time > this.order) this.order = time
      // Kept while it is equal, so that a file's entries share one string.
      const session_id = asText(value.session_id)
      if (session_id && session_id !== this.sessionID) this.sessionID = session_id
      const stamp = new Date(Number.isNaN(time) ? this.order : time).toISOString()
      this.fresh.push({ session_id: this.sessionID, ts: stamp, line, event, order: this.order })
    } catch (error) {
      const { unreadable, file } = this
      if (unreadable.count++ < MOST_LOCATED) unreadable.first.push({ file, line, reason: messageOf(error) })
    }
  }
}
