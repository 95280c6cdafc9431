// Tells a worker's work from the other files in its worktree, and makes a commit of it. The worktree is only read.
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { fromRaw, type Index, splitRecords } from "../../common/code/files.ts"
import { git } from "../../common/git.ts"
import { isSecretFile } from "../../common/secrets.ts"
import { fileDigest } from "./carry.ts"
import { HOSTS_OWN, type WorktreeFiles } from "./files.ts"
import type { Uncommittable } from "./marker.ts"
import { type Commit, headOf, makeCommit, mergeBase, moveBranch, readCommit, tipOf } from "./refs.ts"

/** Marks a commit of unmerged work. Its first parent is the commit that the work began from. */
const TRAILER = "Logbook-Unmerged: true"
const SUBMODULE = "160000"
const DIFFERENCE = /:(\d+) (\d+) (\w+) \w+ (\w)\0([^\0]+)\0/g

export interface NotWork {
  planFile: string
  /** Files that checks write, and the plan's. A new one of them is no work. */
  notCode(): string[]
}

/** Whatever the worker has committed, or whichever branch it is on, its work is what its files hold. */
export async function saveWork(files: WorktreeFiles, branch: string, notWork: NotWork): Promise<Uncommittable> {
  const { top } = files
  const marker = files.marker()
  const [head, kept] = await Promise.all([headOf(top), tipOf(top, branch)])
  // The worker may have switched to an older commit, or to a branch with none.
  const base = (head && head !== marker.base && (await mergeBase(top, head, marker.base))) || marker.base
  const index = files.index("saved-index")
  await rm(`${index.file}.lock`, { force: true })
  await index.copyFromRepository(files.gitFolder())
  const uncommittable = await stageWork(files, index, base, notWork)
  const tree = (await index.git(["write-tree"])).trim()

  const last = await readCommit(top, kept ?? base)
  if (tree === last?.tree && (!kept || last.parents[0] === base)) return uncommittable
  if (kept && kept !== marker.keptTip && !isSave(last)) {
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
  const last = await readCommit(top, work)
  if (isSave(last) && last?.parents[0] === tip) return tip
  const latestSave = ["-1", "--parents", "--first-parent", `--grep=^${TRAILER}$`, work, "--not", tip]
  const [, parent] = (await git(top, ["rev-list", ...latestSave])).trim().split(" ")
  const base = parent ?? (await mergeBase(top, work, tip))
  if (!base)
    throw new Error(`The job's branch at ${work} shares no history with the run's. Delete it to do the job anew.`)
  return base
}

function isSave(commit: Commit | undefined): boolean {
  return commit?.message.split("\n").includes(TRAILER) === true
}

async function stageWork(files: WorktreeFiles, index: Index, base: string, notWork: NotWork): Promise<Uncommittable> {
  const { carried, edited = [] } = files.marker()
  const checksOutput = new Set(notWork.notCode().filter((path) => !edited.includes(path)))
  const isFurniture = files.furnitureTest()
  const found: Uncommittable = { secrets: [], stranded: [] }
  const isWork = (path: string, isNew: boolean, isRepository: boolean): boolean => {
    const isDropped = isNew ? checksOutput.has(path) || isFurniture(path) : Object.hasOwn(carried, path)
    if (isDropped || path === notWork.planFile) return false
    const heap = isRepository ? found.stranded : isNew && isSecretFile(path) ? found.secrets : undefined
    heap?.push(path.replace(/\/$/, ""))
    return !heap
  }

  await index.git(["add", "--update"])
  const untracked = splitRecords(await index.listUntracked())
  await index.update(
    ["--add"],
    untracked.filter((path) => isWork(fromRaw(path), true, path.endsWith("/"))),
  )
  // The worker may have staged or committed what is no work, so all that differs from the base is looked at again.
  const differences = await index.git(["diff-index", "-z", "--no-renames", "--ignore-submodules=none", base, "--"])
  const restored = [...differences.matchAll(DIFFERENCE)].flatMap(([, mode, newMode, id, change, path = ""]) =>
    isWork(fromRaw(path), change === "A", newMode === SUBMODULE) ? [] : `${mode} ${id}\t${path}`,
  )
  if (restored.length > 0) await index.git(["update-index", "-z", "--index-info"], restored)

  for (const [path, digest] of Object.entries(carried))
    if (!HOSTS_OWN.test(path) && ![digest, ""].includes(fileDigest(join(files.top, path)))) found.stranded.push(path)
  return found
}
