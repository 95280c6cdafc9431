// A snapshot: a worktree's files as a commit outside the branches. HEAD, the index and the files are never changed.
import { createHash } from "node:crypto"
import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { askGit, git } from "../git.ts"
import type { Project } from "../project.ts"
import { isSecretFile, mask } from "../secrets.ts"
import { CODE_PATHS, Index, splitRecords } from "./files.ts"
import { chooseNewFiles, type LeftOut, leftOutTrailers, unstageSecrets } from "./left-out.ts"

const IDENTITY = {
  GIT_AUTHOR_NAME: "Logbook",
  GIT_AUTHOR_EMAIL: "logbook@localhost",
  GIT_COMMITTER_NAME: "Logbook",
  GIT_COMMITTER_EMAIL: "logbook@localhost",
}

export interface StoredFiles {
  tree: string
  leftOut: LeftOut[]
}

/** Stores the files in the repository. Undefined outside git. */
export async function writeTree({ worktree, git: folders }: Project): Promise<StoredFiles | undefined> {
  if (!folders) return undefined
  return withScratchIndex(worktree, async (index) => {
    await index.copyFromRepository(folders.own)
    const staged = await unstageSecrets(index, await askGit(worktree, ["rev-parse", "--verify", "--quiet", "HEAD"]))
    const [listing, newFiles] = await Promise.all([
      index.git(["ls-files", "-z", "--modified", ...CODE_PATHS]),
      chooseNewFiles(index),
    ])
    const modified = splitRecords(listing)
    await index.update(
      ["--add", "--remove", "--replace"],
      [...modified.filter((path) => !isSecretFile(path)), ...newFiles.taken],
    )
    const edited = modified.filter(isSecretFile).map((path): LeftOut => ({ path, reason: "secret" }))
    const leftOut = new Map([...staged, ...edited, ...newFiles.leftOut].map((file) => [file.path, file]))
    return { tree: (await index.git(["write-tree"])).trim(), leftOut: [...leftOut.values()] }
  })
}

export async function withScratchIndex<Result>(
  worktree: string,
  work: (index: Index) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "logbook-index-"))
  try {
    return await work(new Index(worktree, join(scratch, "index")))
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}

/** Keeps the files from `writeTree` as a commit that survives `git gc`, and returns the commit's id. */
export async function keepSnapshot(
  { worktree }: Project,
  { tree, leftOut, parent, message }: StoredFiles & { parent?: string; message: string },
): Promise<string> {
  // Named after what it has and lacks, so that equal code has one snapshot.
  const trailers = leftOutTrailers(leftOut)
  const ref = `refs/logbook/${tree}${trailers && `-${createHash("sha256").update(trailers).digest("hex").slice(0, 8)}`}`
  const kept = await askGit(worktree, ["rev-parse", "--verify", "--quiet", ref])
  if (kept) return kept
  const args = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), tree]
  const input = `${mask(message).replace(/[\0\n]/g, " ")}\n${trailers && `\n${trailers}`}`
  const commit = await git(worktree, args, { env: IDENTITY, input })
  // This only creates the ref. If another session has just done so, its commit stands.
  await askGit(worktree, ["update-ref", ref, commit.trim(), ""], { env: IDENTITY })
  return (await git(worktree, ["rev-parse", "--verify", ref])).trim()
}
