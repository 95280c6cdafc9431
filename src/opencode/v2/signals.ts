// OpenCode 2's events as signals, for the server half and the TUI half.
import type { Plugin } from "@opencode/plugin/tui"
import type { Signal } from "../../sessions/presence/activity.ts"

export type HostEvent = Parameters<Parameters<Plugin.Context["data"]["listen"]>[0]>[0]["details"]

type DataOf = { [Event in HostEvent as Event["type"]]: Event["data"] }
type Readers = { [Type in keyof DataOf]?: (data: DataOf[Type]) => Signal[] }

const started = ({ sessionID }: { sessionID: string }): Signal[] => [{ type: "started", sessionID }]

const SIGNALS = {
  "session.execution.started": started,
  // A turn outlives a reload of the plugin, so a step or a tool call may be the first that we hear of it.
  "session.step.started": started,
  "session.tool.input.started": ({ sessionID, name }) => [...started({ sessionID }), { type: "tool", sessionID, name }],
  "permission.asked": ({ sessionID, id }) => [{ type: "asked", sessionID, requestID: id }],
  "permission.replied": ({ sessionID, requestID }) => [{ type: "answered", sessionID, requestID }],
  "form.created": ({ form }) => [{ type: "asked", sessionID: form.sessionID, requestID: form.id }],
  "form.replied": ({ sessionID, id }) => [{ type: "answered", sessionID, requestID: id }],
  "form.cancelled": ({ sessionID, id }) => [{ type: "answered", sessionID, requestID: id }],
  "session.execution.succeeded": ({ sessionID }) => [{ type: "ended", sessionID, outcome: "idle" }],
  "session.execution.failed": ({ sessionID }) => [{ type: "ended", sessionID, outcome: "error" }],
  // Also after a rejected permission and a dismissed question.
  "session.execution.interrupted": ({ sessionID }) => [{ type: "ended", sessionID, outcome: "interrupted" }],
  "session.deleted": ({ sessionID }) => [{ type: "deleted", sessionID }],
} satisfies Readers

/** The events that give signals. The host encodes each event that a plugin subscribes to, streamed text included. */
export const EVENT_TYPES = Object.keys(SIGNALS) as (keyof typeof SIGNALS)[]

export function signalsOf<Type extends keyof DataOf>({ type, data }: { type: Type; data: DataOf[Type] }): Signal[] {
  const readers: Readers = SIGNALS
  return readers[type]?.(data) ?? []
}
