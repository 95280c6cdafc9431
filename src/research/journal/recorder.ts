// Writes the journals of the sessions that work here: the automatic events, and around them the agent's.
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { clip } from "../../common/words.ts"
import type { Task } from "../../plan/model/task.ts"
import { EVENT_BYTES } from "./event.ts"
import { append, journalFile, type Line, stamped } from "./files.ts"

export type Status = "busy" | "idle" | "error"

/** Sessions without a journal that are remembered in case they start one. */
const MOST_WAITING = 256

interface Session {
  /** Its `session_start` is in the journal. */
  written: boolean
  /** The latest automatic event of each type that is not in the journal yet. */
  held: Map<string, Line>
  state?: { status: Status; tool?: string; since: number }
  planHash?: string
}

export class Recorder {
  private readonly sessions = new Map<string, Session>()

  constructor(
    private readonly directory: string,
    private readonly always: boolean,
  ) {}

  write(line: Line): void {
    this.flush(line.session_id, this.begun(line.session_id), [line])
  }

  status(sessionID: string, status: Status, tool?: string): void {
    const session = this.begun(sessionID)
    const { state } = session
    if (state?.status === status && (state.tool === tool || status !== "busy")) return
    const now = Date.now()
    session.state = { status, tool, since: state?.status === status ? state.since : now }
    const event = { type: "status", status, tool, duration_ms: Math.max(0, now - (state?.since ?? now)) }
    this.record(sessionID, session, event)
  }

  progress(sessionID: string, tasks: readonly Task[]): void {
    if (tasks.length === 0 && !this.sessions.get(sessionID)?.planHash) return
    const session = this.session(sessionID)
    const event = progressEvent(tasks)
    const hash = createHash("sha1").update(JSON.stringify(event)).digest("base64")
    if (hash === session.planHash) return
    session.planHash = hash
    this.record(sessionID, session, event)
  }

  /** `leftOpen` tells whether an earlier process started this journal and never ended it. */
  end(sessionID: string, leftOpen: () => boolean = () => false): void {
    const written = this.sessions.get(sessionID)?.written
    this.sessions.delete(sessionID)
    if (!this.hasJournal(sessionID) || !(written || leftOpen())) return
    append(this.directory, sessionID, [stamped(sessionID, "auto", { type: "session_end" })])
  }

  /** Ends every session, even if one of them cannot be written. */
  close(): void {
    const failures: unknown[] = []
    for (const sessionID of [...this.sessions.keys()]) {
      try {
        this.end(sessionID)
      } catch (error) {
        failures.push(error)
      }
    }
    if (failures.length) throw failures[0]
  }

  private hasJournal(sessionID: string): boolean {
    return existsSync(journalFile(this.directory, sessionID))
  }

  private session(sessionID: string): Session {
    const known = this.sessions.get(sessionID)
    if (known) return known
    const waiting = [...this.sessions].filter(([, { written, state }]) => !written && state?.status !== "busy")
    for (const [id] of waiting.slice(0, -MOST_WAITING)) this.sessions.delete(id)
    const session: Session = { written: false, held: new Map() }
    this.sessions.set(sessionID, session)
    return session
  }

  private begun(sessionID: string): Session {
    const session = this.session(sessionID)
    if (session.written || session.held.has("session_start")) return session
    const start = stamped(sessionID, "auto", { type: "session_start" })
    const earlier = [...session.held].map(([type, line]): [string, Line] => [type, { ...line, ts: start.ts }])
    session.held = new Map([[start.type, start], ...earlier])
    return session
  }

  private record(sessionID: string, session: Session, event: { type: string }): void {
    session.held.delete(event.type)
    session.held.set(event.type, stamped(sessionID, "auto", event))
    const hasWorked = session.written || session.held.has("session_start")
    if (hasWorked && (this.always || this.hasJournal(sessionID))) this.flush(sessionID, session, [])
  }

  /** What cannot be written stays held, and goes out with the next line. */
  private flush(sessionID: string, session: Session, lines: Line[]): void {
    append(this.directory, sessionID, [...session.held.values(), ...lines])
    session.held.clear()
    session.written = true
  }
}

/** The plan in the words of OpenCode's todo list. The counts are always whole; a long list is cut to fit an event. */
function progressEvent(tasks: readonly Task[]): { type: string; todos: object[]; completed: number; total: number } {
  const todos: object[] = []
  let room = EVENT_BYTES - 1024
  for (const { id, summary, status, priority } of tasks) {
    const todo = { id, content: clip(summary, 200), status: status === "done" ? "completed" : status, priority }
    room -= Buffer.byteLength(JSON.stringify(todo)) + 1
    if (room < 0) break
    todos.push(todo)
  }
  const completed = tasks.filter(({ status }) => status === "done").length
  return { type: "progress", todos, completed, total: tasks.length }
}
