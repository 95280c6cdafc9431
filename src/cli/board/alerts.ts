// Gets a person's eye through the terminal: its bell, its desktop notification, and a count in its title.
import { type Alert, attentionAlert } from "../../app/notify/alert.ts"
import { attentionKey } from "../../sessions/attention/attention.ts"
import { LOOK_RECORDED_MS } from "../../sessions/attention/unfinished.ts"
import { tally } from "../../sessions/list.ts"
import type { AttentionKind, Session } from "../../sessions/session.ts"

const BELL = "\x07"
const END = "\x1b\\"
/** Most retries succeed within seconds, and a stop may prove to have been seen. */
const PATIENCE_MS: Partial<Record<AttentionKind, number>> = { retrying: 15_000, unfinished: LOOK_RECORDED_MS }

export class Alerts {
  /** Undefined at first: what is already there when the board opens is in plain sight. */
  private rung: Set<string> | undefined

  /** What to write to the terminal, given all the sessions as they are now. */
  sequences(sessions: readonly Session[]): string {
    const first = !this.rung
    this.rung ??= new Set()
    let sequences = ""
    for (const session of sessions) {
      const { id, parentID, attention } = session
      if (!attention || parentID) continue
      const key = `${id} ${attentionKey(attention)}`
      const mayPass = Date.now() - Date.parse(attention.since) < (PATIENCE_MS[attention.kind] ?? -Infinity)
      if (mayPass || this.rung.has(key)) continue
      this.rung.add(key)
      if (!first) sequences += BELL + notification(attentionAlert(session, attention))
    }
    const { attention } = tally(sessions)
    return `${sequences}\x1b]2;${attention > 0 ? `(${attention}) ` : ""}Logbook${END}`
  }
}

/** There are two sequences for this. Some terminals know both, and would show it twice. */
function notification({ title, message }: Alert): string {
  const { VTE_VERSION, TERM = "" } = process.env
  if (VTE_VERSION || /^(rxvt|foot)/.test(TERM)) return `\x1b]777;notify;${title.replaceAll(";", ",")};${message}${END}`
  return `\x1b]9;${title}. ${message}${END}`
}
