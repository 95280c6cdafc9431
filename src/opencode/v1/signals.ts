// OpenCode 1's events as signals, for the server half and the TUI half.
import type { TuiEventBus } from "@opencode-ai/plugin/tui"
import { formOf } from "../../sessions/attention/request.ts"
import type { Signal } from "../../sessions/presence/activity.ts"
import type { StoppedState } from "../../sessions/session.ts"

export type HostEvent = Parameters<Parameters<TuiEventBus["on"]>[1]>[0]
type PropertiesOf = { [Event in HostEvent as Event["type"]]: Event["properties"] }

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

/**
 * The server hook's published event type is older than the events that it gets, so any typed event is taken.
 * With `mayJoinLate`, a turn whose start was not heard has an end too, and an end may repeat.
 */
export function signals({ mayJoinLate = false } = {}): (event: { type: string }) => Signal[] {
  // This host ends every turn with "idle", often twice. What came since the last "busy" tells how it ended.
  const endings = new Map<string, { outcome: StoppedState; error?: string }>()

  function expectEnding(sessionID: string | undefined, outcome: StoppedState, error?: string): void {
    if (sessionID && (mayJoinLate || endings.has(sessionID))) endings.set(sessionID, { outcome, error })
  }

  function statusSignals({ sessionID, status }: PropertiesOf["session.status"]): Signal[] {
    if (status.type === "idle") {
      const ending = endings.get(sessionID) ?? (mayJoinLate ? { outcome: "idle" as const } : undefined)
      endings.delete(sessionID)
      return ending ? [{ type: "ended", sessionID, ...ending }] : []
    }
    endings.set(sessionID, { outcome: "idle" })
    const started: Signal = { type: "started", sessionID }
    if (status.type !== "retry") return [started]
    // The host gives the number of the attempt that failed.
    return [
      started,
      { type: "retrying", sessionID, cause: status.message, attempt: status.attempt + 1, at: status.next },
    ]
  }

  return (event) => {
    const { type, properties } = event as HostEvent
    switch (type) {
      case "session.status":
        return statusSignals(properties)
      case "session.error": {
        const { sessionID, error } = properties
        if (error?.name === "MessageAbortedError") expectEnding(sessionID, "interrupted")
        else expectEnding(sessionID, "error", error && String(error.data.message ?? error.name))
        return []
      }
      case "message.part.updated":
        // Parts also change outside a turn, as when a fork copies them.
        return endings.has(properties.part.sessionID) ? partSignals(properties) : []
      case "permission.asked": {
        const { sessionID, id, permission: action, patterns, always, metadata, tool } = properties
        const permission = { id, action, resources: patterns, save: always, metadata }
        return [{ type: "permission", sessionID, permission, callID: tool && `${tool.messageID} ${tool.callID}` }]
      }
      case "question.asked":
        return [
          { type: "question", sessionID: properties.sessionID, form: formOf(properties.id, properties.questions) },
        ]
      case "permission.replied":
      case "question.replied":
      case "question.rejected": {
        const rejected =
          type === "question.rejected" || (type === "permission.replied" && properties.reply === "reject")
        if (rejected) expectEnding(properties.sessionID, "interrupted")
        return [{ type: "answered", sessionID: properties.sessionID, requestID: properties.requestID }]
      }
      case "session.deleted":
        endings.delete(properties.info.id)
        return [{ type: "deleted", sessionID: properties.info.id }]
      default:
        return []
    }
  }
}

function partSignals({ part }: PropertiesOf["message.part.updated"]): Signal[] {
  const { sessionID } = part
  if (part.type === "text" || part.type === "reasoning") return [{ type: "replying", sessionID }]
  if (part.type !== "tool") return []
  const { state } = part
  const callID = `${part.messageID} ${part.callID}`
  if (state.status === "pending") return []
  if (state.status === "running") return [{ type: "tool", sessionID, callID, name: part.tool, input: state.input }]
  if (state.status === "error") return [{ type: "toolEnded", sessionID, callID, failure: state.error }]
  // A command that fails, or that is killed and so has a null `exit`, still counts as completed.
  const { exit = 0 } = state.metadata
  return [{ type: "toolEnded", sessionID, callID, failure: exit === 0 ? undefined : `${state.output}\n${exit}` }]
}
