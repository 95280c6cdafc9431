// All databases as one, merged by session id. A file that fails is set aside, and the others still answer.
import { accessSync, constants, statSync } from "node:fs"
import { errorCode, fileError, messageOf } from "../../common/errors.ts"
import type { Source, Unreadable } from "../session.ts"
import { type Head, ids, type Layout, type Turn } from "./layouts/layout.ts"
import { legacy } from "./layouts/legacy.ts"
import { v1 } from "./layouts/v1.ts"
import { v2 } from "./layouts/v2.ts"
import { type Database, openDatabase } from "./sqlite.ts"

const LAYOUTS = [v2, v1, legacy]
const LOCKED = /locked|busy/i
const SESSION_TABLES = ["session_v2", "session", "sessions"]

export interface Stored extends Head {
  source: Source
  file: string
  turn: Turn
  messages: number
  cost: number
}

interface Shelf {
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
  /** A lock or a permission is in the way, which can go without a write to the file. */
  barred = false
  private readonly databases: Database[] = []
  private readonly shelves: Shelf[]

  constructor(readonly files: readonly string[]) {
    this.shelves = files.flatMap((file) => this.attempt(file, () => this.open(file)))
  }

  /** Newest first. A `limit` of 0 gives all. */
  newest({ children, limit }: { children: boolean; limit: number }): Head[] {
    const clauses = `${children ? "" : "WHERE parentID IS NULL"} ORDER BY updatedAt DESC, id LIMIT ?`
    return merged(this.select(clauses, limit || -1))
  }

  updated(relation: "<" | ">=", time: number): Head[] {
    return merged(this.select(`WHERE updatedAt ${relation} ?`, time))
  }

  /** A value that changes with the rows that were last updated before `time`. */
  digestBefore(time: number): string {
    const sums = "count(*), total(updatedAt % 1000000007), total(length(title) + length(directory))"
    const digest = ({ database, layout }: Shelf) =>
      database.all(`SELECT ${sums} FROM (${layout.heads}) WHERE updatedAt < ?`, time)
    return JSON.stringify(this.ask(digest))
  }

  idsContaining(part: string): string[] {
    return ids(this.select("WHERE instr(id, ?)", part))
  }

  childrenOf(id: string): string[] {
    return [...new Set(ids(this.select("WHERE parentID = ? ORDER BY createdAt", id)))]
  }

  eventful(since: number): string[] {
    return this.ask(({ layout }) => layout.eventful(since))
  }

  /** OpenCode 2 copies OpenCode 1's sessions once, and then either may carry on. The newer copy is the session. */
  find(id: string): Stored | undefined {
    const copies = this.ask(({ database, layout }) =>
      database.all<Head>(`SELECT * FROM (${layout.heads}) WHERE id = ?`, id).map((head) => ({
        ...head,
        ...layout.totals(id),
        turn: layout.turn(head),
        source: layout.source,
        file: database.file,
      })),
    )
    return copies.sort((a, b) => b.updatedAt - a.updatedAt)[0]
  }

  /** Like `find`, but it keeps gone apart from unreadable: it throws when the session may be in a file that failed. */
  get(id: string): Stored | undefined {
    const stored = this.find(id)
    if (!stored && this.unreadable[0]) throw new Error(this.unreadable[0].message)
    return stored
  }

  /** Whether OpenCode 1 and 2 are both in use, and only one of them has this session. */
  isExclusive(id: string): boolean {
    const used = (source: Source) => this.shelves.some(({ layout }) => layout.source === source)
    return used("v1") && used("v2") && this.select("WHERE id = ?", id).length === 1
  }

  close(): void {
    for (const database of this.databases) database.close()
  }

  private open(file: string): Shelf[] {
    // SQLite has one message for all of these, and would wait for ever on a pipe.
    accessSync(file, constants.R_OK)
    if (!statSync(file).isFile()) throw new Error("it is not a file. Move it away")
    const database = openDatabase(file)
    this.databases.push(database)
    const shelves = LAYOUTS.flatMap((read) => read(database) ?? []).map((layout) => ({ database, layout }))
    const tables = database.all<{ name: string }>("SELECT name FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'")
    const sessionTables = tables.filter(({ name }) => SESSION_TABLES.includes(name))
    // Without any table it is a database that a host has only just created.
    if (tables.length > 0 && shelves.length < Math.max(1, sessionTables.length)) {
      this.report(file, "it has an unknown schema. Update Logbook, or move the file away if it is not OpenCode's")
    }
    return shelves
  }

  private select(clauses: string, value: string | number): Head[] {
    return this.ask(({ database, layout }) => database.all<Head>(`SELECT * FROM (${layout.heads}) ${clauses}`, value))
  }

  private ask<Row>(query: (shelf: Shelf) => Row[]): Row[] {
    return this.shelves.flatMap((shelf) => this.attempt(shelf.database.file, () => query(shelf)))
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
    this.barred ||= fromSystem || LOCKED.test(messageOf(cause))
    const message = fromSystem ? fileError(`read ${file}`, cause).message : `Cannot read ${file}: ${reason(cause)}.`
    this.unreadable.push({ file, message })
  }
}

/** Newest first, and only the newer of two copies. */
function merged(heads: Head[]): Head[] {
  const seen = new Set<string>()
  return heads.sort((a, b) => b.updatedAt - a.updatedAt).filter(({ id }) => !seen.has(id) && seen.add(id))
}

function reason(cause: unknown): string {
  const message = messageOf(cause)
  if (LOCKED.test(message)) return "another process keeps it locked. Try again when that process is done"
  if (/malformed|not a database/i.test(message))
    return `it is damaged (${message}). Restore it from a backup, or move it away`
  return message
}
