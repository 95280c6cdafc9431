// OpenCode 2's messages, in the terms of the plan's history and notes.
import type { SessionRequestMessage } from "@opencode/plugin/promise/session"
import type { Place } from "../../plan/history/place.ts"
import { isPlanTool, type Message } from "../../plan/present/notes.ts"

/** A message that a fork copied has such an id, ending in its `seq`. */
const COPIED_ID = /^msg_.+_(\d+)$/

export function placeInID(message: string): Place {
  // This runs for every message of every request, and the pattern is slow to fail.
  const seq = message.includes("_", "msg_".length) && COPIED_ID.exec(message)?.[1]
  return seq ? { message, seq: Number(seq) } : { message }
}

/** It runs before each request, so it makes no array that it can do without. */
export function toMessages(messages: readonly SessionRequestMessage[]): Message[] {
  const converted: Message[] = []
  messages.forEach(({ id, role, content }, index) => {
    if (!id) return
    const planCalls: Message["planCalls"] = []
    for (const part of content) {
      if (part.type === "tool-call" && isPlanTool(part.name) && !hasFailed(messages, index, part.id))
        planCalls.push({ id: part.id, tool: part.name, input: part.input })
    }
    converted.push({ id, place: placeInID(id), fromModel: role === "assistant", planCalls })
  })
  return converted
}

/** The results of a message's calls follow it as messages of their own. Several calls may share one id. */
function hasFailed(messages: readonly SessionRequestMessage[], index: number, callID: string): boolean {
  let hasError = false
  for (let next = index + 1; messages[next]?.role === "tool"; next++) {
    for (const part of messages[next]?.content ?? []) {
      if (part.type !== "tool-result" || part.id !== callID) continue
      if (part.result.type !== "error") return false
      hasError = true
    }
  }
  return hasError
}
