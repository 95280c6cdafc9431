import { Database } from "bun:sqlite"
import { alter } from "../test/sessions/scenes.ts"

/** Writes a database that has each of the seed's sessions this many times, a minute apart. A copy's ids end in its number. */
export function multiply(seed, file, sessions) {
  alter(seed, ["VACUUM INTO ?", [file]])
  const database = new Database(file)
  const copy = (table, changed) => {
    const columns = database.query(`SELECT name FROM pragma_table_info('${table}')`).values().flat()
    database.run(`
      WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${sessions - 1})
      INSERT INTO ${table} SELECT ${columns.map((name) => changed[name] ?? name)} FROM copies, ${table}`)
  }
  const earlier = { time_created: "time_created - n * 60000", time_updated: "time_updated - n * 60000" }
  copy("session_v2", { id: "id || n", ...earlier })
  copy("session_message", { id: "id || n", session_id: "session_id || n", ...earlier })
  database.run("PRAGMA journal_mode = WAL")
  database.close()
  return file
}
