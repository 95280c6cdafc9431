// Turns one look at the sessions after another into events.
import { type Query, select, sessionFilter } from "../list.ts"
import type { Session, Unreadable } from "../session.ts"
import type { Survey } from "../survey.ts"
import { follow } from "./follow.ts"
import type { Changes } from "./surveyor.ts"

export type SessionEvent =
  | { type: "snapshot"; sessions: Session[] }
  | { type: "added" | "changed"; session: Session }
  | { type: "removed"; id: string }
  | ({ type: "unreadable" } & Unreadable)
  | { type: "readable"; file: string }

/** Calls `listener` with a snapshot at once, then with each change. Returns the function that stops it. */
export function watch(listener: (event: SessionEvent) => void, query: Query = {}): () => void {
  const tracker = new Tracker(query)
  return follow(query, (survey, changes) => tracker.look(survey, changes).map((event) => () => listener(event)))
}

class Tracker {
  private begun = false
  /** Every session that was read, whether or not it matches the query. */
  private readonly read = new Map<string, { json: string; file: string }>()
  /** The sessions that the listener has been given. */
  private readonly announced = new Set<string>()
  private unreadable: Unreadable[] = []

  constructor(private readonly query: Query) {}

  look(survey: Survey, changes: Changes): SessionEvent[] {
    const events = this.begun ? this.sessionEvents(survey, changes) : [this.snapshot(survey)]
    this.begun = true
    return [...events, ...this.databaseEvents(survey.catalog.unreadable)]
  }

  private snapshot(survey: Survey): SessionEvent {
    const sessions = select(survey, this.query)
    for (const { id } of sessions) this.announced.add(id)
    for (const id of new Set([...this.announced, ...survey.candidates])) this.reread(survey, id)
    return { type: "snapshot", sessions }
  }

  private sessionEvents(survey: Survey, { ids, everything }: Changes): SessionEvent[] {
    const suspects = everything ? new Set([...ids, ...survey.candidates, ...this.read.keys()]) : ids
    const wanted = sessionFilter(this.query)
    return [...suspects].flatMap((id): SessionEvent[] => {
      const { changed, session } = this.reread(survey, id)
      if (!changed) return []
      if (!session || !wanted(session)) return this.announced.delete(id) ? [{ type: "removed", id }] : []
      const type = this.announced.has(id) ? "changed" : "added"
      this.announced.add(id)
      return [{ type, session }]
    })
  }

  private databaseEvents(now: Unreadable[]): SessionEvent[] {
    const failed = now.filter(({ message }) => !this.unreadable.some((old) => old.message === message))
    const recovered = this.unreadable.filter(({ file }) => !now.some((still) => still.file === file))
    this.unreadable = now
    return [
      ...failed.map((unreadable) => ({ type: "unreadable" as const, ...unreadable })),
      ...recovered.map(({ file }) => ({ type: "readable" as const, file })),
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
    this.read.set(id, { json, file: stored.file })
    return { changed: json !== last?.json, session }
  }
}
