// Which sessions a listing holds, and in which order.
import { join, resolve, sep } from "node:path"
import { realPath } from "../common/files.ts"
import { groupBy } from "../common/group-by.ts"
import { asInCheckout } from "../common/worker-path.ts"
import type { SessionRow } from "./database/layouts/layout.ts"
import type { Where } from "./database/locations.ts"
import { hasLabel, isTelling, type Label } from "./label.ts"
import { ownTasks } from "./own-tasks.ts"
import { DAY_MS, isRunning, type Session, type Unreadable } from "./session.ts"
import { type Survey, withSurvey } from "./survey.ts"

export const DEFAULT_LIMIT = 50

export interface Query extends Where {
  /** Only sessions in this directory or below it. */
  dir?: string
  /** States, or the other words that the list shows, such as `unfinished`. */
  states?: readonly Label[]
  /** Words that must all be in the title, the directory, the id or one task's id and summary, in any letter case. */
  search?: string
  /** Also subagents' sessions. */
  children?: boolean
  /** 50 unless given; 0 is all. */
  limit?: number
}

export interface Listing {
  sessions: Session[]
  unreadable: Unreadable[]
  /** The database files that were found. */
  databases: string[]
}

export function list(query: Query = {}): Listing {
  return withSurvey(query, (survey) => {
    const sessions = select(survey, query)
    return { sessions, unreadable: survey.catalog.unreadable, databases: [...survey.catalog.files] }
  })
}

/** Undefined for a session that is gone. It throws if the session may be in a database that cannot be read. */
export function describe(id: string, where: Where = {}): Session | undefined {
  return withSurvey(where, (survey) => {
    const stored = survey.catalog.get(id)
    return stored && survey.session(stored)
  })
}

/** A listing's sessions are among the survey's candidates or the newest, so no others are read. */
export function select(survey: Survey, query: Query): Session[] {
  const { children = false, limit = DEFAULT_LIMIT, states = [] } = query
  const fits = rowFilter(query)
  const chosen = new Map<string, Session>()
  const choose = (id: string) => {
    const stored = survey.stored(id)
    if (!stored || !fits(stored)) return false
    // A state is quicker to tell than all the rest of a session.
    if (states.length > 0 && !states.some(isTelling) && !states.includes(survey.state(stored).state)) return false
    const session = chosen.get(id) ?? survey.session(stored)
    if (hasLabel(session, states)) chosen.set(id, session)
    return chosen.has(id)
  }

  for (const id of survey.candidates) choose(id)
  const stopped = states.filter((label) => label !== "working" && label !== "waiting")
  if (states.length === 0 || stopped.length > 0) {
    const filtered = Boolean(query.dir || query.search || states.length)
    const oldest = states.length > 0 && stopped.every(isTelling) ? Date.now() - DAY_MS : Number.NEGATIVE_INFINITY
    let room = limit || Number.POSITIVE_INFINITY
    for (const row of survey.catalog.newest({ children, limit: filtered ? 0 : limit })) {
      if (row.updatedAt < oldest || (fits(row) && choose(row.id) && --room === 0)) break
    }
  }
  return byUrgency([...chosen.values()]).slice(0, limit || undefined)
}

export function sessionFilter(query: Query): (session: Session) => boolean {
  const fits = rowFilter(query)
  return (session) => fits(session) && hasLabel(session, query.states)
}

/** Those that wait for an answer, others that need a person, those that run, the rest; each group newest first. */
export function byUrgency(sessions: readonly Session[]): Session[] {
  const rank = ({ state, attention }: Session) => {
    if (attention) return state === "waiting" ? 0 : 1
    return isRunning(state) ? 2 : 3
  }
  const order = (a: string, b: string) => Number(a > b) - Number(a < b)
  return sessions.toSorted((a, b) => rank(a) - rank(b) || order(b.updatedAt, a.updatedAt) || order(a.id, b.id))
}

/** Brings the sessions of each run together, at the place of its first. */
export function groupedByRun(sessions: readonly Session[]): Session[] {
  return [...groupBy(sessions, ({ id, project, run }) => (run ? `${project}\0${run.branch}` : id)).values()].flat()
}

/** Each top-level session counts once: one that needs a person does not count as working too. */
export interface SessionCounts {
  attention: number
  working: number
}

export function tally(sessions: readonly Session[]): SessionCounts {
  const top = sessions.filter(({ parentID }) => parentID === null)
  return {
    attention: top.filter(({ attention }) => attention).length,
    working: top.filter(({ attention, state }) => !attention && state === "working").length,
  }
}

/** Of all the sessions that match, whatever the query's limit. */
export function tallyAll(query: Query): { counts: SessionCounts; unreadable: Unreadable[] } {
  return withSurvey(query, (survey) => {
    const sessions = [...survey.candidates].flatMap((id) => survey.describe(id) ?? []).filter(sessionFilter(query))
    return { counts: tally(sessions), unreadable: survey.catalog.unreadable }
  })
}

function rowFilter(query: Query): (row: Pick<SessionRow, "id" | "title" | "directory" | "parentID">) => boolean {
  const { children, dir, cwd = ".", search = "" } = query
  const inDir = dir ? isInFolder(resolve(cwd, dir)) : () => true
  const words = search.toLowerCase().split(/\s+/).filter(Boolean)
  const hasWords = (text: string) => words.every((word) => text.toLowerCase().includes(word))
  const isFound = (id: string, about: string) =>
    hasWords(about) || ownTasks(id, query.env).some((task) => hasWords(`${about} ${task.id} ${task.summary}`))
  return ({ id, title, directory, parentID }) =>
    (children || parentID === null) &&
    (inDir(directory) || inDir(asInCheckout(directory))) &&
    isFound(id, `${title} ${directory} ${id}`)
}

/** A test for whether a directory is `folder` or lies below it. `folder` may be named through a symlink. */
export function isInFolder(folder: string): (directory: string) => boolean {
  const spellings = [folder, realPath(folder)].map((path) => join(path, sep))
  return (directory) => spellings.some((path) => join(directory, sep).startsWith(path))
}
