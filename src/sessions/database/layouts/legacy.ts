// The first OpenCode, written in Go, kept a database in each project's .opencode folder.
import { statSync } from "node:fs"
import { dirname } from "node:path"
import { type Database, literal } from "../sqlite.ts"
import { columnOr, hasColumns, ids, type Layout } from "./layout.ts"

// Its schema promises ms and its code writes seconds. 1e11 is the year 1973 in one and 5138 in the other.
const inMs = (column: string) => `iif(${column} < 1e11, ${column} * 1000, ${column})`

export function legacy(database: Database): Layout | undefined {
  if (!hasColumns(database, "sessions", "id title message_count updated_at created_at")) return undefined
  if (!hasColumns(database, "messages", "session_id role finished_at")) return undefined
  const { file } = database
  const totals = `
    SELECT coalesce(message_count, 0) AS messages, ${columnOr(database, "sessions", "cost", "0")} AS cost
    FROM sessions WHERE id = ?`
  const lastPromptOrAnswer = `
    SELECT role FROM messages WHERE session_id = ? AND (role = 'user' OR (role = 'assistant' AND finished_at))
    ORDER BY ${inMs(columnOr(database, "messages", "created_at", "0"))} DESC, rowid DESC LIMIT 1`
  // A message need not have a time here, so the file's own stands in.
  const writes = [file, `${file}-wal`].map((path) => statSync(path, { throwIfNoEntry: false }))
  const writtenAt = Math.max(...writes.map((stats) => (stats?.size ? stats.mtimeMs : 0)))

  return {
    source: "legacy",
    rows: `
      SELECT id, coalesce(title, '') AS title, ${literal(dirname(dirname(file)))} AS directory, NULL AS checkout,
        nullif(${columnOr(database, "sessions", "parent_session_id", "NULL")}, '') AS parentID,
        ${inMs("created_at")} AS createdAt, ${inMs("updated_at")} AS updatedAt
      FROM sessions`,
    turnVersions: `SELECT id, ${writtenAt} AS version FROM sessions`,
    unsettled: (since) => (writtenAt > since ? ids(database.all("SELECT id FROM sessions")) : []),
    totals: (id) => database.all<{ messages: number; cost: number }>(totals, id)[0] ?? { messages: 0, cost: 0 },
    turn({ id }) {
      const [last] = database.all<{ role: string }>(lastPromptOrAnswer, id)
      return { state: last?.role === "user" ? "working" : "idle", promptedAt: 0, writtenAt }
    },
  }
}
