// Each version of OpenCode stores its sessions in other tables. A layout reads those of one version.
import type { Source, State } from "../../session.ts"
import type { Database } from "../sqlite.ts"

/** The little that it takes to sort and filter a session. Times are in ms. */
export interface SessionRow {
  id: string
  title: string
  directory: string
  /** A checkout of its repository that OpenCode knows of. It tells the project of a worktree that has been removed. */
  checkout: string | null
  parentID: string | null
  createdAt: number
  updatedAt: number
}

/** A session's latest turn as the database has it. `working` and `waiting` mean only that it was never closed. */
export interface Turn {
  state: State
  promptedAt: number
  writtenAt: number
  /** The provider's message, if the turn failed. */
  error?: string
  /** What the `question` tool was given, while it waits. */
  questions?: unknown
  /** The host has recorded that a person looked at its end. */
  viewed?: boolean
}

/** The latest step that used any tokens. */
export interface LastStep {
  /** As a config names it: `provider/model`. */
  model: string
  cost: number
}

export interface Layout {
  source: Source
  /** A query for every `SessionRow`. */
  rows: string
  /** A query for each session's `id` and a `version`, which changes with its latest turn and is cheap to read. */
  turnVersions: string
  /** Of the sessions updated since then, all that may have an open or a failed turn. It may list others too. */
  unsettled(since: number): string[]
  turn(row: SessionRow): Turn
  totals(id: string): { messages: number; cost: number }
  /** A query for each session's `id`, `parentID`, `updatedAt`, `cost` and `tokens`. */
  spent?: string
  /** A query for the `LastStep` of a session. */
  lastStep?: string
  /** A query for the `text` that the model last wrote to the person in a session. */
  lastWords?: string
}

export function hasColumns(database: Database, table: string, names: string): boolean {
  const columns = database.columns(table)
  return names.split(" ").every((name) => columns.includes(name))
}

/** For a column that only some versions have: its name, or else the SQL that stands in for it. */
export function columnOr(database: Database, table: string, name: string, otherwise: string): string {
  return hasColumns(database, table, name) ? name : otherwise
}

/** SQL for a session's `checkout`. OpenCode files all sessions outside git under one project, at `/`. */
export function checkoutColumn(database: Database, table: string): string {
  const isKnown = hasColumns(database, table, "project_id") && hasColumns(database, "project", "id worktree")
  return isKnown ? `(SELECT nullif(worktree, '/') FROM project WHERE project.id = ${table}.project_id)` : "NULL"
}

/** SQL for the sum of all kinds of tokens in a session's row. */
export function tokensOf(database: Database, table: string): string {
  const columns = ["input", "output", "reasoning", "cache_read", "cache_write"].map((kind) => `tokens_${kind}`)
  return columns.map((name) => `coalesce(${columnOr(database, table, name, "0")}, 0)`).join(" + ")
}

/** SQL for a field of the JSON in `data`. One damaged row must not fail the whole query. */
export function field(path: string): string {
  return `iif(json_valid(data), json_extract(data, '$.${path}'), NULL)`
}

export function ids(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id)
}
