// How a note is appended to OpenCode 2's messages.
import type { SessionRequestMessage } from "@opencode/plugin/promise/session"
import { type MessageFormat, withNote } from "../conversation/reminder.ts"

type Result = Extract<SessionRequestMessage, { role: "tool" }>["content"][number]["result"]
type Text = { readonly type: "text"; readonly text: string }

const ROLES = { user: "user", assistant: "model", tool: "result", system: "other" } as const

export const messageFormat: MessageFormat<SessionRequestMessage> = {
  idOf: ({ id }) => id,
  roleOf: ({ role }) => ROLES[role],
  create: (role, text) => ({ role: role === "model" ? "assistant" : role, content: [{ type: "text", text }] }),

  append(message, note) {
    if (message.role === "user") return { ...message, content: appendToParts(message.content, note) }
    if (message.role !== "tool") return undefined
    const last = message.content.at(-1)
    const extended = last && { ...last, result: appendToResult(last.result, note) }
    return extended && { ...message, content: message.content.with(-1, extended) }
  },
}

function appendToResult(result: Result, note: string): Result {
  if (result.type === "content") return { ...result, value: appendToParts(result.value, note) }
  // As the host would send it.
  const text = result.type !== "json" && typeof result.value === "string" ? result.value : JSON.stringify(result.value)
  return { type: result.type === "error" ? "error" : "text", value: withNote(text, note) }
}

/** Into the last text, not beside it: OpenRouter gets two texts as two blocks at first, and later as one string. */
function appendToParts<Part extends { type: string }>(parts: readonly Part[], note: string): (Part | Text)[] {
  const last = parts.findLast((part): part is Part & Text => part.type === "text")
  if (!last) return [...parts, { type: "text", text: note }]
  return parts.with(parts.lastIndexOf(last), { ...last, text: withNote(last.text, note) })
}
