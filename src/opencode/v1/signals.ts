// OpenCode 1's events as signals, for the server half and the TUI half.
import type { TuiEventBus } from "@opencode-ai/plugin/tui"
import type { Signal } from "../../sessions/presence/activity.ts"
import type { StoppedState } from "../../sessions/session.ts"

export type HostEvent = Parameters<Parameters<TuiEventBus["on"]>[1]>[0]

/** The events that give signals. The TUI half must subscribe to each by name. */
export const EVENT_TYPES = [
  "session.status",
  "session.error",
  "session.deleted",
  "message.part.updated",
  "permission.asked",
  "permission.replied",
  "question.asked",
  "question.replied",
  "question.rejected",
] as const

/** The server hook's published event type is older than the events that it gets, so any typed event is taken. */
export function signals(): (event: { type: string }) => Signal[] {
  // This host ends every turn with "idle", often twice. What came since the last "busy" tells how it ended.
  const outcomes = new Map<string, StoppedState>()

  function foresee(sessionID: string | undefined, outcome: StoppedState): void {
    if (sessionID && outcomes.has(sessionID)) outcomes.set(sessionID, outcome)
  }

  function takeStatus(sessionID: string, busy: boolean): Signal[] {
    if (busy) {
      outcomes.set(sessionID, "idle")
      return [{ type: "started", sessionID }]
    }
    const outcome = outcomes.get(sessionID)
    outcomes.delete(sessionID)
    return outcome ? [{ type: "ended", sessionID, outcome }] : []
  }

  return (event) => {
    const { type, properties } = event as HostEvent
    switch (type) {
      case "session.status":
        return takeStatus(properties.sessionID, properties.status.type !== "idle")
      case "session.error":
        foresee(properties.sessionID, properties.error?.name === "MessageAbortedError" ? "interrupted" : "error")
        return []
      case "message.part.updated": {
        const { part } = properties
        const running = part.type === "tool" && part.state.status === "running"
        return running ? [{ type: "tool", sessionID: part.sessionID, name: part.tool }] : []
      }
      case "permission.asked":
      case "question.asked":
        return [{ type: "asked", sessionID: properties.sessionID, requestID: properties.id }]
      case "permission.replied":
      case "question.replied":
      case "question.rejected": {
        const rejected =
          type === "question.rejected" || (type === "permission.replied" && properties.reply === "reject")
        if (rejected) foresee(properties.sessionID, "interrupted")
        return [{ type: "answered", sessionID: properties.sessionID, requestID: properties.requestID }]
      }
      case "session.deleted":
        outcomes.delete(properties.info.id)
        return [{ type: "deleted", sessionID: properties.info.id }]
      default:
        return []
    }
  }
}
