// Brings a worktree's files to a tip, with a job's work on top. Only the files that differ are written.
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { fromRaw, type Index, type RawPath, splitRecords, statFiles } from "../../common/code/files.ts"
import { git } from "../../common/git.ts"
import type { Joined } from "../ports.ts"
import type { WorktreeFiles } from "./files.ts"
import { treeOf } from "./refs.ts"
import { baseOfWork } from "./work.ts"

/** Checking a large repository out may take longer than any other command of git's. */
export const CHECKOUT = { timeout: 30 * 60_000 }
/** What the conflict markers call the two sides. */
const [OURS, THEIRS] = ["this job", "merged before"]
/** Git names a file so where the other side has a folder in its place. */
const MOVED_ASIDE = new RegExp(`~(?:${OURS}|${THEIRS})$`)

/** HEAD is `tip` afterwards, and the work is staged. */
export async function joinWork(
  files: WorktreeFiles,
  { tip, work, carried }: { tip: string; work?: string; carried: readonly string[] },
): Promise<Pick<Joined, "tree" | "conflicts">> {
  await releaseCarried(files, [tip, work ?? tip], carried)
  for (const left of ["rebase-merge", "rebase-apply"])
    await rm(join(files.gitFolder(), left), { recursive: true, force: true })
  await git(files.top, ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", work ?? tip], CHECKOUT)
  if (!work) return { tree: await treeOf(files.top, tip), conflicts: [] }

  const base = await baseOfWork(files.top, work, tip)
  const unmerged = base === tip ? [] : await merge(files, base, work, tip)
  const [tree, marked] = await Promise.all([
    base === tip ? treeOf(files.top, work) : files.index().git(["write-tree"]),
    unresolved(files.index(), tip),
    git(files.top, ["update-ref", "--no-deref", "HEAD", tip]),
  ])
  return { tree: tree.trim(), conflicts: [...new Set([...unmerged, ...marked])].map(fromRaw) }
}

/** Git will not replace a file that it is told to skip. The others stay, so that OpenCode sees no change of its rules. */
async function releaseCarried(files: WorktreeFiles, commits: string[], carried: readonly string[]): Promise<void> {
  const index = files.index()
  const skipped = await files.trackedAmong(Object.keys(files.marker().carried))
  if (skipped.length === 0) return
  const listings = await Promise.all(
    commits.map((commit) => index.git(["diff", "-z", "--name-only", "--cached", commit])),
  )
  const replaced = new Set(listings.flatMap(splitRecords))
  const stale = skipped.filter((path) => replaced.has(path) || !carried.includes(fromRaw(path)))
  await index.update(["--no-skip-worktree"], stale)
}

/** The base is given, so that a commit which a person has taken off the branch does not come back. */
async function merge(files: WorktreeFiles, base: string, work: string, tip: string): Promise<string[]> {
  const index = files.index()
  await files.delete(await files.strays())
  const names = { [`GITHEAD_${work}`]: OURS, [`GITHEAD_${tip}`]: THEIRS }
  try {
    await index.git(["merge-recursive", base, "--", work, tip], [], names)
    return []
  } catch (error) {
    const unmerged = [...new Set(splitRecords(await index.git(["diff-files", "-z", "--name-only", "--diff-filter=U"])))]
    if (unmerged.length === 0) throw error
    await index.update(["--force-remove"], unmerged)
    const moved = splitRecords(await index.listUntracked()).filter((path) => MOVED_ASIDE.test(path))
    await index.update(["--add", "--replace"], [...(await statFiles(files.top, [...unmerged, ...moved])).keys()])
    return unmerged
  }
}

/** The staged files that show a conflict, also an earlier one that the agent has left in. */
async function unresolved(index: Index, tip: string): Promise<RawPath[]> {
  const staged = async (...filters: string[]) =>
    splitRecords(await index.git(["diff", "-z", "--cached", "--name-only", "--diff-filter=d", ...filters, tip]))
  const [marked, all] = await Promise.all([staged(`-G^(<{7,} ${OURS}|>{7,} ${THEIRS})`), staged()])
  return [...marked, ...all.filter((path) => MOVED_ASIDE.test(path))]
}
