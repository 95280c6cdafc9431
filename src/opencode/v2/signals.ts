// OpenCode 2's events as signals, for the server half and the TUI half.
import type { Plugin } from "@opencode/plugin/tui"
import type { Fields } from "../../common/loose.ts"
import type { Signal } from "../../sessions/presence/activity.ts"

export type HostEvent = Parameters<Parameters<Plugin.Context["data"]["listen"]>[0]>[0]["details"]

type DataOf = { [Event in HostEvent as Event["type"]]: Event["data"] }
type Readers = { [Type in keyof DataOf]?: (data: DataOf[Type]) => Signal[] }

const started = ({ sessionID }: { sessionID: string }): Signal[] => [{ type: "started", sessionID }]
const replying = ({ sessionID }: { sessionID: string }): Signal[] => [{ type: "replying", sessionID }]

/** A provider may give every message's calls the same ids. */
export const callID = (messageID: string, id: string): string => `${messageID} ${id}`

/** The host counts a command as a success, whatever its exit code and also after a time-out. */
function commandFailure(content: DataOf["session.tool.success"]["content"], metadata: Fields = {}): string | undefined {
  const failed = (typeof metadata.exit === "number" && metadata.exit !== 0) || metadata.timeout === true
  return failed ? content.map((part) => (part.type === "text" ? part.text : "")).join("\n") : undefined
}

const SIGNALS = {
  "session.execution.started": started,
  // A turn outlives a reload of the plugin, so a step or a tool call may be the first that we hear of it.
  "session.step.started": started,
  "session.tool.input.started": ({ sessionID, assistantMessageID, id, name }) => [
    ...started({ sessionID }),
    { type: "tool", sessionID, callID: callID(assistantMessageID, id), name },
  ],
  "session.tool.called": ({ sessionID, assistantMessageID, id, input }) => [
    { type: "tool", sessionID, callID: callID(assistantMessageID, id), input },
  ],
  // A check or an experiment, which runs inside a call of ours: see shell.ts.
  "session.tool.progress": ({ sessionID, assistantMessageID, id, metadata: { command, exit, output } }) => {
    if (typeof command !== "string") return []
    const call = { sessionID, callID: callID(assistantMessageID, id) }
    if (exit === undefined) return [{ type: "tool", ...call, input: { command } }]
    return [{ type: "toolEnded", ...call, failure: exit === 0 ? undefined : `${output}\n${exit}` }]
  },
  "session.tool.success": ({ sessionID, assistantMessageID, id, content, metadata }) => [
    {
      type: "toolEnded",
      sessionID,
      callID: callID(assistantMessageID, id),
      failure: commandFailure(content, metadata),
    },
  ],
  "session.tool.failed": ({ sessionID, assistantMessageID, id, error }) => [
    { type: "toolEnded", sessionID, callID: callID(assistantMessageID, id), failure: error.message },
  ],
  "session.retry.scheduled": ({ sessionID, error, attempt, at }) => [
    ...started({ sessionID }),
    { type: "retrying", sessionID, cause: error.message, attempt, at },
  ],
  "session.text.started": replying,
  "session.reasoning.started": replying,
  "permission.asked": (permission) => {
    const { sessionID, source } = permission
    return [{ type: "permission", sessionID, permission, callID: source && callID(source.messageID, source.id) }]
  },
  "permission.replied": ({ sessionID, requestID }) => [{ type: "answered", sessionID, requestID }],
  "form.created": ({ form }) => [{ type: "question", sessionID: form.sessionID, form }],
  "form.replied": ({ sessionID, id }) => [{ type: "answered", sessionID, requestID: id }],
  "form.cancelled": ({ sessionID, id }) => [{ type: "answered", sessionID, requestID: id }],
  "session.execution.succeeded": ({ sessionID }) => [{ type: "ended", sessionID, outcome: "idle" }],
  "session.execution.failed": ({ sessionID, error }) => [
    { type: "ended", sessionID, outcome: "error", error: error.message },
  ],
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
