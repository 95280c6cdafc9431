// The code id: a git tree id for a worktree's files as they are now. The repository is only read.

import { statSync } from "node:fs"
import { basename, dirname, join, posix, sep } from "node:path"
import QuickLRU from "quick-lru"
import { digestOf } from "../digest.ts"
import { git } from "../git.ts"
import { type Project, projectOf } from "../project.ts"
import { MOST_PATH_ARGUMENTS, type RawPath, splitRecords, statFiles, toRaw } from "./files.ts"
import { repositoryAt } from "./repositories.ts"
import { scanFiles } from "./scan.ts"
import { allTrees, inStore, type Store } from "./store.ts"
import { editTree, type TreeEdits, treeEntry } from "./trees.ts"

export interface ChangedFile {
  path: string
  change: "added" | "modified" | "deleted"
}

const CHANGES: Record<string, ChangedFile["change"]> = { A: "added", D: "deleted" }

/** By worktree, the call that was made last. */
const latestCalls = new Map<string, { id: Promise<string | undefined>; hasBegun: boolean }>()
const editedTrees = new QuickLRU<string, string>({ maxSize: 500 })

/**
 * The same for the same files, in any worktree of the project. It covers what git tracks or does not ignore, also in
 * submodules and nested clones, but not Logbook's own files. Undefined outside git, and if git fails.
 */
export function codeID(project: Project): Promise<string | undefined> {
  const { worktree, git: folders } = project
  if (!folders) return Promise.resolve(undefined)
  // A scan that has begun may have passed a file that was edited since, so only one that still waits is shared.
  const latest = latestCalls.get(worktree)
  if (latest && !latest.hasBegun) return latest.id
  const call = {
    hasBegun: false,
    id: Promise.resolve(latest?.id).then(async (): Promise<string | undefined> => {
      call.hasBegun = true
      const id = await inStore(project, (store) => wholeTree(project, store, worktree, folders.own))
      if (latestCalls.get(worktree) === call) latestCalls.delete(worktree)
      return id
    }),
  }
  latestCalls.set(worktree, call)
  return call.id
}

/** The id of that code without these paths, which are from the top of the worktree. Undefined if it is no longer known. */
export async function withoutFiles(
  project: Project,
  id: string,
  paths: readonly string[],
): Promise<string | undefined> {
  if (paths.length === 0) return id
  const edits = new Map(paths.map((path) => [toRaw(path), undefined]))
  return inStore(project, (store) => editOnce(project, store, id, edits))
}

/** Undefined if either id is no longer known: they are kept for three weeks at least. */
export async function changedFiles(project: Project, from: string, to: string): Promise<ChangedFile[] | undefined> {
  const args = ["diff-tree", "-r", "-z", "--name-status", "--no-renames", "--end-of-options", from, to, "--"]
  const output = await inStore(project, (store) =>
    git(project.worktree, args, { env: allTrees(project, store) }).catch(() => undefined),
  )
  if (output === undefined) return undefined
  return Array.from(output.matchAll(/(.)\0([^\0]+)\0/g), ([, status = "", path = ""]) => ({
    path,
    change: CHANGES[status] ?? "modified",
  }))
}

/** Those of the paths that git tracks, in the repository or one inside it. */
export async function trackedFiles(
  { worktree, git: folders }: Project,
  paths: readonly string[],
): Promise<Set<string>> {
  const tracked = new Set<string>()
  if (!folders) return tracked
  const byRepository = new Map<string, Map<string, string>>()
  for (const path of paths) {
    const { worktree: top, subfolder } = projectOf(join(worktree, dirname(path)))
    const inner = posix.join(...subfolder.split(sep), basename(path))
    byRepository.set(top, (byRepository.get(top) ?? new Map()).set(inner, path))
  }
  for (const [top, asked] of byRepository) {
    const only = asked.size > MOST_PATH_ARGUMENTS ? [] : [...asked.keys()].map((path) => `:(literal)${path}`)
    for (const inner of splitRecords(await git(top, ["ls-files", "-z", "--", ...only]).catch(() => ""))) {
      const path = asked.get(inner)
      if (path !== undefined) tracked.add(path)
    }
  }
  return tracked
}

/** One repository's tree, with its large files and the repositories inside it put in. */
async function wholeTree(project: Project, store: Store, worktree: string, gitFolder: string): Promise<string> {
  const scan = await scanFiles(worktree, gitFolder, store)
  const edits = new Map<RawPath, string | undefined>()
  for (const [path, { size, mtimeMs }] of await statFiles(worktree, scan.large)) {
    edits.set(path, standIn(`${size} ${mtimeMs}`, scan.tree))
  }
  const nested = [...scan.submodules, ...scan.clones].map(async (path) => {
    const inner = repositoryAt(project, worktree, path)
    if (!inner) return
    const tree = await wholeTree(project, store, inner.worktree, inner.git.own)
    edits.set(path, tree.length === scan.tree.length ? treeEntry(tree) : standIn(tree, scan.tree))
  })
  await Promise.all(nested)
  return edits.size === 0 ? scan.tree : editOnce(project, store, scan.tree, edits)
}

/** An entry for what the tree cannot hold. Its id follows `text`, and is as long as the repository's ids are. */
function standIn(text: string, sampleID: string): string {
  return `100644 blob ${digestOf(text, sampleID.length)}`
}

async function editOnce(project: Project, store: Store, tree: string, edits: TreeEdits): Promise<string> {
  // A store that was deleted and made again lacks the trees that we remember writing.
  const key = JSON.stringify([store.objects, statSync(store.objects).birthtimeMs, tree, [...edits].sort()])
  const edited = editedTrees.get(key) ?? (await editTree(project.worktree, allTrees(project, store), tree, edits))
  editedTrees.set(key, edited)
  return edited
}
