// Which of a worktree's files count as code, and how to ask git about them.
import type { Stats } from "node:fs"
import { cp, lstat } from "node:fs/promises"
import { join, sep } from "node:path"
import { errorCode } from "../errors.ts"
import { askGit, git } from "../git.ts"

/** A larger file that git does not track is data or a build's output, not code. OpenCode's own snapshots agree. */
const LARGEST_NEW_FILE = 2 * 2 ** 20
const STATS_AT_ONCE = 256
/** A command line is limited, and git compares each argument with each file. */
export const MOST_PATH_ARGUMENTS = 100
/** Logbook's own files are no part of the code, or no two runs would have the same. */
export const OWN_FILES = ["**/.opencode/research/**", "**/logbook-report.html"]
/** Git's arguments for all files but Logbook's own. */
export const CODE_PATHS = ["--", ".", ...OWN_FILES.map((glob) => `:(exclude,glob)${glob}`)]
/** They keep a copy of the index whole and in one file, and make git notice every edit and refuse none. */
const INDEX_SETTINGS = [
  "core.splitIndex=false",
  "index.sparse=false",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.checkStat=default",
  "core.trustctime=true",
  "core.safecrlf=false",
  "sparse.expectFilesOutsideOfPatterns=false",
]

/** A path from the top of the worktree with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string

export const toRaw = (path: string): RawPath => Buffer.from(path).toString("latin1")
export const fromRaw = (path: RawPath): string => Buffer.from(path, "latin1").toString()
export const splitRecords = (output: string): string[] => output.split("\0").filter(Boolean)
export const joinRecords = (records: readonly string[]): string => records.map((record) => `${record}\0`).join("")

/** An index file of ours, for a worktree. */
export class Index {
  constructor(
    readonly worktree: string,
    readonly file: string,
  ) {}

  /** Paths in `input` and in the output are raw. */
  git(args: readonly string[], input: readonly string[] = [], env: Record<string, string> = {}): Promise<string> {
    return git(this.worktree, args, {
      settings: INDEX_SETTINGS,
      // Our index names contents that are stored nowhere. A partial clone would ask its remote for them.
      env: { GIT_INDEX_FILE: this.file, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none", ...env },
      input: joinRecords(input),
      encoding: "latin1",
    })
  }

  async update(flags: readonly string[], paths: readonly RawPath[]): Promise<string> {
    return paths.length === 0 ? "" : this.git(["update-index", ...flags, "-z", "--stdin"], paths)
  }

  /** Git trusts a file's size and time only if the index is newer than the file, so the copy keeps the index's time. */
  copyFrom(source: string): Promise<void> {
    return cp(source, this.file, { preserveTimestamps: true })
  }

  /** A repository has no index until a file is added. */
  copyFromRepository(gitFolder: string): Promise<void> {
    return this.copyFrom(join(gitFolder, "index")).catch((error) => {
      if (errorCode(error) !== "ENOENT") throw error
    })
  }

  /** Lifts the marks that hide a file's edits from git. */
  async unhideEdits(): Promise<{ submodules: RawPath[] }> {
    const [entries, sparse] = await Promise.all([
      this.git(["ls-files", "-z", "--stage", "-v"]),
      askGit(this.worktree, ["config", "--bool", "core.sparseCheckout"]),
    ])
    const records = `\0${entries}`
    const pathsOf = (start: string) =>
      Array.from(records.matchAll(new RegExp(`\0${start}[^\t]*\t([^\0]+)`, "g")), ([, path = ""]) => path)
    await this.update(["--no-assume-unchanged"], pathsOf("[hs] "))
    // In a sparse checkout the mark stands for a file that is left out, and git itself lifts it from one that is there.
    if (sparse !== "true") await this.update(["--no-skip-worktree"], pathsOf("[Ss] "))
    return { submodules: pathsOf(". 160000") }
  }

  /** As records. A repository inside the worktree is one record, which ends in a slash. */
  listUntracked(): Promise<string> {
    return this.git(["ls-files", "-z", "--others", "--exclude-standard", ...CODE_PATHS])
  }
}

/** Those of the paths that are there, and are no folders. */
export async function statFiles(worktree: string, paths: readonly RawPath[]): Promise<Map<RawPath, Stats>> {
  const files = new Map<RawPath, Stats>()
  const top = toRaw(worktree + sep)
  for (let start = 0; start < paths.length; start += STATS_AT_ONCE) {
    const batch = paths.slice(start, start + STATS_AT_ONCE).map(async (path) => {
      const stats = await lstat(Buffer.from(top + path, "latin1")).catch(() => undefined)
      if (stats && !stats.isDirectory()) files.set(path, stats)
    })
    await Promise.all(batch)
  }
  return files
}

/** `a/` and `a/b/`, for `a/b/c`. */
export function foldersOf(path: RawPath): RawPath[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))
}

export function isLarge({ size }: Stats): boolean {
  return size > LARGEST_NEW_FILE
}
