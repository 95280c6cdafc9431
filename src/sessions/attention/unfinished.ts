// The attention `unfinished`: the agent has stopped with work that it could do, and nobody has looked.
import { mask } from "../../common/secrets.ts"
import { type Attention, isoTime, LONG_TURN_MS } from "../session.ts"
import { type StopEvidence, stoppedAt } from "./attention.ts"
import type { Seen } from "./seen.ts"

/** Where someone is looking at a turn as it ends, it takes up to this long until that is on record. */
export const LOOK_RECORDED_MS = 1500
/** How long someone who seems to be chatting with the agent may take to read its reply. */
const READING_MS = 10 * 60 * 1000
/** An alert has room for this much in any script. */
const LONGEST_END = 280

/** The time from which the stop needs a person. Undefined if it never will. */
export function unfinishedFrom(evidence: StopEvidence, seen: Seen | undefined): number | undefined {
  const { reading, turn, presence } = evidence
  if (reading.state !== "idle" || !presence?.workLeft || turn.viewed) return undefined
  const stopped = stoppedAt(evidence)
  // The TUI marks only a stopped session, and may hear of the stop before the server half does.
  if (!seen || seen.at < turn.promptedAt) return stopped
  if (seen.how === "looked") return undefined
  return stopped - turn.promptedAt < LONG_TURN_MS ? stopped + READING_MS : stopped
}

export function unfinished(from: number, lastWords: string | undefined): Attention {
  return { kind: "unfinished", text: lastWords ? endOf(lastWords) : "It stopped without a word.", since: isoTime(from) }
}

/** From the start of a line or a sentence, where one is near. Masked first, as a cut can hide what marks a secret. */
function endOf(words: string): string {
  const whole = mask(words)
  if (whole.length <= LONGEST_END) return whole
  const end = whole.slice(-LONGEST_END).replace(/^\p{Surrogate}/u, "")
  const start = /(?<=\n|[.!?:] |[。！？])\s*\S/.exec(end) ?? /\s\S/.exec(end)
  return `… ${end.slice(start?.index).trimStart()}`
}
