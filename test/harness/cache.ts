// The promise that each request starts with the one before it, checked on what the model really got.

/** A request as a caching provider reads it: the tools, then each message. */
export const piecesOf = ({ tools, messages }) => [tools, ...messages].map((piece) => JSON.stringify(piece))

/** How many pieces two requests share at their start. */
export function sharedPieces(earlier, later) {
  const differing = earlier.findIndex((piece, index) => piece !== later[index])
  return differing < 0 ? earlier.length : differing
}

/** Describes each break. Only the host's own compaction or undo may start a session's requests afresh. */
export function cacheBreaks(requests) {
  const latest = new Map()
  return requests.flatMap((request) => {
    const { sessionID, kind } = request
    if (kind === "compaction" || kind === "undo") latest.delete(sessionID)
    if (kind !== "round") return []
    const [earlier, later] = [latest.get(sessionID) ?? [], piecesOf(request)]
    latest.set(sessionID, later)
    const shared = sharedPieces(earlier, later)
    if (shared === earlier.length) return []
    const from = Math.max(0, sharedPieces([...earlier[shared]], [...(later[shared] ?? "")]) - 60)
    const [was, is] = [earlier, later].map((pieces) => pieces[shared]?.slice(from, from + 300))
    return `${sessionID}, piece ${shared}:\n  was ${was}\n  is  ${is}`
  })
}
