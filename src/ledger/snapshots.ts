// Before and after each step, OpenCode saves the worktree as a tree in a git repository of its own: the snapshot store.
import { createHash } from "node:crypto"
import { existsSync, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { askGit, git } from "../common/git.ts"
import type { Step } from "./steps.ts"

/** For one command line. */
const MOST_PATHS = 100
/** Whatever a person's git configuration says, the output is a plain patch. */
const DIFF = "diff --no-color --no-ext-diff --no-textconv --no-renames --src-prefix=a/ --dst-prefix=b/".split(" ")

/** One file's change between two snapshots. */
export interface FileEdit {
  path: string
  start: string
  end: string
}

/**
 * What the steps did to files for the tasks with these keys, or for any. Steps in a row make one edit of a file, until
 * other work changes it. `mixed` are the files that other work may have changed within one of those steps.
 */
export function editsIn(
  steps: readonly Step[],
  keys?: ReadonlySet<string>,
): { edits: FileEdit[]; mixed: string[]; withoutSnapshots: string[] } {
  const edits: FileEdit[] = []
  const latest = new Map<string, FileEdit>()
  const [mixed, withoutSnapshots] = [new Set<string>(), new Set<string>()]
  for (const [index, { files }] of steps.entries()) {
    const ours = new Set(
      files.filter(({ tasks }) => !keys || tasks.some((key) => keys.has(key))).map(({ path }) => path),
    )
    const isOthers = (tasks: string[]) => keys && (tasks.length === 0 || tasks.some((key) => !keys.has(key)))
    const theirs = new Set(files.filter(({ tasks }) => isOthers(tasks)).map(({ path }) => path))
    const snapshots = snapshotsAround(steps, index)
    for (const path of ours) {
      if (theirs.has(path)) mixed.add(path)
      const edit = latest.get(path)
      if (!snapshots) withoutSnapshots.add(path)
      else if (edit) edit.end = snapshots.end
      else {
        const begun = { path, ...snapshots }
        edits.push(begun)
        latest.set(path, begun)
      }
    }
    for (const path of theirs) if (!ours.has(path)) latest.delete(path)
  }
  return { edits, mixed: [...mixed], withoutSnapshots: [...withoutSnapshots] }
}

/** Where a step has only one of its two, that of the step beside it stands in. */
function snapshotsAround(steps: readonly Step[], index: number): Omit<FileEdit, "path"> | undefined {
  const [before, own, after] = [index - 1, index, index + 1].map((at) => steps[at]?.snapshots)
  const { start = before?.end, end = after?.start } = own ?? {}
  return own && start && end ? { start, end } : undefined
}

/** A store is named by a hash of its worktree's path. That worktree may be gone, so each folder above is tried too. */
export function findSnapshotStores(dataFolder: string, directory: string): string[] {
  const folder = join(dataFolder, "snapshot")
  const projects = existsSync(folder) ? readdirSync(folder) : []
  const name = createHash("sha1").update(directory).digest("hex")
  const stores = projects.map((project) => join(folder, project, name)).filter(existsSync)
  return stores.length > 0 || dirname(directory) === directory
    ? stores
    : findSnapshotStores(dataFolder, dirname(directory))
}

/** `lost` are the files whose snapshots no store has any more. */
export async function diffSnapshots(
  stores: readonly string[],
  edits: readonly FileEdit[],
  stat?: "stat" | "numstat",
): Promise<{ patch: Buffer; lost: string[] }> {
  const groups = new Map<string, string[]>()
  for (const { path, start, end } of edits.filter(({ path }) => !path.startsWith("../"))) {
    groups.get(`${start} ${end}`)?.push(path) ?? groups.set(`${start} ${end}`, [path])
  }
  const lost = new Set<string>()
  let text = ""
  for (const [pair, paths] of groups) {
    const trees = pair.split(" ")
    const store = await storeWith(stores, trees)
    if (!store) for (const path of paths) lost.add(path)
    while (store && paths.length > 0)
      text += await inStore(store, [...DIFF, ...trees, "--", ...paths.splice(0, MOST_PATHS)])
  }
  const [store] = stores
  if (stat && text && store) text = await inStore(store, ["apply", `--${stat}`, "--whitespace=nowarn"], text)
  return { patch: Buffer.from(text, "latin1"), lost: [...lost] }
}

async function storeWith(stores: readonly string[], trees: readonly string[]): Promise<string | undefined> {
  if (!trees.every((tree) => /^[0-9a-f]+$/.test(tree))) return undefined
  for (const store of stores) {
    const found = await askGit(store, ["cat-file", "--batch-check"], { env: envOf(store), input: trees.join("\n") })
    if (found && !found.includes("missing")) return store
  }
  return undefined
}

function inStore(store: string, args: readonly string[], input?: string): Promise<string> {
  return git(store, args, { env: envOf(store), input, encoding: "latin1" })
}

/** The store's own configuration names a worktree that may be gone. */
function envOf(store: string): Record<string, string> {
  return { GIT_DIR: store, GIT_WORK_TREE: store, GIT_LITERAL_PATHSPECS: "1" }
}
