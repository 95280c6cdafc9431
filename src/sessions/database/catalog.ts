// The catalog reads all of OpenCode's databases as one. A file that fails is reported, and the others still answer.
import { accessSync, constants, statSync } from "node:fs"
import { errorCode, fileError, messageOf } from "../../common/errors.ts"
import type { Spent } from "../../ledger/budget.ts"
import type { Source, Unreadable } from "../session.ts"
import { ids, type LastStep, type Layout, type SessionRow, type Turn } from "./layouts/layout.ts"
import { legacy } from "./layouts/legacy.ts"
import { v1 } from "./layouts/v1.ts"
import { v2 } from "./layouts/v2.ts"
import { type Database, openDatabase } from "./sqlite.ts"

const LAYOUTS = [v2, v1, legacy]
const LOCKED = /locked|busy/i
const SESSION_TABLES = ["session_v2", "session", "sessions"]

export interface StoredSession extends SessionRow {
  source: Source
  file: string
  turn: Turn
  messages: number
  cost: number
}

/** The session tables of one OpenCode version in one file. A file may hold those of two versions. */
interface Tables {
  database: Database
  layout: Layout
}

/** Opens the databases for the length of one call. */
export function withCatalog<Result>(files: readonly string[], use: (catalog: Catalog) => Result): Result {
  const catalog = new Catalog(files)
  try {
    return use(catalog)
  } finally {
    catalog.close()
  }
}

export class Catalog {
  readonly unreadable: Unreadable[] = []
  /** A file is locked or forbidden. That can end without a write, so a watcher has to keep trying. */
  mayRecover = false
  private readonly databases: Database[] = []
  private readonly tables: Tables[]

  constructor(readonly files: readonly string[]) {
    this.tables = files.flatMap((file) => this.attempt(file, () => this.open(file)))
  }

  /** Newest first. A `limit` of 0 gives all. */
  newest({ children, limit }: { children: boolean; limit: number }): SessionRow[] {
    const clauses = `${children ? "" : "WHERE parentID IS NULL"} ORDER BY updatedAt DESC, id LIMIT ?`
    return merged(this.select(clauses, limit || -1))
  }

  updated(relation: "<" | ">=", time: number): SessionRow[] {
    return merged(this.select(`WHERE updatedAt ${relation} ?`, time))
  }

  /** A value that changes with the rows that were last updated before `time`. */
  digestBefore(time: number): string {
    const sums = "count(*), total(updatedAt % 1000000007), total(length(title) + length(directory))"
    const digest = ({ database, layout }: Tables) =>
      database.all(`SELECT ${sums} FROM (${layout.rows}) WHERE updatedAt < ?`, time)
    return JSON.stringify(this.ask(digest))
  }

  idsContaining(part: string): string[] {
    return ids(this.select("WHERE instr(id, ?)", part))
  }

  /** Top-level sessions only, newest first. `part` may be in any letter case. */
  titlesContaining(part: string): SessionRow[] {
    const wanted = part.normalize().toLowerCase()
    return this.newest({ children: false, limit: 0 }).filter(({ title }) =>
      title.normalize().toLowerCase().includes(wanted),
    )
  }

  childrenOf(id: string): string[] {
    return [...new Set(ids(this.select("WHERE parentID = ? ORDER BY createdAt", id)))]
  }

  /** The totals of a session and of its subagents at any depth, by id. */
  familySpent(id: string): Record<string, Spent> {
    const query = (rows: string) => `
      WITH RECURSIVE family(member) AS (SELECT ? UNION SELECT id FROM (${rows}) JOIN family ON parentID = member)
      SELECT * FROM (${rows}) WHERE id IN family`
    const rows = this.ask(({ database, layout }) =>
      layout.spent ? database.all<Spent & { id: string; updatedAt: number }>(query(layout.spent), id) : [],
    )
    return Object.fromEntries(merged(rows).map(({ id, cost, tokens }) => [id, { cost, tokens }]))
  }

  lastStep(id: string): LastStep | undefined {
    return this.ask(({ database, layout }) => (layout.lastStep ? database.all<LastStep>(layout.lastStep, id) : []))[0]
  }

  /** The text of the model's latest message, if that has any. */
  lastWords({ id, file, source }: StoredSession): string | undefined {
    const [last] = this.ask(({ database, layout }) =>
      layout.lastWords && layout.source === source && database.file === file
        ? database.all<{ text: string | null }>(layout.lastWords, id)
        : [],
    )
    return last?.text?.trim() || undefined
  }

