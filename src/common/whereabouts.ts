// Finds the project of a directory that is gone: a worktree that was removed, or a folder that was renamed. OpenCode
// cannot tell, as it takes all copies of a repository for one project.

import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import * as v from "valibot"
import { digestOf } from "./digest.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, stateFolder } from "./files.ts"
import { type Project, projectOf, realPath } from "./project.ts"
import { readRecord } from "./records.ts"

const NoteSchema = v.object({ root: v.string(), folderID: v.string() })

/** `cwd` may lie in the project as it is now called. Both default to this process's. */
interface Seeker {
  cwd?: string
  env?: NodeJS.ProcessEnv
}

export interface Whereabouts {
  root: string
  /** The directory under its present name, unless it was removed. */
  directory?: string
}

/** A host calls this for each directory in which a session runs. */
export function noteWhereabouts(directory: string): void {
  const project = projectOf(directory)
  const file = noteFile(directory)
  mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
  writeFileSync(file, `${JSON.stringify({ root: project.root, folderID: folderID(project) })}\n`, {
    mode: PRIVATE_FILE,
  })
}

/** Undefined if the directory is gone and there is no note of it. */
export function whereabouts(directory: string, { cwd = ".", env }: Seeker = {}): Whereabouts | undefined {
  if (existsSync(directory)) return { root: projectOf(directory).root, directory }
  const note = readRecord(noteFile(directory, env), NoteSchema)
  if (!note) return undefined
  const here = projectOf(cwd)
  const root = folderID(here) === note.folderID ? here.root : note.root
  const renamed = join(root, relative(note.root, realPath(directory)))
  return { root, directory: renamed.startsWith(root) && existsSync(renamed) ? renamed : undefined }
}

/** Where to ask git about work that was done in the directory. */
export function nearestLeft(directory: string, seeker?: Seeker): string {
  const found = whereabouts(directory, seeker)
  return found?.directory ?? found?.root ?? directory
}

/** A rename keeps it, and a copy has another. An inode's number alone is soon used again. */
function folderID({ root, git }: Project): string | undefined {
  const stats = statSync(git?.shared ?? root, { throwIfNoEntry: false })
  return stats && `${stats.ino}:${Math.floor(stats.birthtimeMs / 1000)}`
}

function noteFile(directory: string, env?: NodeJS.ProcessEnv): string {
  const name = digestOf(realPath(directory), 32)
  return join(stateFolder("opencode-logbook", env), "directories", `${name}.json`)
}
