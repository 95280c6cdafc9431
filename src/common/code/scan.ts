// One repository's files as a tree, by way of a private index that is kept between calls: a later scan costs what
// `git status` does, and hashes only what changed. A saved index is never written again. A scan that finds changes
// saves a new one and then points to it, so no process needs a lock, and a kill leaves the last one whole.
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { fingerprint, namesIn } from "../files.ts"
import {
  fromRaw,
  Index,
  isLarge,
  MOST_PATH_ARGUMENTS,
  OWN_FILES,
  type RawPath,
  splitRecords,
  statFiles,
} from "./files.ts"
import { folderName, type Store } from "./store.ts"

const LATEST = "latest.json"
/** By this age, a file that `LATEST` does not name was left by a scan that was killed or overtaken. */
const ABANDONED_MS = 10 * 60_000
/** The clock that stamps files runs a little behind ours. */
const CLOCK_LAG_MS = 50

export interface Scan {
  /** The private index's file name. */
  index: string
  /** The fingerprint of the repository's index, which the private one began as. */
  origin?: string
  /** It lacks what is `large` and the `clones`, and has `submodules` only as commits. */
  tree: string
  /** Git's whole list. */
  untracked: string
  /** Files that were gone. They have left the private index, so git would not tell of their return. */
  deleted: RawPath[]
  /** Untracked files that are too large to hash. */
  large: RawPath[]
  clones: RawPath[]
  submodules: RawPath[]
}

/** How the files differ from a private index. */
interface Changes {
  modified: RawPath[]
  deleted: RawPath[]
  untracked: string
}

export async function scanFiles(worktree: string, gitFolder: string, store: Store): Promise<Scan> {
  const began = new Date(Date.now() - CLOCK_LAG_MS)
  const folder = join(store.folder, folderName(worktree))
  const real = new Index(worktree, join(gitFolder, "index"))
  const last = await readLatest(folder)
  const changes = last && (await changesSince(last, new Index(worktree, join(folder, last.index)), real))
  if (changes?.modified.length === 0 && changes.deleted.length === 0 && changes.untracked === last?.untracked)
    return last

  await mkdir(folder, { recursive: true })
  const name = randomUUID()
  const index = new Index(worktree, join(folder, name))
  try {
    if (changes) await index.copyFrom(join(folder, last.index))
    const start = changes ? last : await startAfresh(index, gitFolder)
    const lists = await applyChanges(index, start, changes ?? (await findChanges(index, index)))
    const tree = await index.git(["write-tree", "--missing-ok"], [], { GIT_OBJECT_DIRECTORY: store.objects })
    // Git compares by content any file that is not older than the index. That must cover edits made during this scan.
    await utimes(index.file, began, began)
    const scan = { ...start, ...lists, index: name, tree: tree.trim() }
    await writeFile(`${index.file}.json`, JSON.stringify(scan))
    await rename(`${index.file}.json`, join(folder, LATEST))
    await clearAway(folder, last?.index)
    return scan
  } catch (error) {
    await rm(index.file, { force: true })
    throw error
  }
}

function readLatest(folder: string): Promise<Scan | undefined> {
  return readFile(join(folder, LATEST), "utf8")
    .then(JSON.parse)
    .catch(() => undefined)
}

/** Undefined if the last scan cannot be built on. */
async function changesSince(last: Scan, index: Index, real: Index): Promise<Changes | undefined> {
  // Git takes a missing index for an empty one, and another process may clear this one away at any time.
  const isCurrent = () => fingerprint(real.file) === last.origin && existsSync(index.file)
  if (!isCurrent()) return undefined
  const [changes, returned, large] = await Promise.all([
    findChanges(index, real).catch(() => undefined),
    statFiles(index.worktree, last.deleted),
    statFiles(index.worktree, last.large),
  ])
  if (!changes || !isCurrent() || returned.size > 0 || ![...large.values()].every(isLarge)) return undefined
  return (await mayHaveCRLF(real, changes.modified)) ? undefined : changes
}

