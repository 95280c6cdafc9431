// Places in the conversation. Undo and fork cut a conversation at a message, and the plan's history is cut there too.
import type { Change } from "./history.ts"

/** A message, with what its host sorts messages by. A fork's copy has another id, but the same `seq` or `created`. */
export interface Place {
  message: string
  /** OpenCode 2: the number of the session's event that made the message. */
  seq?: number
  /** OpenCode 1: the time that it stored with the message. */
  created?: number
}

/** Where a conversation is cut: before the message with this `seq` or time. */
export interface Cut {
  seq?: number
  created: number
  /** The plan's revision when that message was sent. It places the changes that no message made. */
  revision?: number
}

export function isSamePlace(a: Place, b: Place): boolean {
  if (a.message === b.message) return true
  return a.seq === undefined ? a.created !== undefined && a.created === b.created : a.seq === b.seq
}

/** A change goes by its own time only if neither its place nor the cut's revision tells. */
export function isPastCut({ by, place, at, revision }: Change, cut: Cut): boolean {
  if (by !== "agent" && cut.revision !== undefined) return revision > cut.revision
  if (place?.seq !== undefined && cut.seq !== undefined) return place.seq >= cut.seq
  return (place?.created ?? Date.parse(at)) >= cut.created
}

/** The start of a history, up to the cut. */
export function beforeCut(changes: readonly Change[], cut: Cut): Change[] {
  const end = changes.findIndex((change) => change.by === "agent" && isPastCut(change, cut))
  const start = end < 0 ? changes : changes.slice(0, end)
  return start.slice(0, start.findLastIndex((change) => !isPastCut(change, cut)) + 1)
}
