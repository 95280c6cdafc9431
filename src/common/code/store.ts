// Where the trees behind code ids are kept: outside the repository, and with names and hashes but no file's content.
// Each week starts an empty folder, so clearing away is deleting old folders, which nobody writes to any more.

import { existsSync, mkdtempSync, rmSync } from "node:fs"
import { mkdir, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { digestOf } from "../digest.ts"
import { logbookFolder, namesIn, PRIVATE_FOLDER } from "../files.ts"
import { borrowing, timedOut } from "../git.ts"
import type { Project } from "../project.ts"

const WEEK_MS = 7 * 24 * 3_600_000
const WEEKS_KEPT = 4

/** One project's folder for this week. */
export interface Store {
  folder: string
  /** Git's object folder in it. */
  objects: string
}

let temporaryRoot: string | undefined

/**
 * Does the work in the state folder, or else in a temporary one. It is tried twice in each, since a file that vanishes
 * while git reads it fails one attempt. Undefined if all fail.
 */
export async function inStore<Result>(
  project: Project,
  work: (store: Store) => Promise<Result>,
): Promise<Result | undefined> {
  for (const root of [stateRoot, stateRoot, makeTemporaryRoot, makeTemporaryRoot]) {
    try {
      return await work(await openStore(root(), project))
    } catch (error) {
      if (timedOut(error)) break
    }
  }
  return undefined
}

/** Git's environment for writing trees to the store, and reading all that are still kept for the project. */
export function allTrees(project: Project, { objects }: Store): Record<string, string> {
  const roots = temporaryRoot ? [stateRoot(), temporaryRoot] : [stateRoot()]
  const others = roots
    .flatMap((root) => namesIn(root).map((week) => storeAt(root, week, project).objects))
    .filter((folder) => folder !== objects && existsSync(folder))
  return { GIT_OBJECT_DIRECTORY: objects, ...borrowing(others) }
}

export function folderName(path: string): string {
  return digestOf(path, 16)
}

async function openStore(root: string, project: Project): Promise<Store> {
  const week = Math.floor(Date.now() / WEEK_MS)
  const store = storeAt(root, String(week), project)
  if (existsSync(store.objects)) return store
  await mkdir(store.objects, { recursive: true, mode: PRIVATE_FOLDER })
  const old = namesIn(root).filter((name) => Number(name) <= week - WEEKS_KEPT)
  await Promise.allSettled(old.map((name) => rm(join(root, name), { recursive: true, force: true })))
  return store
}

function storeAt(root: string, week: string, project: Project): Store {
  const folder = join(root, week, folderName(project.git?.shared ?? project.root))
  return { folder, objects: join(folder, "objects") }
}

function stateRoot(): string {
  return join(logbookFolder(), "code")
}

function makeTemporaryRoot(): string {
  if (temporaryRoot) return temporaryRoot
  const root = mkdtempSync(join(tmpdir(), "logbook-code-"))
  process.once("exit", () => rmSync(root, { recursive: true, force: true }))
  temporaryRoot = root
  return root
}
