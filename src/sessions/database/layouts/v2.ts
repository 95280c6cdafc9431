// OpenCode 2 marks an open turn, and the outcome of the last closed one, in the session's row.
import { parseJSON } from "../../../common/loose.ts"
import type { State, StoppedState } from "../../session.ts"
import type { Database } from "../sqlite.ts"
import { checkoutColumn, columnOr, field, hasColumns, ids, type Layout, tokensOf } from "./layout.ts"

const SESSION = "id title directory parent_id cost time_created time_updated time_suspended idle_outcome"
const OUTCOMES: Record<string, StoppedState> = { succeeded: "idle", failed: "error", interrupted: "interrupted" }

interface Row {
  open: number
  outcome: string | null
  promptedAt: number | null
  viewed: number | null
}

interface Message {
  writtenAt: number
  error: string | null
  errorMessage: string | null
  /** Set while a question is open. */
  questions: string | null
}

const LAST_MESSAGE = `
  SELECT time_updated AS writtenAt, ${field("error.type")} AS error, ${field("error.message")} AS errorMessage, (
    SELECT coalesce(item.value -> '$.state.input.questions', '[]') FROM json_each(${field("content")}) AS item
    WHERE item.type = 'object' AND item.value ->> 'name' = 'question' AND item.value ->> '$.state.status' = 'running'
  ) AS questions
  FROM session_message WHERE session_id = ? AND +type IN ('user', 'assistant') ORDER BY seq DESC LIMIT 1`

const LAST_STEP = `
  SELECT ${field("model.providerID")} || '/' || ${field("model.id")} AS model, coalesce(${field("cost")}, 0) AS cost
  FROM session_message WHERE session_id = ? AND +type = 'assistant' AND ${field("tokens.output")} > 0
  ORDER BY seq DESC LIMIT 1`

const LAST_WORDS = `
  SELECT (
    SELECT group_concat(item.value ->> 'text', char(10)) FROM json_each(${field("content")}) AS item
    WHERE item.type = 'object' AND item.value ->> 'type' = 'text'
  ) AS text
  FROM session_message WHERE session_id = ? AND +type = 'assistant' ORDER BY seq DESC LIMIT 1`

const TOTALS = `
  SELECT cost, (
    SELECT count(*) FROM session_message WHERE session_id = session_v2.id AND type IN ('user', 'assistant')
  ) AS messages
  FROM session_v2 WHERE id = ?`

export function v2(database: Database): Layout | undefined {
  if (!hasColumns(database, "session_v2", SESSION)) return undefined
  if (!hasColumns(database, "session_message", "session_id type seq time_updated data")) return undefined
  const promptedAt = columnOr(database, "session_v2", "time_busy", "time_suspended")
  const viewed = hasColumns(database, "session_v2", "time_viewed time_idle") ? "time_viewed >= time_idle" : "NULL"
  const turnRow = `
    SELECT time_suspended IS NOT NULL AS open, idle_outcome AS outcome, ${promptedAt} AS promptedAt, ${viewed} AS viewed
    FROM session_v2 WHERE id = ?`
  const unsettled = `
    SELECT id FROM session_v2 WHERE time_updated > ? AND (time_suspended IS NOT NULL OR idle_outcome = 'failed')`

  return {
    source: "v2",
    rows: `
      SELECT id, coalesce(title, '') AS title, directory, parent_id AS parentID,
        ${checkoutColumn(database, "session_v2")} AS checkout,
        time_created AS createdAt, time_updated AS updatedAt
      FROM session_v2`,
    turnVersions: `
      SELECT id, json_array(time_suspended, idle_outcome, cost, ${viewed}, (
        SELECT seq || ' ' || time_updated FROM session_message WHERE session_id = session_v2.id ORDER BY seq DESC LIMIT 1
      )) AS version
      FROM session_v2`,
    unsettled: (since) => ids(database.all(unsettled, since)),
    totals: (id) => database.all<{ messages: number; cost: number }>(TOTALS, id)[0] ?? { messages: 0, cost: 0 },
    spent: `
      SELECT id, parent_id AS parentID, time_updated AS updatedAt, cost, ${tokensOf(database, "session_v2")} AS tokens
      FROM session_v2`,
    lastStep: LAST_STEP,
    lastWords: LAST_WORDS,
    turn({ id, updatedAt }) {
      const [row] = database.all<Row>(turnRow, id)
      const [last] = database.all<Message>(LAST_MESSAGE, id)
      const promptedAt = row?.promptedAt ?? 0
      const state = row?.open ? openState(last, promptedAt) : closedState(row?.outcome, last)
      const writtenAt = Math.max(updatedAt, promptedAt, last?.writtenAt ?? 0)
      return {
        state,
        promptedAt,
        writtenAt,
        error: last?.errorMessage ?? undefined,
        viewed: Boolean(row?.viewed),
        questions: parseJSON(last?.questions),
      }
    },
  }
}

function openState(last: Message | undefined, promptedAt: number): State {
  if (!last || last.writtenAt < promptedAt) return "working"
  if (last.error === "aborted") return "interrupted" // A rejected permission ends the turn, but leaves it marked open.
  return last.questions ? "waiting" : "working"
}

function closedState(outcome: string | null | undefined, last: Message | undefined): State {
  if (outcome) return OUTCOMES[outcome] ?? "idle"
  // A fork, or a copy of an OpenCode 1 session, has messages but no outcome.
  if (!last?.error) return "idle"
  return last.error === "aborted" ? "interrupted" : "error"
}
