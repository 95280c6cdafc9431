// Can Logbook reach its own folders and OpenCode's databases?
import { accessSync, constants, existsSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { foldersDownTo } from "../../app/config/paths.ts"
import { fileError } from "../../common/errors.ts"
import { count } from "../../common/words.ts"
import { planFolder } from "../../plan/paths.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles, mainDatabase } from "../../sessions/database/locations.ts"
import { presenceFolder } from "../../sessions/presence/files.ts"
import { type Finding, findingsOf } from "./finding.ts"

export function checkStorage(projects: readonly string[] | undefined): Finding[] {
  return [
    checkFolder("Plans", planFolder()),
    checkFolder("Presence files", presenceFolder()),
    ...checkDatabases(projects),
  ]
}

function checkFolder(contents: string, folder: string): Finding {
  const { ok, problem } = findingsOf("state")
  // A folder that is not there yet will be made in the nearest one that is.
  const nearest = foldersDownTo(folder).findLast(existsSync) ?? dirname(folder)
  try {
    if (!statSync(nearest).isDirectory())
      return problem(`${contents} cannot be kept: ${nearest} is not a folder.`, "Move that file away.")
    accessSync(nearest, constants.R_OK | constants.W_OK | constants.X_OK)
    return ok(`${contents} can be kept in ${folder}.`)
  } catch (error) {
    return problem(`${contents} cannot be kept.`, fileError(`use ${nearest}`, error).message)
  }
}

function checkDatabases(projects: readonly string[] | undefined): Finding[] {
  const { ok, warning, problem } = findingsOf("database")
  const files = databaseFiles({ projects })
  if (files.length === 0)
    return [warning(`There is no database at ${mainDatabase()}.`, "Start `opencode` once, or set OPENCODE_DB.")]
  return files.map((file) =>
    withCatalog([file], (catalog) => {
      const sessions = catalog.newest({ children: true, limit: 0 })
      if (sessions[0]) catalog.find(sessions[0].id) // So that the messages' tables are tried too.
      const [unreadable] = catalog.unreadable
      return unreadable ? problem(unreadable.message) : ok(`${file} holds ${count(sessions.length, "session")}.`)
    }),
  )
}
