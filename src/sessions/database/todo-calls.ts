// OpenCode 2 shows a plugin no message from before a compaction, but its database has them.
import type { ObservedCall } from "../../ledger/observed.ts"
import { withCatalog } from "./catalog.ts"
import { databaseFiles } from "./locations.ts"
import { readStepsCalling } from "./steps.ts"

/** The session's completed calls of `todowrite`, oldest first. */
export function readTodoCalls(sessionID: string): (ObservedCall & { message: string; at: number })[] {
  const session = withCatalog(databaseFiles({}), (catalog) => catalog.get(sessionID))
  return (session ? readStepsCalling(session, "todowrite") : []).flatMap(({ calls, place, startedAt }) =>
    calls
      .filter(({ tool, completed }) => tool === "todowrite" && completed)
      .map((call) => ({ ...call, message: place.message, at: startedAt })),
  )
}
