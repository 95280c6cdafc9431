// Turns one look at the sessions after another into events. It reads again only the sessions that can have changed.
import { ids } from "../database/layouts/layout.ts"
import { RowChanges } from "../database/row-changes.ts"
import { type Query, select, sessionFilter } from "../list.ts"
import { isRunning, type Session, type Unreadable } from "../session.ts"
import type { Survey } from "../survey.ts"

/** The newest sessions are always read again: a host does not touch a session's row with every message. */
const NEWEST = 20

export type SessionEvent =
  | { type: "snapshot"; sessions: Session[] }
  | { type: "added" | "changed"; session: Session }
  | { type: "removed"; id: string }
  | ({ type: "unreadable" } & Unreadable)
  | { type: "readable"; file: string }

export class Tracker {
  private readonly rows = new RowChanges()
  private begun = false
  /** Every session that was read, whether or not the listener has been told of it. */
  private readonly read = new Map<string, { json: string; file: string; running: boolean }>()
  private readonly told = new Set<string>()
  private unreadable: Unreadable[] = []

  constructor(private readonly query: Query) {}

  /** `touched` are the sessions whose plan or presence file changed. */
  look(survey: Survey, touched: Iterable<string>): SessionEvent[] {
    const newest = survey.catalog.newest({ children: this.query.children ?? false, limit: NEWEST })
    const suspects = [...survey.unsettled, ...ids(newest), ...touched]
    const changedRows = this.rows.take(survey.catalog)
    const events = this.begun ? this.changes(survey, [...suspects, ...changedRows]) : [this.snapshot(survey, suspects)]
    this.begun = true
    return [...events, ...this.troubles(survey.catalog.unreadable)]
  }

  /** The sessions that have been read. */
  known(): Iterable<string> {
    return this.read.keys()
  }

  private snapshot(survey: Survey, suspects: string[]): SessionEvent {
    const sessions = select(survey, this.query)
    for (const { id } of sessions) this.told.add(id)
    for (const id of new Set([...this.told, ...suspects])) this.reread(survey, id)
    return { type: "snapshot", sessions }
  }

  private changes(survey: Survey, suspects: string[]): SessionEvent[] {
    const running = [...this.read].flatMap(([id, { running }]) => (running ? id : []))
    const wanted = sessionFilter(this.query)
    return [...new Set([...suspects, ...running])].flatMap((id): SessionEvent[] => {
      const { changed, session } = this.reread(survey, id)
      if (!changed) return []
      if (!session || !wanted(session)) return this.told.delete(id) ? [{ type: "removed", id }] : []
      const type = this.told.has(id) ? "changed" : "added"
      this.told.add(id)
      return [{ type, session }]
    })
  }

  private troubles(now: Unreadable[]): SessionEvent[] {
    const begun = now.filter(({ message }) => !this.unreadable.some((old) => old.message === message))
    const over = this.unreadable.filter(({ file }) => !now.some((still) => still.file === file))
    this.unreadable = now
    return [
      ...begun.map((trouble) => ({ type: "unreadable" as const, ...trouble })),
      ...over.map(({ file }) => ({ type: "readable" as const, file })),
    ]
  }

  private reread(survey: Survey, id: string): { changed: boolean; session?: Session } {
    const last = this.read.get(id)
    const stored = survey.stored(id)
    if (!stored) {
      const onlyUnreadable = survey.catalog.unreadable.some(({ file }) => file === last?.file)
      return { changed: !onlyUnreadable && this.read.delete(id) }
    }
    const session = survey.session(stored)
    const json = JSON.stringify(session)
    this.read.set(id, { json, file: stored.file, running: isRunning(session.state) })
    return { changed: json !== last?.json, session }
  }
}
