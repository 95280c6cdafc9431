// OpenCode 1 stores no state: it has to be read from a session's latest message.
import { parseJSON } from "../../../common/loose.ts"
import type { State } from "../../session.ts"
import type { Database } from "../sqlite.ts"
import { checkoutColumn, columnOr, field, hasColumns, ids, type Layout, tokensOf } from "./layout.ts"

// The tool errors that end a turn. A rejection with a message has other words, and the turn goes on.
const REJECTIONS = ["The user rejected permission to use this specific tool call.", "The user dismissed this question"]

interface Message {
  id: string
  writtenAt: number
  completed: number | null
  finish: string | null
  error: string | null
  errorMessage: string | null
}

interface Part {
  writtenAt: number
  tool: string | null
  status: string | null
  questions: string | null
  error: string | null
}

const LATEST = "ORDER BY time_created DESC, id DESC LIMIT 1"

const LAST_MESSAGE = `
  SELECT id, time_updated AS writtenAt, ${field("time.completed")} AS completed, ${field("finish")} AS finish,
    ${field("error.name")} AS error, ${field("error.data.message")} AS errorMessage
  FROM message WHERE session_id = ? ${LATEST}`

const LAST_PROMPT = `SELECT time_created AS at FROM message WHERE session_id = ? AND ${field("role")} = 'user' ${LATEST}`

const LAST_STEP = `
  SELECT ${field("providerID")} || '/' || ${field("modelID")} AS model, coalesce(${field("cost")}, 0) AS cost
  FROM message WHERE session_id = ? AND ${field("tokens.output")} > 0 ${LATEST}`

const LAST_WORDS = `
  SELECT group_concat(${field("text")}, char(10)) AS text FROM part WHERE ${field("type")} = 'text' AND message_id = (
    SELECT id FROM message WHERE session_id = ? AND ${field("role")} = 'assistant' AND ${field("summary")} IS NOT 1 ${LATEST}
  )`

const PARTS = `
  SELECT time_updated AS writtenAt, ${field("tool")} AS tool, ${field("state.status")} AS status,
    ${field("state.error")} AS error, ${field("state.input.questions")} AS questions
  FROM part WHERE message_id = ?`

const UNSETTLED = `
  SELECT id FROM session WHERE time_updated > ? AND (
    SELECT ${field("finish")} IS NOT 'stop' OR ${field("error")} IS NOT NULL
    FROM message WHERE session_id = session.id ${LATEST}
  )`

export function v1(database: Database): Layout | undefined {
  if (!hasColumns(database, "session", "id title directory parent_id time_created time_updated")) return undefined
  if (!hasColumns(database, "message", "id session_id time_created time_updated data")) return undefined
  const hasParts = hasColumns(database, "part", "message_id time_updated data")
  const summedCost = `(SELECT total(${field("cost")}) FROM message WHERE session_id = session.id)`
  const cost = columnOr(database, "session", "cost", summedCost)
  const totals = `
    SELECT ${cost} AS cost, (SELECT count(*) FROM message WHERE session_id = session.id) AS messages
    FROM session WHERE id = ?`
  const lastPart = hasParts ? "(SELECT total(time_updated) FROM part WHERE message_id = message.id)" : "0"

  return {
    source: "v1",
    rows: `
      SELECT id, coalesce(title, '') AS title, directory, parent_id AS parentID,
        ${checkoutColumn(database, "session")} AS checkout,
        time_created AS createdAt, time_updated AS updatedAt
      FROM session`,
    turnVersions: `
      SELECT id, (SELECT id || time_updated || ${lastPart} FROM message WHERE session_id = session.id ${LATEST}) AS version
      FROM session`,
    unsettled: (since) => ids(database.all(UNSETTLED, since)),
    totals: (id) => database.all<{ messages: number; cost: number }>(totals, id)[0] ?? { messages: 0, cost: 0 },
    spent: `
      SELECT id, parent_id AS parentID, time_updated AS updatedAt, ${cost} AS cost, ${tokensOf(database, "session")} AS tokens
      FROM session`,
    lastStep: LAST_STEP,
    lastWords: hasParts ? LAST_WORDS : undefined,
    turn({ id, updatedAt }) {
      const [last] = database.all<Message>(LAST_MESSAGE, id)
      if (!last) return { state: "idle", promptedAt: 0, writtenAt: updatedAt }
      const ended = endOf(last)
      const parts = hasParts && !ended ? database.all<Part>(PARTS, last.id) : []
      return {
        state: ended ?? openState(last, parts),
        promptedAt: database.all<{ at: number }>(LAST_PROMPT, id)[0]?.at ?? 0,
        writtenAt: Math.max(updatedAt, last.writtenAt, ...parts.map(({ writtenAt }) => writtenAt)),
        error: last.errorMessage ?? undefined,
        questions: parseJSON(parts.find(isOpenQuestion)?.questions),
      }
    },
  }
}

function endOf({ error, completed, finish }: Message): State | undefined {
  if (error) return error === "MessageAbortedError" ? "interrupted" : "error"
  return completed && finish !== "tool-calls" ? "idle" : undefined
}

function openState({ completed }: Message, parts: Part[]): State {
  if (completed && parts.some(({ error }) => error && REJECTIONS.includes(error))) return "interrupted"
  return parts.some(isOpenQuestion) ? "waiting" : "working"
}

function isOpenQuestion({ tool, status }: Part): boolean {
  return tool === "question" && status === "running"
}
