// Makes a worktree's files those of a commit, and takes that back. HEAD and the index stay as they are.
//
// Each restore has a folder in the git folder, with plain copies of the files that it replaces (`before`) and writes
// (`after`). A commit would not do: git's filters change line ends, and may drop content. No file is touched until the
// copies are whole and the record is written, so after a kill at any point an undo has all that it needs.
import { existsSync } from "node:fs"
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { Refusal } from "../errors.ts"
import { namesIn, PRIVATE_FOLDER } from "../files.ts"
import { lockFile } from "../lock.ts"
import { some } from "../words.ts"
import { checkOut, differencesFrom, pathsOf } from "./differences.ts"
import { FileTree } from "./file-tree.ts"
import { fromRaw, type RawPath } from "./files.ts"
import type { ChangedFile } from "./id.ts"
import type { Repository } from "./repositories.ts"

const RECORD = "record.json"
const FINISHED = "finished"

interface RestoreRecord {
  /** What the person called the commit. */
  label: string
  commit: string
  paths: RawPath[]
}

export interface Restored {
  changed: ChangedFile[]
  /** As in `Differences`. */
  leftOut: string[]
  missing: string[]
}

export interface Undone {
  label: string
  changed: ChangedFile[]
  /** The files that had been edited since the restore, and the folder that has them now. */
  edits?: { paths: string[]; folder: string }
}

export async function restoreFiles(repository: Repository, commit: string, label: string): Promise<Restored> {
  const root = restoresOf(repository)
  using _ = await lockFile(root)
  const differences = await differencesFrom(repository, commit)
  const unchanged = { leftOut: differences.leftOut.map(fromRaw), missing: differences.missing.map(fromRaw) }
  const paths = pathsOf(differences)
  if (paths.length === 0) return { changed: [], ...unchanged }

  // Not the time alone, since a clock may be set back.
  const folder = join(root, String(Math.max(Date.now(), Number(recordedIn(root)[0] ?? 0) + 1)))
  const [worktree, before, after] = treesOf(repository, folder)
  await mkdir(folder, { recursive: true, mode: PRIVATE_FOLDER })
  try {
    for (const part of differences.parts) {
      if (part.stale.length > 0)
        await checkOut(part.worktree, part.commit, part.stale, join(after.top, fromRaw(part.prefix)))
    }
    await refuseObstacles(worktree, after, paths)
    await before.copyFrom(worktree, paths)
    await writeFile(join(folder, "draft"), JSON.stringify({ label, commit, paths } satisfies RestoreRecord))
    await rename(join(folder, "draft"), join(folder, RECORD))
  } catch (error) {
    await rm(folder, { recursive: true, force: true })
    throw error
  }
  const changed = await changesBetween(before, after, paths)
  await worktree.replaceFrom(after, paths).catch((cause) => {
    throw new Error(`The restore stopped halfway: ${cause.message}. Nothing is lost: try again, or undo it.`, { cause })
  })
  await writeFile(join(folder, FINISHED), "")
  return { changed, ...unchanged }
}

/** Takes back the latest restore, with the attempts at it that were cut short. Undefined if there is none. */
export async function undoRestore(repository: Repository): Promise<Undone | undefined> {
  const root = restoresOf(repository)
  using _ = await lockFile(root)
  const attempts: (RestoreRecord & { folder: string })[] = []
  for (const folder of recordedIn(root).map((name) => join(root, name))) {
    const record: RestoreRecord = JSON.parse(await readFile(join(folder, RECORD), "utf8"))
    if (attempts[0] && (record.commit !== attempts[0].commit || existsSync(join(folder, FINISHED)))) break
    attempts.push({ ...record, folder })
  }
  if (!attempts[0]) return undefined

  const changed = new Map<string, ChangedFile>()
  const edits = { paths: [] as string[], folder: join(root, `edits-${Date.now()}`) }
  for (const { folder, paths } of attempts) {
    const [worktree, before, after] = treesOf(repository, folder)
    await refuseObstacles(worktree, before, paths)
    const edited: RawPath[] = []
    for (const path of paths) {
      const isKept = (await worktree.agreesWith(after, path)) || (await worktree.agreesWith(before, path))
      if (!isKept && (await worktree.fileAt(path))) edited.push(path)
    }
    const fresh = edited.filter((path) => !edits.paths.includes(fromRaw(path)))
    await new FileTree(edits.folder).copyFrom(worktree, fresh)
    edits.paths = edits.paths.concat(fresh.map(fromRaw))
    for (const file of await changesBetween(worktree, before, paths)) changed.set(file.path, file)
    await worktree.replaceFrom(before, paths)
    await rm(join(folder, RECORD))
    await rm(folder, { recursive: true })
  }
  return { label: attempts[0].label, changed: [...changed.values()], ...(edits.paths.length > 0 && { edits }) }
}

function restoresOf({ git }: Repository): string {
  return join(git.own, "logbook-restores")
}

/** The latest first. */
function recordedIn(root: string): string[] {
  return namesIn(root)
    .filter((name) => existsSync(join(root, name, RECORD)))
    .sort((a, b) => Number(b) - Number(a))
}

function treesOf({ worktree }: Repository, folder: string): [worktree: FileTree, before: FileTree, after: FileTree] {
  return [new FileTree(worktree), new FileTree(join(folder, "before")), new FileTree(join(folder, "after"))]
}

async function refuseObstacles(worktree: FileTree, source: FileTree, paths: readonly RawPath[]): Promise<void> {
  const obstacles = (await worktree.obstacles(source, paths)).map(fromRaw)
  if (obstacles.length === 0) return
  throw new Refusal(
    `Nothing was changed, since this would destroy ${some(obstacles, 5)}. Move that away, and try again.`,
  )
}

async function changesBetween(from: FileTree, to: FileTree, paths: readonly RawPath[]): Promise<ChangedFile[]> {
  const changed: ChangedFile[] = []
  for (const path of paths) {
    if (await from.agreesWith(to, path)) continue
    const change = !(await to.fileAt(path)) ? "deleted" : (await from.fileAt(path)) ? "modified" : "added"
    changed.push({ path: fromRaw(path), change })
  }
  return changed
}
