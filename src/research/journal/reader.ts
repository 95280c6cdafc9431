// Follows all of a project's journals, reading only what is new. It writes nothing.
import { readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { errorCode, fileError, messageOf, Refusal } from "../../common/errors.ts"
import { LineReader } from "../../common/lines.ts"
import { asText, isFields } from "../../common/loose.ts"
import { readEvent } from "../input/read-call.ts"
import { Fold } from "../notebook/fold.ts"
import type { Unreadable } from "../notebook/notebook.ts"
import type { Entry } from "./event.ts"
import { journalFolder } from "./files.ts"

const MOST_LOCATED = 100
const ENDING = /\.jsonl$/i

type Timed = Entry & { order: number }

export class JournalReader {
  private fold = new Fold()
  private readonly journals = new Map<string, Journal>()
  private latest = Number.NEGATIVE_INFINITY

  constructor(private readonly directory: string) {}

  /** The fold, brought up to date. */
  read(): Fold {
    const files = journalFiles(this.directory)
    if (!this.catchUp(files)) {
      this.fold = new Fold()
      this.journals.clear()
      this.latest = Number.NEGATIVE_INFINITY
      this.catchUp(files)
    }
    const flawed = [...this.journals.values()].map((journal) => journal.skipped()).filter(({ count }) => count > 0)
    this.fold.notebook.skipped = {
      count: flawed.reduce((sum, { count }) => sum + count, 0),
      first: flawed.flatMap(({ first }) => first).slice(0, MOST_LOCATED),
    }
    return this.fold
  }

  /** False if the past has changed: a journal was rewritten or deleted, or older entries have turned up. */
  private catchUp(files: readonly string[]): boolean {
    for (const file of files) if (!this.journals.has(file)) this.journals.set(file, new Journal(file))
    if (this.journals.size > files.length) return false
    const journals = [...this.journals.values()]
    const entries = journals.flatMap((journal) => journal.readNew()).sort((a, b) => a.order - b.order)
    // A session's start is written with its first finding, long after it happened, and concerns no other session.
    const late = entries.some(({ order, event }) => order < this.latest && event.type !== "session_start")
    if (late || journals.some(({ rewritten }) => rewritten)) return false
    for (const entry of entries) this.fold.take(entry)
    // Not past now, or one entry from a wrong clock would make every later one look old.
    this.latest = Math.min(Math.max(entries.at(-1)?.order ?? 0, this.latest), Date.now())
    return true
  }
}

function journalFiles(directory: string): string[] {
  const folder = journalFolder(directory)
  try {
    const names = readdirSync(folder).filter((name) => ENDING.test(name) && !name.startsWith("._"))
    return names.sort().map((name) => join(folder, name))
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return []
    throw fileError(`read ${folder}`, error)
  }
}

class Journal {
  rewritten = false
  private readonly lines: LineReader
  private readonly unreadable: Unreadable[] = []
  private unreadableCount = 0
  private failure: string | undefined
  private fresh: Timed[] = []
  private order = 0
  private sessionID: string

  constructor(private readonly file: string) {
    this.sessionID = basename(file).replace(ENDING, "")
    this.lines = new LineReader(file, {
      reset: () => {
        this.rewritten = true
      },
      line: (value, line) => this.take(value, line),
    })
  }

  readNew(): Timed[] {
    try {
      this.lines.read()
      this.failure = undefined
    } catch (error) {
      this.failure = fileError("read it", error).message
    }
    const { fresh } = this
    this.fresh = []
    return fresh
  }

  skipped(): { count: number; first: Unreadable[] } {
    const { file, failure, lines } = this
    const now: Unreadable[] = lines.torn ? [{ file, line: lines.torn, reason: "It is cut off." }] : []
    if (failure) now.push({ file, reason: failure })
    return { count: this.unreadableCount + now.length, first: [...this.unreadable, ...now] }
  }

  private take(value: unknown, line: number): void {
    try {
      if (!isFields(value)) throw new Refusal("It is not a JSON object.")
      const { ts } = value
      const type = asText(value.type)?.toLowerCase()
      if (type === "status" || type === "progress") return
      const event = type === "session_start" || type === "session_end" ? ({ type } as const) : readEvent(value).event
      const time = new Date(typeof ts === "string" || typeof ts === "number" ? ts : Number.NaN).getTime()
      // A file's own order holds even where its clock went back, or a line has no time.
      if (time > this.order) this.order = time
      const session_id = asText(value.session_id)
      if (session_id && session_id !== this.sessionID) this.sessionID = session_id
      const stamp = new Date(Number.isNaN(time) ? this.order : time).toISOString()
      this.fresh.push({ session_id: this.sessionID, ts: stamp, line, event, order: this.order })
    } catch (error) {
      if (this.unreadableCount++ < MOST_LOCATED)
        this.unreadable.push({ file: this.file, line, reason: messageOf(error) })
    }
  }
}
