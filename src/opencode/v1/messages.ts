// OpenCode 1's messages, in the terms of the plan's history and notes.

import type { Hooks } from "@opencode-ai/plugin"
import type { Place } from "../../plan/history/place.ts"
import { isPlanTool, type Message } from "../../plan/present/notes.ts"

type Transform = NonNullable<Hooks["experimental.chat.messages.transform"]>
export type StoredMessage = Parameters<Transform>[1]["messages"][number]
export type UserMessage = Extract<StoredMessage["info"], { role: "user" }>

export function placeOf({ id, time }: StoredMessage["info"]): Place & { created: number } {
  return { message: id, created: time.created }
}

/** The host leaves a model's message out of its requests if it is empty, or ended in a provider's error. */
export function isSent({ info, parts }: StoredMessage): boolean {
  if (info.role === "user") return true
  if (info.error && info.error.name !== "MessageAbortedError") return false
  return parts.some(({ type }) => type === "text" || type === "tool")
}

export function toMessage({ info, parts }: StoredMessage): Message {
  const planCalls = (isSent({ info, parts }) ? parts : []).flatMap((part) =>
    part.type === "tool" && isPlanTool(part.tool) && part.state.status === "completed"
      ? { id: part.callID, tool: part.tool, input: part.state.input }
      : [],
  )
  return { id: info.id, place: placeOf(info), fromModel: info.role === "assistant", planCalls }
}
