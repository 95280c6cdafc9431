// Writes the journals of the sessions that work here: the agent's events, and the automatic ones around them.
import { existsSync } from "node:fs"
import type { Project } from "../../common/project.ts"
import type { Task } from "../../plan/model/task.ts"
import { append, type JournalLine, stamped } from "./append.ts"
import { journalFile, notebookDirectory } from "./paths.ts"
import { ProgressLog } from "./progress.ts"

export type WorkStatus = "busy" | "idle" | "error"

/** Sessions without a journal that are remembered in case they start one. */
const MOST_WAITING = 256

interface Session {
  /** When it first worked in this process. */
  started?: number
  /** Its `session_start` is in the journal. */
  written: boolean
  /** When each kind of automatic event that is not in the journal yet last happened, the latest last. */
  pending: Map<"status" | "progress", number>
  state?: { status: WorkStatus; tool?: string; since: number; duration_ms: number }
  progress: ProgressLog
}

export class Recorder {
  private readonly sessions = new Map<string, Session>()

  /** With `always`, every session gets a journal; without, only one that logs. */
  constructor(
    private readonly project: Project,
    private readonly always: boolean,
  ) {}

  write(line: JournalLine): void {
    const session = this.session(line.session_id)
    session.started ??= Date.parse(line.ts)
    this.flush(line.session_id, session, [line])
  }

  /** The first call is the session's start. Repeats are ignored. */
  status(sessionID: string, status: WorkStatus, tool?: string): void {
    const session = this.session(sessionID)
    const { state } = session
    const now = Date.now()
    session.started ??= now
    if (state?.status === status && (state.tool === tool || status !== "busy")) return
    const duration_ms = Math.max(0, now - (state?.since ?? now))
    session.state = { status, tool, since: state?.status === status ? state.since : now, duration_ms }
    this.record(sessionID, session, "status")
  }

  progress(sessionID: string, tasks: readonly Task[]): void {
    if (tasks.length === 0 && !this.sessions.has(sessionID)) return
    const session = this.session(sessionID)
    session.progress.tasks = tasks
    this.record(sessionID, session, "progress")
  }

  /** Whether this process has written the session's start. */
  hasStarted(sessionID: string): boolean {
    return this.sessions.get(sessionID)?.written === true
  }

  hasJournal(sessionID: string): boolean {
    return existsSync(journalFile(notebookDirectory(this.project), sessionID))
  }

  /** `isOpen`: the journal has a start of this session with no end after it. */
  end(sessionID: string, isOpen: boolean): void {
    this.sessions.delete(sessionID)
    if (!isOpen || !this.hasJournal(sessionID)) return
    append(this.project, sessionID, [stamped(sessionID, "auto", { type: "session_end" })])
  }

  /** Ends every session, even if one of them cannot be written. */
  close(): void {
    const failures: unknown[] = []
    for (const [sessionID, { written }] of [...this.sessions]) {
      try {
        this.end(sessionID, written)
      } catch (error) {
        failures.push(error)
      }
    }
    if (failures.length) throw failures[0]
  }

  private session(sessionID: string): Session {
    const known = this.sessions.get(sessionID)
    if (known) return known
    const waiting = [...this.sessions].filter(([, { written, state }]) => !written && state?.status !== "busy")
    for (const [id] of waiting.slice(0, -MOST_WAITING)) this.sessions.delete(id)
    const session: Session = { written: false, pending: new Map(), progress: new ProgressLog() }
    this.sessions.set(sessionID, session)
    return session
  }

  private record(sessionID: string, session: Session, kind: "status" | "progress"): void {
    session.pending.delete(kind)
    session.pending.set(kind, Date.now())
    if (session.started && (this.always || this.hasJournal(sessionID))) this.flush(sessionID, session, [])
  }

  /** What cannot be written stays pending, and goes out with the next line. */
  private flush(sessionID: string, session: Session, lines: readonly JournalLine[]): void {
    const { started = 0, written, pending, state, progress } = session
    const automatic = written ? [] : [stamped(sessionID, "auto", { type: "session_start" }, started)]
    for (const [type, at] of pending) {
      const status = { type, status: state?.status, tool: state?.tool, duration_ms: state?.duration_ms }
      const event = type === "progress" ? progress.event() : status
      if (event) automatic.push(stamped(sessionID, "auto", event, Math.max(at, started)))
    }
    if (automatic.length + lines.length > 0) append(this.project, sessionID, [...automatic, ...lines])
    pending.clear()
    progress.markWritten()
    session.written = true
  }
}
