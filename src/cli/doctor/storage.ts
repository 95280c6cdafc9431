// Can the files that Logbook reads and writes be reached, and are they safe?
import { spawnSync } from "node:child_process"
import { accessSync, constants, existsSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileError } from "../../common/errors.ts"
import { count } from "../../common/words.ts"
import { planFolder } from "../../plan/store/plan-file.ts"
import { journalFolder } from "../../research/journal/places.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles, mainDatabase } from "../../sessions/database/places.ts"
import { presenceFolder } from "../../sessions/presence/presence.ts"
import { foldersDownTo } from "./config-paths.ts"
import { type Finding, findingsOf } from "./finding.ts"

export function checkStorage(directory: string, projects: readonly string[] | undefined): Finding[] {
  return [
    checkUndo(directory),
    checkFolder("Plans", planFolder()),
    checkFolder("Presence files", presenceFolder()),
    ...checkDatabases(projects),
  ]
}

/** Undo restores a git snapshot of the project, which leaves out what git ignores. */
function checkUndo(directory: string): Finding {
  const { ok, warning } = findingsOf("undo")
  const folder = foldersDownTo(directory).map(journalFolder).findLast(existsSync)
  if (!folder) return ok("This project has no journals yet.")
  const git = (...args: string[]) =>
    spawnSync("git", ["-c", "core.fsmonitor=false", ...args], { cwd: folder, encoding: "utf8" })
  const risk = `/undo can erase findings in ${folder}`
  if (git("check-ignore", "--quiet", "next.jsonl").status === 1) {
    return warning(`${risk}, because git does not ignore it.`, `Write * into ${join(folder, ".gitignore")}.`)
  }
  if (git("ls-files", "*.jsonl").stdout) {
    return warning(`${risk}, because git tracks journals there.`, "Run `git rm --cached '*.jsonl'` in that folder.")
  }
  return ok(`/undo leaves the journals in ${folder} alone.`)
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
