// How a worktree's files differ from a snapshot or any other commit. Nothing is written to the repository.
import { mkdir } from "node:fs/promises"
import { join, posix } from "node:path"
import { askGit, git } from "../git.ts"
import { CODE_PATHS, type Index, joinRecords, type RawPath, splitRecords } from "./files.ts"
import { leftOutTest, readLeftOut } from "./left-out.ts"
import type { Repository } from "./repositories.ts"
import { stageFiles, withScratchIndex } from "./snapshot.ts"

const GITLINK = "160000"
const NO_FILE = "000000"

/** One repository's share of the differences. */
interface RepositoryPart {
  worktree: string
  /** Its path from the outermost worktree, with a slash at the end; empty for that one. */
  prefix: RawPath
  commit: string
  /** The commit's files that are missing or changed, and the files that it does not have. */
  stale: RawPath[]
  extra: RawPath[]
}

export interface Differences {
  parts: RepositoryPart[]
  /** What cannot be compared: the files that snapshots leave out, and repositories that the commit does not have. */
  leftOut: RawPath[]
  /** The commit's submodules that are not checked out, or lack the commit that it names. */
  missing: RawPath[]
}

export function pathsOf({ parts }: Differences): RawPath[] {
  return parts.flatMap(({ prefix, stale, extra }) => [...stale, ...extra].map((path) => prefix + path)).sort()
}

export async function hasCommit(worktree: string, commit: string): Promise<boolean> {
  return (await askGit(worktree, ["cat-file", "-e", "--end-of-options", `${commit}^{commit}`])) !== undefined
}

export function differencesFrom(repository: Repository, commit: string, prefix: RawPath = ""): Promise<Differences> {
  const { worktree } = repository
  return withScratchIndex(worktree, async (index) => {
    const [now, leftOutThen, listing] = await Promise.all([
      stageFiles(repository, index, ["--info-only"]),
      readLeftOut(worktree, commit),
      index.git(["ls-tree", "-r", "-z", commit]),
    ])
    const raw = await index.git(["diff-index", "-z", "--cached", "--ignore-submodules=none", commit, ...CODE_PATHS])
    const isSpared = leftOutTest([...leftOutThen, ...now.leftOut.filter(({ reason }) => reason === "secret")])
    const changes = Array.from(raw.matchAll(/:(\d+) (\d+) \w+ \w+ \w+\0([^\0]+)\0/g), ([, then, here, path = ""]) => ({
      path,
      wasFile: then !== NO_FILE && then !== GITLINK,
      isFile: here !== NO_FILE && here !== GITLINK,
    })).filter(({ path }) => !isSpared(path))
    const stale = changes.filter(({ wasFile }) => wasFile).map(({ path }) => path)
    const added = changes.filter(({ wasFile, isFile }) => isFile && !wasFile).map(({ path }) => path)
    const hasOtherRules = changes.some(({ path }) => isIgnoreFile(path))
    const ignored = new Set(hasOtherRules ? await ignoredThen(repository, index, commit, listing, added) : [])

    const links = new Map(
      Array.from(listing.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g), ([, id = "", path = ""]) => [path, id]),
    )
    const unlinked = [...now.repositories.keys()].filter((path) => !links.has(path)).map((path) => `${path}/`)
    const leftOut = [...leftOutThen, ...now.leftOut].map(({ path }) => path).filter((path) => !stale.includes(path))
    const differences: Differences = {
      parts: [{ worktree, prefix, commit, stale, extra: added.filter((path) => !ignored.has(path)) }],
      leftOut: [...new Set([...leftOut, ...ignored, ...unlinked])].map((path) => prefix + path),
      missing: [],
    }
    for (const [path, id] of links) {
      const inner = now.repositories.get(path)
      if (inner && (await hasCommit(inner.worktree, id))) {
        const { parts, leftOut, missing } = await differencesFrom(inner, id, `${prefix}${path}/`)
        differences.parts.push(...parts)
        differences.leftOut.push(...leftOut)
        differences.missing.push(...missing)
      } else if (inner || changes.some((change) => change.path === path)) differences.missing.push(prefix + path)
    }
    return differences
  })
}

/** Writes some of a commit's files into a folder, as git would check them out. */
export function checkOut(worktree: string, commit: string, paths: readonly RawPath[], folder: string): Promise<void> {
  return withScratchIndex(worktree, async (index) => {
    await mkdir(folder, { recursive: true })
    await index.git(["read-tree", commit])
    await index.git(["checkout-index", "--force", `--prefix=${folder}/`, "-z", "--stdin"], paths)
  })
}

/** Those of the paths that the commit's own rules ignore. They may have been there all along. */
async function ignoredThen(
  { worktree, git: folders }: Repository,
  index: Index,
  commit: string,
  listing: string,
  paths: readonly RawPath[],
): Promise<RawPath[]> {
  const folder = join(index.file, "..", "rules")
  const files = splitRecords(listing).map((record) => record.slice(record.indexOf("\t") + 1))
  await checkOut(worktree, commit, files.filter(isIgnoreFile), folder)
  const env = { GIT_DIR: folders.own, GIT_WORK_TREE: folder }
  const input = joinRecords(paths.map((path) => `./${path}`))
  // It exits with 1 if none is ignored.
  const ignored = await git(folder, ["check-ignore", "--no-index", "-z", "--stdin"], {
    env,
    input,
    encoding: "latin1",
  }).catch(() => "")
  return splitRecords(ignored).map((path) => path.slice("./".length))
}

function isIgnoreFile(path: RawPath): boolean {
  return posix.basename(path) === ".gitignore"
}
