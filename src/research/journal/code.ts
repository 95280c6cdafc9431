// Which code an experiment ran on, from git. HEAD, the index, the branches and the work tree are never changed.
import { cp, lstat, mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { errorCode, messageOf } from "../../common/errors.ts"
import { askGit, git } from "../../common/git.ts"
import { branchOf, type Project } from "../../common/project.ts"
import { clip } from "../../common/words.ts"
import type { AgentEvent } from "./event.ts"

/** A larger file that git does not track is data or a build's output, not code. OpenCode's own snapshots agree. */
const LARGEST_NEW_FILE = 2 * 2 ** 20
/** Logbook's own files are no part of the code, or no two runs would have the same. */
const PATHS = ["--", ".", ":(exclude,glob)**/.opencode/research/**", ":(exclude,glob)**/logbook-report.html"]
const IDENTITY = {
  GIT_AUTHOR_NAME: "Logbook",
  GIT_AUTHOR_EMAIL: "logbook@localhost",
  GIT_COMMITTER_NAME: "Logbook",
  GIT_COMMITTER_EMAIL: "logbook@localhost",
}

export type Checkout = Pick<AgentEvent, "commit" | "branch" | "dirty">

/** What is checked out, and whether the files differ from it. Empty outside git. */
export async function readCheckout(project: Project): Promise<Checkout> {
  if (!project.git) return {}
  const [commit, changes] = await Promise.all([
    askGit(project.worktree, ["rev-parse", "--short", "HEAD"]),
    askGit(project.worktree, ["status", "--porcelain", "--untracked-files=all", ...PATHS]),
  ])
  return { commit, branch: branchOf(project), dirty: changes === undefined ? undefined : changes !== "" }
}

/** The code that is about to run. Outside git there is no `tree`; if git fails, `fault` says why. */
export interface Code {
  checkout: Checkout
  tree?: string
  fault?: string
}

export async function readCode(project: Project): Promise<Code> {
  const files = writeTree(project).then(
    (tree) => ({ tree }),
    (error) => ({ fault: faultOf(error) }),
  )
  return { checkout: await readCheckout(project), ...(await files) }
}

/** Stores the work tree's files as a git tree, through a copy of the index, and returns its id. */
async function writeTree({ worktree, git: folders }: Project): Promise<string | undefined> {
  if (!folders) return undefined
  const scratch = await mkdtemp(join(tmpdir(), "logbook-index-"))
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") }
    // Git trusts a file's size and time only if the index is newer than the file, so the copy keeps the index's time.
    await cp(join(folders.own, "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true }).catch((error) => {
      if (errorCode(error) !== "ENOENT") throw error
    })
    const list = async (...which: string[]) =>
      (await git(worktree, ["ls-files", "-z", ...which, ...PATHS], { env })).split("\0").filter(Boolean)
    const [paths, untracked] = await Promise.all([list("--modified"), list("--others", "--exclude-standard")])
    for (const path of untracked) if (await isSmallFile(join(worktree, path))) paths.push(path)
    const input = paths.map((path) => `${path}\0`).join("")
    if (input) await git(worktree, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { env, input })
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

/** Keeps the code as a commit that survives `git gc`. */
export async function keepSnapshot(
  { worktree }: Project,
  { checkout, tree, fault }: Code,
  name: string,
): Promise<{ snapshot?: string; fault?: string }> {
  if (!tree) return { fault }
  // Named after the tree, so that equal code has one snapshot.
  const ref = `refs/logbook/${tree}`
  try {
    const kept = await askGit(worktree, ["rev-parse", "--verify", "--quiet", ref])
    if (kept) return { snapshot: kept }
    const args = ["commit-tree", "--no-gpg-sign", ...(checkout.commit ? ["-p", checkout.commit] : []), tree]
    const commit = await git(worktree, args, { env: IDENTITY, input: `${name.replaceAll("\0", "")}\n` })
    // This only creates the ref. If another session has just done so, its commit stands.
    await askGit(worktree, ["update-ref", ref, commit.trim(), ""], { env: IDENTITY })
    return { snapshot: (await git(worktree, ["rev-parse", "--verify", ref])).trim() }
  } catch (error) {
    return { fault: faultOf(error) }
  }
}

function faultOf(error: unknown): string {
  return clip(messageOf(error).replace(/\s+/g, " "), 300)
}
