// A work tree's files as a git tree. HEAD, the index and the files themselves are never changed.
import { cp, lstat, mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { errorCode } from "./errors.ts"
import { git } from "./git.ts"
import type { Project } from "./project.ts"

/** A larger file that git does not track is data or a build's output, not code. OpenCode's own snapshots agree. */
const LARGEST_NEW_FILE = 2 * 2 ** 20
/** Git's arguments for all files but Logbook's own. Those are no part of the code, or no two runs would have the same. */
export const CODE_PATHS = [
  "--",
  ".",
  ":(exclude,glob)**/.opencode/research/**",
  ":(exclude,glob)**/logbook-report.html",
]

/** Stores the files in the repository, and returns their tree's id. Undefined outside git. */
export function writeTree(project: Project): Promise<string | undefined> {
  return buildTree(project, true)
}

/** An id that is the same for the same files, `without` aside. Nothing is stored. Undefined outside git, and if git fails. */
export function filesID(project: Project, without?: string): Promise<string | undefined> {
  return buildTree(project, false, without).catch(() => undefined)
}

async function buildTree(
  { worktree, git: folders }: Project,
  stores: boolean,
  without?: string,
): Promise<string | undefined> {
  if (!folders) return undefined
  const scratch = await mkdtemp(join(tmpdir(), "logbook-index-"))
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") }
    // Git trusts a file's size and time only if the index is newer than the file, so the copy keeps the index's time.
    await cp(join(folders.own, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch((error) => {
      if (errorCode(error) !== "ENOENT") throw error
    })
    const list = async (...which: string[]) =>
      (await git(worktree, ["ls-files", "-z", ...which, ...CODE_PATHS], { env })).split("\0").filter(Boolean)
    const [paths, untracked] = await Promise.all([list("--modified"), list("--others", "--exclude-standard")])
    for (const path of untracked) if (await isSmallFile(join(worktree, path))) paths.push(path)
    const input = paths.map((path) => `${path}\0`).join("")
    const objects = { GIT_OBJECT_DIRECTORY: scratch, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(folders.shared, "objects") }
    if (!stores) Object.assign(env, objects)
    if (input) await git(worktree, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { env, input })
    if (without) await git(worktree, ["update-index", "--force-remove", "--", without], { env })
    return (await git(worktree, ["write-tree"], { env })).trim()
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

/** A repository inside the work tree is listed as a folder, and is left out too. */
function isSmallFile(path: string): Promise<boolean> {
  return lstat(path).then(
    (stats) => !stats.isDirectory() && stats.size <= LARGEST_NEW_FILE,
    () => false,
  )
}
