// Finds the project of a directory that is gone: a worktree that was removed, or a folder that was renamed. OpenCode
// cannot tell, as it takes all copies of a repository for one project.

import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import * as v from "valibot"
import { digestOf } from "./digest.ts"
import { fingerprint, logbookFolder, namesIn, PRIVATE_FILE, PRIVATE_FOLDER, realPath } from "./files.ts"
import { type Project, projectOf } from "./project.ts"
import { readRecord } from "./records.ts"

const NoteSchema = v.object({ root: v.string(), folderID: v.string() })

type Note = v.InferOutput<typeof NoteSchema>

let known: { version: string; notes: Note[] } | undefined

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

/** The roots that the project had before its folder was renamed. What is filed under them is its own. */
export function formerRoots(project: Project, env?: NodeJS.ProcessEnv): string[] {
  const id = folderID(project)
  const roots = allNotes(env).flatMap((note) => (note.folderID === id ? note.root : []))
  return [...new Set(roots)].filter((root) => root !== project.root && !existsSync(root))
}

/** A checkout's top as it is now called, where `cwd` lies in the project that was renamed. */
export function presentTop(worktree: string, { cwd = ".", env }: Seeker = {}): string {
  if (existsSync(worktree)) return worktree
  const here = projectOf(cwd)
  return formerRoots(here, env).includes(worktree) ? here.root : worktree
}

/** A rename keeps it, and a copy has another. An inode's number alone is soon used again. */
function folderID({ root, git }: Project): string | undefined {
  const stats = statSync(git?.shared ?? root, { throwIfNoEntry: false })
  return stats && `${stats.ino}:${Math.floor(stats.birthtimeMs / 1000)}`
}

/** They are read again only once one has been added or removed. */
function allNotes(env?: NodeJS.ProcessEnv): Note[] {
  const folder = notesFolder(env)
  const version = existsSync(folder) ? `${folder} ${fingerprint(folder)}` : ""
  if (known?.version !== version) {
    known = { version, notes: namesIn(folder).flatMap((name) => readRecord(join(folder, name), NoteSchema) ?? []) }
  }
  return known.notes
}

function noteFile(directory: string, env?: NodeJS.ProcessEnv): string {
  return join(notesFolder(env), `${digestOf(realPath(directory), 32)}.json`)
}

function notesFolder(env?: NodeJS.ProcessEnv): string {
  return join(logbookFolder(env), "directories")
}
