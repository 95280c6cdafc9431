// The SESSION argument: an id, or a unique part of one.
import { readdirSync } from "node:fs"
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import { count, some } from "../common/words.ts"
import { planFolder, sessionOfFile } from "../plan/store/plan-file.ts"
import { withCatalog } from "../sessions/database/catalog.ts"
import { databaseFiles, type Where } from "../sessions/database/places.ts"

/** Looks among the databases' sessions, and those that have only a plan file. */
export async function resolveSessionID(part: string, where: Where = {}): Promise<string> {
  if (!part.trim()) throw new Refusal("The session id is empty. Run `logbook` to list the sessions.")
  const planned = plannedSessions().filter((id) => id.includes(part))
  if (planned.includes(part)) return part

  return withCatalog(databaseFiles(where), (catalog) => {
    const matches = [...new Set([...catalog.idsContaining(part), ...planned])]
    if (matches.includes(part)) return part
    if (matches.length > 1) {
      const listed = some(matches, 6, "\n  ")
      throw new Refusal(
        `${quote(part)} is in the ids of ${count(matches.length, "session")}. Give more of one:\n  ${listed}`,
      )
    }
    if (matches[0]) return matches[0]
    // It may well be in the file that could not be read.
    if (catalog.unreadable[0]) throw new Error(catalog.unreadable[0].message)
    throw new Refusal(`No session has ${quote(part)} in its id. Run \`logbook\` to list the sessions.`)
  })
}

function plannedSessions(): string[] {
  try {
    return readdirSync(planFolder()).flatMap(sessionOfFile)
  } catch {
    return [] // Reading the plan names the cause, if there is one.
  }
}
