// How a note is appended to OpenCode 1's messages. There a model's message holds the results of its calls.
import { type MessageFormat, withNote } from "../conversation/reminder.ts"
import { isSent, type StoredMessage, type UserMessage } from "./messages.ts"

type Part = StoredMessage["parts"][number]
type ToolState = Extract<Part, { type: "tool" }>["state"]

/** What the host sends in place of a result that it has pruned, and of one that never came. */
const PRUNED = "[Old tool result content cleared]"
const INTERRUPTED = "[Tool execution was interrupted]"

/** `prompt` is the session's latest, and lends its details to the messages that we make. */
export function messageFormat(prompt: UserMessage): MessageFormat<StoredMessage> {
  const ids = { id: "prt_logbook", sessionID: prompt.sessionID, messageID: "msg_logbook" }
  const textPart = (text: string): Part => ({ ...ids, type: "text", text, synthetic: true })
  return {
    idOf: ({ info }) => info.id,
    roleOf: (message) => (message.info.role === "user" ? "user" : isSent(message) ? "model" : "other"),

    create(role, text) {
      const { sessionID, time, model, agent: mode } = prompt
      const common = { id: ids.messageID, sessionID, time }
      const tokens = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } }
      const reply = { ...common, ...model, mode, parentID: prompt.id, path: { cwd: "", root: "" }, cost: 0, tokens }
      return {
        info: role === "user" ? { ...prompt, ...common } : { ...reply, role: "assistant" },
        parts: [textPart(text)],
      }
    },

    append(message, note) {
      const { info, parts } = message
      const replace = (old: Part, part: Part) => ({ info, parts: parts.with(parts.indexOf(old), part) })
      if (info.role === "user") {
        // The first text, as the host adds others for one request only.
        const first = parts.find((part) => part.type === "text" && !part.ignored)
        if (first?.type !== "text") return { info, parts: [...parts, textPart(note)] }
        return replace(first, { ...first, text: withNote(first.text, note) })
      }
      const last = parts.findLast((part) => part.type === "tool" && !part.metadata?.providerExecuted)
      if (last?.type !== "tool" || !isSent(message)) return undefined
      return replace(last, { ...last, state: appendToResult(last.state, note) })
    },
  }
}

function appendToResult(state: ToolState, note: string): ToolState {
  if (state.status === "completed") {
    const { compacted, ...time } = state.time
    if (compacted) return { ...state, time, attachments: [], output: withNote(PRUNED, note) }
    return { ...state, output: withNote(state.output, note) }
  }
  if (state.status !== "error") {
    return { status: "error", input: state.input, time: { start: 0, end: 0 }, error: withNote(INTERRUPTED, note) }
  }
  // An interrupted command's output so far is sent in place of the error.
  const { interrupted, output } = state.metadata ?? {}
  if (interrupted && typeof output === "string") {
    return { ...state, metadata: { ...state.metadata, output: withNote(output, note) } }
  }
  return { ...state, error: withNote(state.error, note) }
}
