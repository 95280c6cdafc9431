// Reads how a worker's turn has ended from the session's last messages.
import type { Pause } from "../../runner/events.ts"

export interface HostMessage {
  type: string
  time: { created: number }
  outcome?: "succeeded" | "failed" | "interrupted"
  content?: { type: string; text?: string }[]
  error?: { type: string; message: string; status?: number; retryAfterMs?: number }
}

export type Ending = { kind: "stopped"; lastWords?: string } | { kind: "interrupted" } | Pause

const PASSING_STATUSES = [408, 409, 425, 429]
const PASSING_TYPES = /rate|transport|timeout|overload|unavailable|internal/

/** `latest` are newest first. A turn that was cut short or failed before `since` is simply taken up again. */
export function endingOf(latest: readonly HostMessage[], since: number): Ending {
  const end = latest.find(({ type }) => ["idle", "user", "assistant"].includes(type))
  const replies = latest
    .slice(0, latest.findIndex(({ type }) => type === "user") >>> 0)
    .filter(({ type }) => type === "assistant")
  if (end?.outcome === "succeeded") {
    const texts = replies.map(
      ({ content = [] }) => content.findLast(({ type, text }) => type === "text" && text?.trim())?.text,
    )
    return { kind: "stopped", lastWords: texts.find(Boolean) }
  }
  if (!end?.outcome || end.time.created < since) return { kind: "halted" }
  if (end.outcome === "interrupted") return { kind: "interrupted" }

  const { type = "", message = "The turn failed", status = 0, retryAfterMs } = replies[0]?.error ?? end.error ?? {}
  const willPass =
    retryAfterMs !== undefined ||
    (!type.includes("quota") && (status >= 500 || PASSING_STATUSES.includes(status) || PASSING_TYPES.test(type)))
  const text = status ? `${message} (${status})` : message
  return willPass ? { kind: "provider_busy", text, waitMs: retryAfterMs } : { kind: "provider_refused", text }
}
