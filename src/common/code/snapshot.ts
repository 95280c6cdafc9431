// A snapshot: a worktree's files as a commit outside the branches. HEAD, the index and the files are never changed.

import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { digestOf } from "../digest.ts"
import { askGit, git } from "../git.ts"
import type { Project } from "../project.ts"
import { isSecretFile, mask } from "../secrets.ts"
import { CODE_PATHS, Index, type RawPath, splitRecords } from "./files.ts"
import { chooseNewFiles, type LeftOut, leftOutTrailers, unstageSecrets } from "./left-out.ts"
import { type Repository, repositoryAt } from "./repositories.ts"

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

/** Stores the files in the repository. Those of a repository inside it are kept there, as a snapshot that the tree names. */
export async function writeTree(project: Project): Promise<StoredFiles | undefined> {
  return project.git && storeFiles({ ...project, git: project.git })
}

function storeFiles(repository: Repository): Promise<StoredFiles> {
  return withScratchIndex(repository.worktree, async (index) => {
    const { leftOut, repositories } = await stageFiles(repository, index)
    const links: string[] = []
    for (const [path, inner] of repositories) {
      const files = await storeFiles(inner)
      links.push(`160000 ${await keepInner(inner, files)}\t${path}`)
      leftOut.push(...files.leftOut.map((file) => ({ ...file, path: `${path}/${file.path}` })))
    }
    if (links.length > 0) await index.git(["update-index", "-z", "--index-info"], links)
    return { tree: (await index.git(["write-tree"])).trim(), leftOut }
  })
}

/** Fills a scratch index with the files that a snapshot has. `flags` are for `git update-index`. */
export async function stageFiles(
  repository: Repository,
  index: Index,
  flags: readonly string[] = [],
): Promise<{ leftOut: LeftOut[]; repositories: Map<RawPath, Repository> }> {
  const { worktree } = repository
  await index.copyFromRepository(repository.git.own)
  const [{ submodules }, head] = await Promise.all([index.unhideEdits(), headOf(repository)])
  const staged = await unstageSecrets(index, head)
  const listings = await Promise.all([
    index.git(["ls-files", "-z", "--modified", ...CODE_PATHS]),
    // Also those whose folder has become a symbolic link, which git refuses to look behind.
    index.git(["diff-files", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules=dirty", ...CODE_PATHS]),
    index.listUntracked(),
  ])
  const [modified = [], deleted = [], untracked = []] = listings.map(splitRecords)
  const newFiles = await chooseNewFiles(index, untracked)
  const gone = new Set(deleted.filter((path) => !isSecretFile(path)))
  await index.update(["--force-remove"], [...gone])
  await index.update(
    ["--add", "--remove", "--replace", ...flags],
    [...modified.filter((path) => !isSecretFile(path) && !gone.has(path)), ...newFiles.taken],
  )
  const edited = modified.filter(isSecretFile).map((path): LeftOut => ({ path, reason: "secret" }))
  const leftOut = new Map([...staged, ...edited, ...newFiles.leftOut].map((file) => [file.path, file]))
  const clones = untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1))
  const repositories = [...submodules, ...clones].flatMap((path) => {
    const inner = repositoryAt(repository, worktree, path)
    return inner ? [[path, inner] as const] : []
  })
  return { leftOut: [...leftOut.values()], repositories: new Map(repositories) }
}

/** An unchanged repository is named by its own commit, so that a branch made of the snapshot can be pushed. */
async function keepInner(inner: Repository, files: StoredFiles): Promise<string> {
  const parent = await headOf(inner)
  const isUnchanged =
    files.leftOut.length === 0 && files.tree === (await askGit(inner.worktree, ["rev-parse", "HEAD^{tree}"]))
  if (!parent || !isUnchanged) return keepSnapshot(inner, { ...files, parent, message: "An experiment's files" })
  await askGit(inner.worktree, ["update-ref", `refs/logbook/${parent}`, parent], { env: IDENTITY })
  return parent
}

function headOf({ worktree }: Project): Promise<string | undefined> {
  return askGit(worktree, ["rev-parse", "--verify", "--quiet", "HEAD"])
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
  const ref = `refs/logbook/${tree}${trailers && `-${digestOf(trailers, 8)}`}`
  const kept = await askGit(worktree, ["rev-parse", "--verify", "--quiet", ref])
  if (kept) return kept
  const args = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), tree]
  const input = `${mask(message).replace(/[\0\n]/g, " ")}\n${trailers && `\n${trailers}`}`
  const commit = await git(worktree, args, { env: IDENTITY, input })
  // This only creates the ref. If another session has just done so, its commit stands.
  await askGit(worktree, ["update-ref", ref, commit.trim(), ""], { env: IDENTITY })
  return (await git(worktree, ["rev-parse", "--verify", ref])).trim()
}