/** Git converts no line ends in a file whose stored version has CRLF. Only the repository's index leads to that version. */
async function mayHaveCRLF(real: Index, paths: readonly RawPath[]): Promise<boolean> {
  if (paths.length === 0) return false
  if (paths.length > MOST_PATH_ARGUMENTS) return true
  const endings = await real.git(["ls-files", "--eol", "--", ...paths.map((path) => `:(literal)${fromRaw(path)}`)])
  return /^i\/(crlf|mixed)/m.test(endings)
}

async function findChanges(index: Index, real: Index): Promise<Changes> {
  const [differences, untracked] = await Promise.all([
    index.git(["diff-files", "-z", "--name-status", "--ignore-submodules=all"]),
    real.listUntracked(),
  ])
  const changes: Changes = { modified: [], deleted: [], untracked }
  for (const [, status, path = ""] of differences.matchAll(/(.)\0([^\0]+)\0/g)) {
    changes[status === "D" ? "deleted" : "modified"].push(path)
  }
  return changes
}

/** Copies the repository's index, without Logbook's own files and the marks that hide a file's edits. */
async function startAfresh(index: Index, gitFolder: string): Promise<Omit<Scan, "index" | "tree">> {
  const origin = fingerprint(join(gitFolder, "index"))
  await index.copyFromRepository(gitFolder)
  const { submodules } = await index.unhideEdits()
  const own = await index.git(["ls-files", "-z", "--", ...OWN_FILES.map((glob) => `:(glob)${glob}`)])
  await index.update(["--force-remove"], splitRecords(own))
  // Git writes a split or sparse index out in full, so that it can be read without the repository's objects.
  await index.git(["update-index", "--force-write-index"])
  return { origin, untracked: "", deleted: [], large: [], clones: [], submodules }
}

type Lists = Pick<Scan, "untracked" | "deleted" | "large" | "clones">

async function applyChanges(index: Index, last: Lists, changes: Changes): Promise<Lists> {
  const [before, now] = [new Set(splitRecords(last.untracked)), new Set(splitRecords(changes.untracked))]
  const dropped = new Set([...before].filter((path) => !now.has(path)))
  const added = [...now].filter((path) => !before.has(path) && !path.endsWith("/"))
  const touched = [...changes.modified, ...added].filter((path) => !dropped.has(path))
  const newFiles = await statFiles(
    index.worktree,
    touched.filter((path) => now.has(path)),
  )
  const large = new Set([...newFiles].flatMap(([path, stats]) => (isLarge(stats) ? [path] : [])))

  const removed = [...changes.deleted, ...dropped, ...large].filter((path) => !path.endsWith("/"))
  await index.update(["--force-remove"], removed)
  const hashed = touched.filter((path) => !large.has(path))
  await index.update(["--add", "--remove", "--replace", "--info-only"], hashed)
  const vanished = await missingFrom(index, hashed)
  return {
    untracked: changes.untracked,
    deleted: [...last.deleted, ...changes.deleted, ...vanished].filter((path) => !dropped.has(path)),
    large: [...last.large, ...large].filter((path) => now.has(path)),
    clones: [...now].flatMap((path) => (path.endsWith("/") ? [path.slice(0, -1)] : [])),
  }
}

/** A file may vanish before git hashes it. Git then reports it as added, so only the index can tell. */
async function missingFrom(index: Index, paths: readonly RawPath[]): Promise<RawPath[]> {
  const held = new Set(paths.length > 0 ? splitRecords(await index.git(["ls-files", "-z"])) : [])
  return paths.filter((path) => !held.has(path))
}

async function clearAway(folder: string, replaced: string | undefined): Promise<void> {
  const removals = namesIn(folder).map(async (name) => {
    const file = join(folder, name)
    if (name === replaced || (await stat(file)).ctimeMs < Date.now() - ABANDONED_MS) await rm(file)
  })
  await Promise.allSettled(removals)
}
