// Works out why a session needs a person, from its state, its presence file, its last turn and its plan.
import type { Task } from "../../plan/model/task.ts"
import type { Turn } from "../database/layouts/layout.ts"
import type { PresenceRecord, Trouble } from "../presence/presence.ts"
import { ATTENTION_KINDS, type Attention, DAY_MS, isoTime, isRunning } from "../session.ts"
import type { StateReading } from "../state.ts"
import { formOf, questionRequest } from "./request.ts"

export interface StopEvidence {
  reading: StateReading
  turn: Turn
  presence?: PresenceRecord
  /** A cap has refused a request since the last prompt. */
  capped?: Trouble
}

/** What holds up a running session. This much also shows on the sessions above a subagent. */
export function whileRunning({ reading, turn, presence }: StopEvidence): Attention[] {
  if (!isRunning(reading.state)) return []
  const { requests = [], loop, retry } = presence?.state === reading.state && !presence.released ? presence : {}
  const asked = requests.map(({ kind, text, since, id }): Attention => ({ kind, text, since, request: id }))
  return [
    ...(reading.state === "waiting" && asked.length === 0 ? [unrecordedRequest(turn, presence)] : asked),
    ...(loop ? [{ kind: "looping" as const, ...loop }] : []),
    ...(retry ? [{ kind: "retrying" as const, ...retry }] : []),
  ]
}

/** Without the plugin, only a question can be read, from the database. */
function unrecordedRequest({ questions, writtenAt }: Turn, presence?: PresenceRecord): Attention {
  const since = presence?.state === "waiting" ? presence.updatedAt : isoTime(writtenAt)
  if (questions) return { kind: "question", text: questionRequest(formOf("", questions)).text, since }
  return { kind: "permission", text: "Open the session to see what it asks.", since }
}

/** Why a stopped session needs a person. */
export function afterStopping(
  evidence: StopEvidence,
  blocked: readonly Task[],

  now: number,
): Attention[] {
  const { reading, turn, presence, capped } = evidence
  if (reading.crashed) return [crashed(turn.writtenAt)]
  if (capped) return [{ kind: "budget", text: capped.text, since: capped.since }]
  const recorded = presence?.state === reading.state ? presence : undefined
  // The database alone knows every session that ever failed, and a new user would be asked to see to them all.
  if (!recorded && now >= stoppedAt(evidence) + DAY_MS) return []
  const since = isoTime(stoppedAt(evidence))
  if (reading.state === "error")
    return [{ kind: "error", text: recorded?.error ?? turn.error ?? "The turn failed.", since }]
  // A fork has its source's plan before it has ever run.
  const hasRun = presence !== undefined || turn.promptedAt > 0
  if (reading.state !== "idle" || blocked.length === 0 || !hasRun) return []
  const text = blocked.map(({ summary, note }) => (note ? `${summary}: ${note}` : summary)).join("\n")
  return [{ kind: "blocked", text, since }]
}

export function crashed(at: number): Attention {
  return { kind: "crashed", text: "OpenCode died in mid-turn.", since: isoTime(at) }
}

export function stoppedAt({ reading, turn, presence }: StopEvidence): number {
  const recorded = presence?.state === reading.state ? Date.parse(presence.updatedAt) : 0
  return recorded > 0 && recorded >= turn.promptedAt ? recorded : turn.writtenAt
}

/** The most pressing kind, and of that the oldest. */
export function mostPressing(all: readonly Attention[]): Attention | undefined {
  const rank = ({ kind }: Attention) => ATTENTION_KINDS.indexOf(kind)
  return all.toSorted((a, b) => rank(a) - rank(b) || a.since.localeCompare(b.since))[0]
}

/** Stays the same while an attention lasts, though its text may change, as with a count of attempts. */
export function attentionKey({ kind, request, since }: Attention): string {
  return `${kind} ${request ?? since}`
}
