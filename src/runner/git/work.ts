// Tells a worker's work from the other files in its worktree, and makes a commit of it. The worktree is only read.
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { fromRaw, Index, type RawPath, splitRecords } from "../../common/code/files.ts"
import { fingerprint } from "../../common/files.ts"
import { askGit, git } from "../../common/git.ts"
import { isSecretFile } from "../../common/secrets.ts"
import { digestOf } from "./carry.ts"
import type { Marker } from "./marker.ts"
import { commitOf, makeCommit, moveBranch, tipOf } from "./refs.ts"

/** Marks a commit of unmerged work. Its first parent is the commit that the work began from. */
const TRAILER = "Logbook-Unmerged: true"
const SUBMODULE = "160000"
/** OpenCode writes these by itself, to install what its plugins need. */
const HOSTS_OWN = /(?:^|\/)\.opencode\/(?:package(?:-lock)?\.json|bun\.lock|\.gitignore|node_modules)$/

/** What a worktree holds beside its work, and must not lose. */
export interface Uncommittable {
  secrets: string[]
  /** Changed submodules, new repositories, and edits of the files that were carried in. */
  stranded: string[]
}

export interface WorkSite {
  top: string
  gitFolder: string
  marker: Marker
  /** Their changes are dropped: the plan's file, and what checks write. */
  notCode: readonly string[]
}

/** Whatever the worker has committed, or whichever branch it is on, its work is what its files hold. */
export async function saveWork(site: WorkSite, branch: string): Promise<Uncommittable> {
  const { top, gitFolder, marker } = site
  const [parted, kept] = await Promise.all([askGit(top, ["merge-base", "HEAD", marker.base]), tipOf(top, branch)])
  const base = parted ?? marker.base
  const index = new Index(top, join(gitFolder, "logbook-index"))
  await rm(`${index.file}.lock`, { force: true })
  await index.copyFromRepository(gitFolder)
  const uncommittable = await stageWork(site, index, base)
  const tree = (await index.git(["write-tree"])).trim()

  const [keptTree, keptBase, ...trailers] = (await git(top, ["show", "-s", "--format=%T%n%P%n%B", kept ?? base])).split(
    "\n",
  )
  const isSaved = tree === keptTree && (!kept || keptBase?.startsWith(base))
  if (isSaved) return uncommittable
  if (kept && kept !== marker.keptTip && !trailers.includes(TRAILER)) {
    throw new Error(
      `${branch} has a commit of yours, while its job is still in ${top}. Delete that folder to go on from the branch.`,
    )
  }
  const message = `Unmerged work of a job\n\nIt has not passed the gate.\n\n${TRAILER}\n`
  await moveBranch(top, branch, await makeCommit(top, tree, kept ? [base, kept] : [base], message), kept)
  return uncommittable
}

/** The commit that the work on a job's branch began from. A person may have committed on top of it. */
export async function baseOfWork(top: string, work: string, tip: string): Promise<string> {
  const saved = await askGit(top, ["rev-list", "-1", "--first-parent", `--grep=^${TRAILER}$`, work, "--not", tip])
  return (saved && (await commitOf(top, `${saved}^`))) || ((await askGit(top, ["merge-base", work, tip])) ?? tip)
}

/** Whether the file is the set-up's, or was carried in, and so is neither work nor litter. */
export function isFurniture(top: string, { setUp, carried }: Marker, path: string): boolean {
  return path in carried || HOSTS_OWN.test(path) || (path in setUp && setUp[path] === fingerprint(join(top, path)))
}

async function stageWork({ top, marker, notCode }: WorkSite, index: Index, base: string): Promise<Uncommittable> {
  const dropped = new Set(notCode)
  const isWork = (path: string) => !dropped.has(path) && !isFurniture(top, marker, path)
  await index.git(["add", "--update"])
  const untracked = splitRecords(await index.listUntracked()).filter((path) => isWork(fromRaw(path)))
  const [secrets, stranded] = [new Set<RawPath>(), new Set<RawPath>()]
  const added = untracked.filter((path) => {
    if (path.endsWith("/")) stranded.add(path.slice(0, -1))
    else if (isSecretFile(path)) secrets.add(path)
    else return true
    return false
  })
  await index.update(["--add"], added)

  // The worker may have staged or committed what is no work, so all that differs from the base is looked at again.
  const differences = await index.git(["diff-index", "-z", "--no-renames", "--ignore-submodules=none", base, "--"])
  const restored = Array.from(differences.matchAll(/:(\d+) (\d+) (\w+) \w+ (\w)\0([^\0]+)\0/g)).flatMap((match) => {
    const [, mode, newMode, id, change, path = ""] = match
    if (newMode === SUBMODULE) stranded.add(path)
    else if (!isWork(fromRaw(path))) return `${mode} ${id}\t${path}`
    else if (change === "A" && isSecretFile(path)) secrets.add(path)
    else return []
    return `${mode} ${id}\t${path}`
  })
  if (restored.length > 0) await index.git(["update-index", "-z", "--index-info"], restored)
  const edited = Object.entries(marker.carried).filter(
    ([path, digest]) => !HOSTS_OWN.test(path) && ![digest, ""].includes(digestOf(join(top, path))),
  )
  return {
    secrets: [...secrets].map(fromRaw),
    stranded: [...[...stranded].map(fromRaw), ...edited.map(([path]) => path)],
  }
}
