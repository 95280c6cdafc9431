// A session's steps as OpenCode's database has them. They fill in for what no ledger has recorded.

import * as v from "valibot"
import { parseJSON } from "../../common/loose.ts"
import { type ObservedStep, totalTokens } from "../../ledger/observed.ts"
import { readParts } from "../../ledger/v1-parts.ts"
import type { StoredSession } from "./catalog.ts"
import { columnOr, field, hasColumns, tokensOf } from "./layouts/layout.ts"
import { type Database, openDatabase } from "./sqlite.ts"

export interface StoredStep extends ObservedStep {
  /** Unset while it runs, and if the host died in it. */
  endedAt?: number
  /** What the model wrote to the person. */
  words: string
}

export interface StoredWork {
  /** Oldest first, without those that a fork has copied from its source. */
  steps: StoredStep[]
  /** The host's own totals. They also count titles, and on OpenCode 2 the steps that an undo has deleted. */
  cost: number
  tokens: number
}

const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined)
const [number, text] = [lenient(v.pipe(v.number(), v.finite())), lenient(v.string())]
const time = v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15))

/** What both hosts store of a model's message. Only OpenCode 2 has `content` and `snapshot` in it. */
const MessageSchema = v.object({
  role: v.optional(v.literal("assistant")),
  time: v.object({ created: time, completed: lenient(time) }),
  cost: number,
  tokens: lenient(
    v.object({
      input: number,
      output: number,
      reasoning: number,
      cache: lenient(v.object({ read: number, write: number })),
    }),
  ),
  /** OpenCode 1 marks a compaction so. */
  summary: lenient(v.boolean()),
  content: lenient(v.array(v.unknown())),
  snapshot: lenient(v.object({ start: text, end: text, files: lenient(v.array(v.string())) })),
})
const TextSchema = v.object({ type: v.literal("text"), text: v.string() })
const CallSchema = v.object({
  type: v.literal("tool"),
  id: v.string(),
  name: v.string(),
  state: v.object({ status: v.string(), input: v.optional(v.unknown()), metadata: v.optional(v.unknown()) }),
})

interface Row {
  id: string
  data: string
}

export function readWork(session: StoredSession): StoredWork {
  const { id, source, file, cost, createdAt } = session
  if (source === "legacy") return { steps: [], cost, tokens: 0 }
  const database = openDatabase(file)
  try {
    const table = source === "v2" ? "session_v2" : "session"
    const query = `SELECT ${tokensOf(database, table)} AS tokens, ${columnOr(database, table, "revert", "NULL")} AS undo FROM ${table} WHERE id = ?`
    const [{ tokens = 0, undo = null } = {}] = database.all<{ tokens: number; undo: string | null }>(query, id)
    const undoneFrom = v.parse(lenient(v.object({ messageID: text })), parseJSON(undo))?.messageID
    const all = storedSteps(database, session, { undoneFrom })
    const steps = all.filter(({ startedAt }) => startedAt >= createdAt)
    // OpenCode 1 charges a fork for the messages that it has copied.
    const copied = source === "v1" ? all.filter(({ startedAt }) => startedAt < createdAt) : []
    const without = (total: number, name: "cost" | "tokens") =>
      total - copied.reduce((sum, step) => sum + step[name], 0)
    return { steps, cost: without(cost, "cost"), tokens: without(tokens, "tokens") }
  } finally {
    database.close()
  }
}

/** The steps that ran at `time` or later. It reads no others, so a long session costs no more than a short one. */
export function readStepsSince(session: StoredSession, time: number): StoredStep[] {
  const { id, source, file, createdAt } = session
  if (source === "legacy") return []
  const [table, isStep] =
    source === "v2" ? ["session_message", "+type = 'assistant'"] : ["message", `${field("role")} = 'assistant'`]
  const database = openDatabase(file)
  try {
    const query = `SELECT time_created AS at FROM ${table} WHERE session_id = ? AND time_created < ? AND ${isStep} ORDER BY time_created DESC LIMIT 1`
    const [before] = database.all<{ at: number }>(query, id, time)
    return storedSteps(database, session, { since: before?.at }).filter(
      ({ startedAt, endedAt = time }) => endedAt >= time && startedAt >= createdAt,
    )
  } finally {
    database.close()
  }
}

/** On OpenCode 2, the steps that may have called this tool. No others are parsed. */
export function readStepsCalling(session: StoredSession, tool: string): StoredStep[] {
  const database = openDatabase(session.file)
  try {
    return storedSteps(database, session, { mentioning: JSON.stringify(tool) })
  } finally {
    database.close()
  }
}

/** From the message `undoneFrom` on, a staged undo has taken back all but the cost. */
function storedSteps(
  database: Database,
  { id: sessionID, source }: StoredSession,
  { undoneFrom, since = 0, mentioning = "" }: { undoneFrom?: string; since?: number; mentioning?: string },
): StoredStep[] {
  const wanted = "WHERE session_id = ? AND time_created >= ? AND instr(data, ?)"
  const rows = database.all<Row>(
    source === "v2"
      ? `SELECT id, iif(type = 'assistant', data, NULL) AS data FROM session_message ${wanted} ORDER BY seq`
      : `SELECT id, data FROM message ${wanted} ORDER BY time_created, id`,
    sessionID,
    since,
    mentioning,
  )
  const hasParts = source === "v1" && hasColumns(database, "part", "id message_id data")
  const partsOf = (message: string) =>
    database
      .all<Row>("SELECT data FROM part WHERE message_id = ? ORDER BY id", message)
      .map(({ data }) => parseJSON(data))

  let isUndone = false
  return rows.flatMap(({ id, data }) => {
    isUndone ||= id === undoneFrom
    const { success, output: message } = v.safeParse(MessageSchema, parseJSON(data))
    if (!success) return []
    const { time, cost = 0, tokens, content = [], snapshot } = message
    const parts = isUndone ? [] : hasParts ? partsOf(id) : content
    const words = parts.flatMap((part) => (v.is(TextSchema, part) && !message.summary ? part.text : []))
    const effects = source === "v1" || isUndone ? readParts(parts) : readContent(parts, snapshot)
    const times = { startedAt: time.created, endedAt: time.completed }
    return {
      sessionID,
      place: { message: id },
      ...times,
      cost,
      tokens: totalTokens(tokens),
      ...effects,
      words: words.join("\n").trim(),
    }
  })
}

function readContent(
  content: readonly unknown[],
  { start, end, files = [] }: v.InferOutput<typeof MessageSchema>["snapshot"] = {},
): Pick<ObservedStep, "calls" | "snapshots" | "changed"> {
  const calls = content
    .filter((part) => v.is(CallSchema, part))
    .map(({ id, name, state: { status, input, metadata } }) => ({
      id,
      tool: name,
      input,
      metadata,
      completed: status === "completed",
    }))
  return { calls, snapshots: { start, end }, changed: files }
}
