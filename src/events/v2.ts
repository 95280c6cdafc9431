// OpenCode 2's events as signals, for the server half and the TUI half.
import type { Plugin } from "@opencode/plugin/tui"
import type { Signal } from "../sessions/activity.ts"

export type HostEvent = Parameters<Parameters<Plugin.Context["data"]["listen"]>[0]>[0]["details"]

/** The events that give signals. The host encodes each event that a plugin subscribes to, streamed text included. */
export const EVENT_TYPES = [
  "session.execution.started",
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
  "session.step.started",
  "session.tool.input.started",
  "session.deleted",
  "permission.asked",
  "permission.replied",
  "form.created",
  "form.replied",
  "form.cancelled",
] as const

export function signalsOf({ type, data }: HostEvent): Signal[] {
  switch (type) {
    // A turn outlives a reload of the plugin, so a step or a tool call may be the first that we hear of it.
    case "session.execution.started":
    case "session.step.started":
      return [{ type: "started", sessionID: data.sessionID }]
    case "session.tool.input.started":
      return [
        { type: "started", sessionID: data.sessionID },
        { type: "tool", sessionID: data.sessionID, name: data.name },
      ]
    case "permission.asked":
      return [{ type: "asked", sessionID: data.sessionID, requestID: data.id }]
    case "permission.replied":
      return [{ type: "answered", sessionID: data.sessionID, requestID: data.requestID }]
    case "form.created":
      return [{ type: "asked", sessionID: data.form.sessionID, requestID: data.form.id }]
    case "form.replied":
    case "form.cancelled":
      return [{ type: "answered", sessionID: data.sessionID, requestID: data.id }]
    case "session.execution.succeeded":
      return [{ type: "ended", sessionID: data.sessionID, outcome: "idle" }]
    case "session.execution.failed":
      return [{ type: "ended", sessionID: data.sessionID, outcome: "error" }]
    // Also after a rejected permission and a dismissed question.
    case "session.execution.interrupted":
      return [{ type: "ended", sessionID: data.sessionID, outcome: "interrupted" }]
    case "session.deleted":
      return [{ type: "deleted", sessionID: data.sessionID }]
    default:
      return []
  }
}
