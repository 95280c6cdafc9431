// Which sessions a listing holds, and in which order.
import { join, resolve, sep } from "node:path"
import { realPath } from "../common/project.ts"
import type { SessionRow } from "./database/layouts/layout.ts"
import type { Where } from "./database/locations.ts"
import { ownTasks } from "./own-tasks.ts"
import { isRunning, type Session, type State, type Unreadable } from "./session.ts"
import { type Survey, withSurvey } from "./survey.ts"

export const DEFAULT_LIMIT = 50

export interface Query extends Where {
  /** Only sessions in this directory or below it. */
  dir?: string
  states?: readonly State[]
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
  const { children = false, limit = DEFAULT_LIMIT } = query
  const fits = rowFilter(query)
  const chosen = new Map<string, Session>()
  const choose = (id: string) => {
    const stored = survey.stored(id)
    const wanted = stored && fits(stored) && hasState(query, survey.state(stored).state)
    if (wanted && !chosen.has(id)) chosen.set(id, survey.session(stored))
    return wanted
  }

  for (const id of survey.candidates) choose(id)
  if (!query.states?.length || !query.states.every(isRunning)) {
    const filtered = Boolean(query.dir || query.search || query.states?.length)
    let room = limit || Number.POSITIVE_INFINITY
    for (const row of survey.catalog.newest({ children, limit: filtered ? 0 : limit })) {
      if (fits(row) && choose(row.id) && --room === 0) break
    }
  }
  return byUrgency([...chosen.values()]).slice(0, limit || undefined)
}

export function sessionFilter(query: Query): (session: Session) => boolean {
  const fits = rowFilter(query)
  return (session) => fits(session) && hasState(query, session.state)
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

function hasState({ states }: Query, state: State): boolean {
  return !states?.length || states.includes(state)
}

function rowFilter(query: Query): (row: Pick<SessionRow, "id" | "title" | "directory" | "parentID">) => boolean {
  const { children, dir, cwd = ".", search = "" } = query
  const inDir = dir ? isInFolder(resolve(cwd, dir)) : () => true
  const words = search.toLowerCase().split(/\s+/).filter(Boolean)
  const hasWords = (text: string) => words.every((word) => text.toLowerCase().includes(word))
  const isFound = (id: string, about: string) =>
    hasWords(about) || ownTasks(id, query.env).some((task) => hasWords(`${about} ${task.id} ${task.summary}`))
  return ({ id, title, directory, parentID }) =>
    (children || parentID === null) && inDir(directory) && isFound(id, `${title} ${directory} ${id}`)
}

/** A test for whether a directory is `folder` or lies below it. `folder` may be named through a symlink. */
export function isInFolder(folder: string): (directory: string) => boolean {
  const spellings = [folder, realPath(folder)].map((path) => join(path, sep))
  return (directory) => spellings.some((path) => join(directory, sep).startsWith(path))
}
