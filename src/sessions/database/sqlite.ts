// Opens SQLite files for reading only, with whichever driver this runtime has.
import { existsSync } from "node:fs"
import { createRequire } from "node:module"
import { pathToFileURL } from "node:url"

const BUSY_MS = 1000

type Value = string | number

interface Statement {
  all(...values: Value[]): unknown[]
  finalize?(): void
}

interface Driver {
  prepare(sql: string): Statement
  exec(sql: string): void
  close(): void
}

interface LibsqlDriver extends Driver {
  prepare(sql: string): Statement & { columns(): { name: string }[] }
}

type DriverClass = new (file: string, options?: { readOnly: true }) => Driver

export interface Database {
  file: string
  all<Row>(sql: string, ...values: Value[]): Row[]
  /** Empty when there is no such table. */
  columns(table: string): string[]
  close(): void
}

const require = createRequire(import.meta.url)
let connect: ((file: string) => Driver) | undefined

/** All queries see one moment of the database, until it is closed. */
export function openDatabase(file: string): Database {
  connect ??= process.versions.bun ? bunDriver() : (nodeDriver() ?? libsqlDriver())
  const driver = connect(file)
  driver.exec(`PRAGMA busy_timeout = ${BUSY_MS}; BEGIN`)
  const statements = new Map<string, Statement>()

  function all<Row>(sql: string, ...values: Value[]): Row[] {
    const statement = statements.get(sql) ?? driver.prepare(sql)
    statements.set(sql, statement)
    return statement.all(...values) as Row[]
  }

  return {
    file,
    all,
    columns: (table) => all<{ name: string }>("SELECT name FROM pragma_table_info(?)", table).map(({ name }) => name),
    close() {
      for (const statement of statements.values()) statement.finalize?.() // Or Bun keeps the file open.
      driver.exec("ROLLBACK")
      driver.close()
    },
  }
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`
}

// Even a reader creates a -wal and a -shm file, and fails where it may not. A file that nobody has open needs neither.
function addressOf(file: string): string {
  const inUse = existsSync(`${file}-wal`) || existsSync(`${file}-journal`)
  return `${pathToFileURL(file)}?mode=ro${inUse ? "" : "&immutable=1"}`
}

// Inside OpenCode it must be the host's own SQLite: a second copy in one process would release the first one's locks.
function bunDriver(): (file: string) => Driver {
  const sqlite: { Database: new (file: string, flags: number) => Driver; constants: Record<string, number> } =
    require("bun:sqlite")
  const { SQLITE_OPEN_READONLY = 0, SQLITE_OPEN_URI = 0 } = sqlite.constants
  return (file) => new sqlite.Database(addressOf(file), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI)
}

function nodeDriver(): typeof connect {
  const { emitWarning } = process
  process.emitWarning = () => {} // Node 22 calls the module experimental, on stderr.
  try {
    const { DatabaseSync }: { DatabaseSync: DriverClass } = require("node:sqlite")
    return (file) => {
      try {
        return new DatabaseSync(addressOf(file), { readOnly: true })
      } catch {
        return new DatabaseSync(file, { readOnly: true }) // Its first versions take no URI.
      }
    }
  } catch {
    return undefined
  } finally {
    process.emitWarning = emitWarning
  }
}

// libsql keeps a closed connection's file open until garbage collection. DETACH lets go of it at once.
function libsqlDriver(): (file: string) => Driver {
  try {
    const Libsql: new (file: string) => LibsqlDriver = require("libsql")
    const spare: LibsqlDriver[] = []
    return (file) => {
      const connection = spare.pop() ?? new Libsql(":memory:")
      connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}; ATTACH ${literal(addressOf(file))} AS file`)
      return {
        prepare: (sql) => withTextAsBytes(connection, sql),
        exec: (sql) => connection.exec(sql),
        close() {
          connection.exec("DETACH file")
          spare.push(connection)
        },
      }
    }
  } catch (cause) {
    const advice = "Use Node 22.13 or newer, or install Logbook with its optional dependencies"
    throw new Error(`this runtime has no SQLite, and the libsql package did not load. ${advice}`, { cause })
  }
}

/** libsql aborts the process on text that is not UTF-8, such as half an emoji. So all but plain ASCII comes as bytes. */
function withTextAsBytes(connection: LibsqlDriver, sql: string): Statement {
  const columns = connection.prepare(sql).columns()
  const quoted = columns.map(({ name }) => `"${name.replaceAll('"', '""')}"`)
  const safe = quoted.map((name) => `iif(${name} GLOB '*[^ -~]*', CAST(${name} AS BLOB), ${name}) AS ${name}`)
  const statement = connection.prepare(`WITH found AS MATERIALIZED (${sql}) SELECT ${safe.join()} FROM found`)
  return {
    all(...values) {
      const rows = statement.all(...values) as Record<string, unknown>[]
      for (const row of rows) {
        for (const { name } of columns)
          if (row[name] instanceof ArrayBuffer) row[name] = Buffer.from(row[name]).toString()
      }
      return rows
    },
  }
}
