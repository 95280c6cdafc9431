// A session's true state, from its turn in the database and its presence file.
import type { Turn } from "./database/layouts/layout.ts"
import type { PresenceRecord } from "./presence/presence.ts"
import { isRunning, type Source, type State } from "./session.ts"

/** An open turn that nobody vouches for is taken for dead after this long without a write. */
export const SILENCE_MS = 10 * 60 * 1000

export interface Status {
  state: State
  confirmed: boolean
}

/** A presence file, and whether its process lives: undefined when that cannot be seen from here. */
export type Witness = PresenceRecord & { alive: boolean | undefined }

export function statusOf(
  { turn, source }: { turn: Turn; source: Source },
  witness: Witness | undefined,
  now: number,
): Status {
  if (!witness) return fromDatabase(turn, now)
  const promptedSince = turn.promptedAt > Date.parse(witness.updatedAt)
  if (!isRunning(witness.state)) return promptedSince ? fromDatabase(turn, now) : certain(witness.state)
  if (witness.alive && !witness.released) return certain(witness.state)
  if (!isRunning(turn.state)) return certain(turn.state)
  // Then a host without the plugin has taken it up. On OpenCode 1 a later prompt may just have joined the dead turn.
  if (promptedSince && source === "v2") return fromDatabase(turn, now)
  if (witness.alive === false) return certain("interrupted")
  return fromDatabase(witness.released ? turn : { ...turn, state: witness.state }, now)
}

function fromDatabase({ state, writtenAt }: Turn, now: number): Status {
  if (!isRunning(state)) return certain(state)
  return { state: now - writtenAt < SILENCE_MS ? state : "interrupted", confirmed: false }
}

function certain(state: State): Status {
  return { state, confirmed: true }
}
