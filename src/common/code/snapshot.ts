// A snapshot: a worktree's files as a commit outside the branches. HEAD, the index and the files are never changed.
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { askGit, git } from "../git.ts"
import type { Project } from "../project.ts"
import { CODE_PATHS, Index, isLarge, splitRecords, statFiles } from "./files.ts"

const IDENTITY = {
  GIT_AUTHOR_NAME: "Logbook",
  GIT_AUTHOR_EMAIL: "logbook@localhost",
  GIT_COMMITTER_NAME: "Logbook",
  GIT_COMMITTER_EMAIL: "logbook@localhost",
}

/** Stores the files in the repository, and returns their tree's id. Undefined outside git. */
export async function writeTree({ worktree, git: folders }: Project): Promise<string | undefined> {
  if (!folders) return undefined
  const scratch = await mkdtemp(join(tmpdir(), "logbook-index-"))
  try {
    const index = new Index(worktree, join(scratch, "index"))
    await index.copyFromRepository(folders.own)
    const [modified, untracked] = await Promise.all([
      index.git(["ls-files", "-z", "--modified", ...CODE_PATHS]),
      index.listUntracked(),
    ])
    const newFiles = await statFiles(worktree, splitRecords(untracked))
    const small = [...newFiles].flatMap(([path, stats]) => (isLarge(stats) ? [] : [path]))
    await index.update(["--add", "--remove", "--replace"], [...splitRecords(modified), ...small])
    return (await index.git(["write-tree"])).trim()
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

/** Keeps a tree from `writeTree` as a commit that survives `git gc`, and returns the commit's id. */
export async function keepSnapshot(
  { worktree }: Project,
  { tree, parent, message }: { tree: string; parent?: string; message: string },
): Promise<string> {
  // Named after the tree, so that equal code has one snapshot.
  const ref = `refs/logbook/${tree}`
  const kept = await askGit(worktree, ["rev-parse", "--verify", "--quiet", ref])
  if (kept) return kept
  const args = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), tree]
  const commit = await git(worktree, args, { env: IDENTITY, input: `${message.replaceAll("\0", "")}\n` })
  // This only creates the ref. If another session has just done so, its commit stands.
  await askGit(worktree, ["update-ref", ref, commit.trim(), ""], { env: IDENTITY })
  return (await git(worktree, ["rev-parse", "--verify", ref])).trim()
}
