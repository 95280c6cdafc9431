// What a snapshot leaves out of the files that git does not ignore. It has no copy of those, so a restore deletes none.
import type { Stats } from "node:fs"
import { posix } from "node:path"
import { git } from "../git.ts"
import { groupBy } from "../group-by.ts"
import { isSecretFile } from "../secrets.ts"
import { CODE_PATHS, foldersOf, type Index, isLarge, type RawPath, splitRecords, statFiles } from "./files.ts"

/** Of untracked files, in one snapshot. */
export const MOST_NEW = { files: 2000, megabytes: 32 }
const TRAILER = "Logbook-Left-Out: "

export interface LeftOut {
  /** One that ends in a slash is a folder, with all that is in it. */
  path: RawPath
  /** `secret` also covers a tracked file's uncommitted edit. `limit` is `MOST_NEW`. */
  reason: "secret" | "large" | "limit"
}

/** Divides the untracked files. Past the limit the biggest heaps go, such as a data folder, so that new source files stay. */
export async function chooseNewFiles(
  index: Index,
  untracked: readonly RawPath[],
): Promise<{ taken: RawPath[]; leftOut: LeftOut[] }> {
  const leftOut: LeftOut[] = []
  const wanted: NewFile[] = []
  for (const [path, stats] of await statFiles(index.worktree, untracked)) {
    if (isSecretFile(path)) leftOut.push({ path, reason: "secret" })
    else if (isLarge(stats)) leftOut.push({ path, reason: "large" })
    else wanted.push({ path, stats })
  }
  let taken: NewFile[] = shareOfLimit(wanted) > 1 ? [] : wanted
  for (const [name, heap] of taken === wanted ? [] : await heapsOf(index, wanted)) {
    if (shareOfLimit(taken.concat(heap)) <= 1) taken = taken.concat(heap)
    else for (const { path } of name.endsWith("/") ? [{ path: name }] : heap) leftOut.push({ path, reason: "limit" })
  }
  return { taken: taken.map(({ path }) => path), leftOut: leftOut.sort((a, b) => (a.path < b.path ? -1 : 1)) }
}

/** Makes the index's secret files what they are in `commit`, and returns those that differed. */
export async function unstageSecrets(index: Index, commit: string | undefined): Promise<LeftOut[]> {
  const base = commit ?? (await index.git(["hash-object", "-t", "tree", "--stdin"])).trim()
  const changes = await index.git(["diff-index", "-z", "--cached", "--no-renames", "--diff-filter=d", base, "--"])
  const secrets = [...changes.matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)\0/g)]
    .map(([, mode, id, path = ""]) => ({ path, entry: `${mode} ${id}\t${path}` }))
    .filter(({ path }) => isSecretFile(path))
  const entries = secrets.map(({ entry }) => entry)
  if (entries.length > 0) await index.git(["update-index", "-z", "--index-info"], entries)
  return secrets.map(({ path }) => ({ path, reason: "secret" }))
}

/** The last lines of a snapshot's message. */
export function leftOutTrailers(leftOut: readonly LeftOut[]): string {
  return leftOut.map(({ path, reason }) => `${TRAILER}${reason} ${JSON.stringify(path)}\n`).join("")
}

export async function readLeftOut(worktree: string, snapshot: string): Promise<LeftOut[]> {
  const commit = await git(worktree, ["cat-file", "commit", snapshot])
  const trailers = commit.matchAll(new RegExp(`^${TRAILER}(secret|large|limit) (".*")$`, "gm"))
  return Array.from(trailers, ([, reason, path = ""]) => ({ path: JSON.parse(path), reason }) as LeftOut)
}

/** A test of whether a path is among these, or in one of their folders. */
export function leftOutTest(leftOut: readonly Pick<LeftOut, "path">[]): (path: RawPath) => boolean {
  const paths = new Set(leftOut.map(({ path }) => path))
  return (path) => paths.has(path) || foldersOf(path).some((folder) => paths.has(folder))
}

interface NewFile {
  path: RawPath
  stats: Stats
}

/** Smallest first. A heap is a wholly untracked folder, or else one folder's files with one ending. */
async function heapsOf(index: Index, files: readonly NewFile[]): Promise<[name: string, files: NewFile[]][]> {
  const listing = await index.git(["ls-files", "-z", "--others", "--exclude-standard", "--directory", ...CODE_PATHS])
  const untracked = new Set(splitRecords(listing))
  const heapOf = ({ path }: NewFile) =>
    foldersOf(path).find((folder) => untracked.has(folder)) ?? `${posix.dirname(path)}/*${posix.extname(path)}`
  return [...groupBy(files, heapOf)].sort(([a, first], [b, second]) => {
    return shareOfLimit(first) - shareOfLimit(second) || (a < b ? -1 : 1)
  })
}

function shareOfLimit(files: readonly NewFile[]): number {
  const bytes = files.reduce((sum, { stats }) => sum + stats.size, 0)
  return Math.max(files.length / MOST_NEW.files, bytes / (MOST_NEW.megabytes * 2 ** 20))
}
