// A session's own state, worked out from its last turn in the database and its presence file.
import type { Turn } from "./database/layouts/layout.ts"
import type { PresenceRecord } from "./presence/presence.ts"
import { isRunning, type Source, type State } from "./session.ts"

/** An open turn that no living process confirms counts as interrupted after this long without a write. */
export const SILENCE_MS = 10 * 60 * 1000

/** A session that waits for a background command counts as working for this long. */
export const LONGEST_WAIT_MS = 10 * 60 * 1000

export interface StateReading {
  state: State
  confirmed: boolean
  /** Its host died in mid-turn, without shutting down. */
  crashed?: true
}

/** `alive` is whether the file's process still runs: undefined when that cannot be seen from here. */
export type CheckedPresence = PresenceRecord & { alive: boolean | undefined }

const CRASHED: StateReading = { state: "interrupted", confirmed: true, crashed: true }

export function stateOf(
  { turn, source }: { turn: Turn; source: Source },
  presence: CheckedPresence | undefined,
  now: number,
): StateReading {
  if (!presence) return fromDatabase(turn, now)
  const promptedSince = turn.promptedAt > Date.parse(presence.updatedAt)
  if (!isRunning(presence.state)) return promptedSince ? fromDatabase(turn, now) : certain(presence.state)
  if (presence.alive && !presence.released) return certain(presence.state)

  // The file says that the session runs, but nobody is known to keep the file current.
  if (presence.awaits && turn.promptedAt <= Date.parse(presence.awaits.since)) {
    // The database has that turn as closed.
    if (presence.alive === false) return presence.released ? certain(turn.state) : CRASHED
    if (now < Date.parse(presence.awaits.since) + LONGEST_WAIT_MS)
      return { state: "working", confirmed: !!presence.alive }
  }
  if (!isRunning(turn.state)) return certain(turn.state)
  // A host without the plugin has taken the session up. Not so on OpenCode 1, where a prompt can join a running turn.
  if (promptedSince && source === "v2") return fromDatabase(turn, now)
  if (presence.alive === false) return presence.released ? certain("interrupted") : CRASHED
  return fromDatabase(presence.released ? turn : { ...turn, state: presence.state }, now)
}

function fromDatabase({ state, writtenAt }: Turn, now: number): StateReading {
  if (!isRunning(state)) return certain(state)
  return { state: now - writtenAt < SILENCE_MS ? state : "interrupted", confirmed: false }
}

function certain(state: State): StateReading {
  return { state, confirmed: true }
}

/** A session's state, given its own and those of the subagents that run below it. */
export function withSubagents(own: StateReading, subagents: readonly StateReading[]): StateReading {
  const inState = (state: State): StateReading | undefined => {
    const found = subagents.filter((subagent) => subagent.state === state)
    return found.length > 0 ? { state, confirmed: found.some(({ confirmed }) => confirmed) } : undefined
  }
  const waiting = inState("waiting")
  // A background subagent goes on after its parent's turn has ended.
  if (own.state === "idle") return waiting ?? inState("working") ?? own
  // A guess about a subagent does not outweigh what is known of its parent.
  return waiting && (waiting.confirmed || !own.confirmed || own.state === "working") ? waiting : own
}