  unsettled(since: number): string[] {
    return this.ask(({ layout }) => layout.unsettled(since))
  }

  /** For each of these sessions, a value that changes whenever its latest turn is written to. */
  turnVersions(sessionIDs: readonly string[]): Map<string, string> {
    const versions = new Map<string, string>()
    const query = ({ database, layout }: Tables) =>
      database.all<{ id: string; version: string }>(
        `SELECT id, version FROM (${layout.turnVersions}) WHERE id IN (SELECT value FROM json_each(?))`,
        JSON.stringify(sessionIDs),
      )
    for (const { id, version } of this.ask(query)) versions.set(id, `${versions.get(id) ?? ""} ${version}`)
    return versions
  }

  /** OpenCode 2 copies OpenCode 1's sessions once, and then either may carry on. The newer copy is the session. */
  find(id: string): StoredSession | undefined {
    const copies = this.ask(({ database, layout }) =>
      database.all<SessionRow>(`SELECT * FROM (${layout.rows}) WHERE id = ?`, id).map((row) => ({
        ...row,
        ...layout.totals(id),
        turn: layout.turn(row),
        source: layout.source,
        file: database.file,
      })),
    )
    return copies.sort((a, b) => b.updatedAt - a.updatedAt)[0]
  }

  /** Like `find`, but throws if the session is missing and a database could not be read: it may be in there. */
  get(id: string): StoredSession | undefined {
    const stored = this.find(id)
    if (!stored && this.unreadable[0]) throw new Error(this.unreadable[0].message)
    return stored
  }

  /** Whether OpenCode 1 and 2 are both in use, and only one of them has this session. */
  isExclusive(id: string): boolean {
    const used = (source: Source) => this.tables.some(({ layout }) => layout.source === source)
    return used("v1") && used("v2") && this.select("WHERE id = ?", id).length === 1
  }

  close(): void {
    for (const database of this.databases) database.close()
  }

  private open(file: string): Tables[] {
    // Checked here, as SQLite gives the same vague message for each cause, and would hang on a pipe.
    accessSync(file, constants.R_OK)
    if (!statSync(file).isFile()) throw new Error("it is not a file. Move it away")
    const database = openDatabase(file)
    this.databases.push(database)
    const known = LAYOUTS.flatMap((read) => read(database) ?? []).map((layout) => ({ database, layout }))
    const tables = database.all<{ name: string }>("SELECT name FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'")
    const sessionTables = tables.filter(({ name }) => SESSION_TABLES.includes(name))
    // Without any table it is a database that a host has only just created.
    if (tables.length > 0 && known.length < Math.max(1, sessionTables.length)) {
      this.report(file, "it has an unknown schema. Update Logbook, or move the file away if it is not OpenCode's")
    }
    return known
  }

  private select(clauses: string, value: string | number): SessionRow[] {
    return this.ask(({ database, layout }) =>
      database.all<SessionRow>(`SELECT * FROM (${layout.rows}) ${clauses}`, value),
    )
  }

  private ask<Row>(query: (tables: Tables) => Row[]): Row[] {
    return this.tables.flatMap((tables) => this.attempt(tables.database.file, () => query(tables)))
  }

  private attempt<Row>(file: string, read: () => Row[]): Row[] {
    try {
      return read()
    } catch (error) {
      this.report(file, error)
      return []
    }
  }

  private report(file: string, cause: unknown): void {
    if (this.unreadable.some((known) => known.file === file)) return
    const fromSystem = /^E[A-Z]+$/.test(errorCode(cause) ?? "")
    this.mayRecover ||= fromSystem || LOCKED.test(messageOf(cause))
    const message = fromSystem ? fileError(`read ${file}`, cause).message : `Cannot read ${file}: ${reason(cause)}.`
    this.unreadable.push({ file, message })
  }
}

/** Newest first, and only the newer of two copies. */
function merged<Row extends Pick<SessionRow, "id" | "updatedAt">>(rows: Row[]): Row[] {
  const seen = new Set<string>()
  return rows.sort((a, b) => b.updatedAt - a.updatedAt).filter(({ id }) => !seen.has(id) && seen.add(id))
}

function reason(cause: unknown): string {
  const message = messageOf(cause)
  if (LOCKED.test(message)) return "another process keeps it locked. Try again when that process is done"
  if (/malformed|not a database/i.test(message))
    return `it is damaged (${message}). Restore it from a backup, or move it away`
  return message
}
