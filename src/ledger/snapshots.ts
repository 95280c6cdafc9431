// Before and after each step, OpenCode saves the worktree as a tree in a git repository of its own: the snapshot store.

import { createHash } from "node:crypto"
import { existsSync, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { borrowing, git } from "../common/git.ts"
import { groupBy } from "../common/group-by.ts"
import type { Step } from "./steps.ts"

/** For one command line. */
const MOST_PATHS = 100
/** Unlike `git diff`, this heeds no one's preferences for how a patch looks. */
const DIFF = ["diff-tree", "-r", "--patch", "--binary"]
const OBJECT_ID = /^[0-9a-f]+$/

export interface SnapshotStore {
  folder: string
  /** The git folder from which it borrows the committed files, where that is now. */
  repository?: string
}

/** The ids of two snapshots. */
interface Interval {
  start: string
  end: string
}

/** One file's change between two snapshots. */
export interface FileEdit extends Interval {
  path: string
  /** Between the steps that made it. */
  pauses?: Interval[]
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
    for (const { path, contested } of files) if (contested && ours.has(path)) mixed.add(path)
    const snapshots = snapshotsAround(steps, index)
    for (const path of ours) {
      if (theirs.has(path)) mixed.add(path)
      const edit = latest.get(path)
      if (!snapshots) withoutSnapshots.add(path)
      else if (edit) {
        if (edit.end !== snapshots.start)
          edit.pauses = [...(edit.pauses ?? []), { start: edit.end, end: snapshots.start }]
        edit.end = snapshots.end
      } else {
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
function snapshotsAround(steps: readonly Step[], index: number): Interval | undefined {
  const [before, own, after] = [index - 1, index, index + 1].map((at) => steps[at]?.snapshots)
  const { start = before?.end, end = after?.start } = own ?? {}
  return own && start && end && OBJECT_ID.test(start + end) ? { start, end } : undefined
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

/** `lost` are the files whose snapshots no store has any more. The patch applies, also where a file is binary. */
export async function diffSnapshots(
  stores: readonly SnapshotStore[],
  edits: readonly FileEdit[],
  stat?: "numstat",
): Promise<{ patch: Buffer; lost: string[] }> {
  const groups = groupBy(await withoutInterruptions(stores, edits), ({ start, end }) => `${start} ${end}`)
  const lost = new Set<string>()
  let text = ""
  for (const [pair, group] of groups) {
    const paths = group.map(({ path }) => path)
    while (paths.length > 0) {
      const some = paths.splice(0, MOST_PATHS)
      const patch = await inStores(stores, [...DIFF, ...pair.split(" "), "--", ...some])
      if (patch === undefined) for (const path of some) lost.add(path)
      text += patch ?? ""
    }
  }
  if (stat && text) text = (await inStores(stores, ["apply", `--${stat}`, "--whitespace=nowarn"], text)) ?? ""
  return { patch: Buffer.from(text, "latin1"), lost: [...lost] }
}

/** For people: a binary file's change is a line that says so. */
export function withoutBinaryData(patch: string): string {
  return patch.replace(/^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:.+\n)*\n?){1,2}/gm, "Binary file changed\n")
}

/** Cuts each edit at the pauses in which its file was changed, as by a merge, a person or another session. */
async function withoutInterruptions(stores: readonly SnapshotStore[], edits: readonly FileEdit[]): Promise<FileEdit[]> {
  const names = edits.flatMap(({ path, pauses = [] }) =>
    path.includes("\n") ? [] : pauses.flatMap(({ start, end }) => [`${start}:${path}`, `${end}:${path}`]),
  )
  const input = Buffer.from(names.join("\n")).toString("latin1")
  const found = input ? await inStores(stores, ["cat-file", "--batch-check=%(objectname)"], input) : undefined
  const blobs = new Map(found?.split("\n").flatMap((id, index) => (OBJECT_ID.test(id) ? [[names[index], id]] : [])))
  return edits.flatMap(({ path, start, end, pauses = [] }) => {
    const cuts = pauses.filter((pause) => blobs.get(`${pause.start}:${path}`) !== blobs.get(`${pause.end}:${path}`))
    return [...cuts, { start: end }].map((cut, index) => ({
      path,
      start: cuts[index - 1]?.end ?? start,
      end: cut.start,
    }))
  })
}

/** Runs git with the objects of all the stores, as two snapshots may be of two worktrees. Undefined if one is missing. */
async function inStores(
  stores: readonly SnapshotStore[],
  args: readonly string[],
  input?: string,
): Promise<string | undefined> {
  const folder = stores[0]?.folder
  if (!folder) return undefined
  const lenders = new Set(stores.flatMap((store) => [store.folder, store.repository ?? []].flat()))
  const borrowed = borrowing([...lenders].map((lender) => join(lender, "objects")))
  // A store's own configuration names a worktree and a repository that may be gone.
  const places = { GIT_DIR: folder, GIT_WORK_TREE: folder, ...borrowed }
  const env = { ...places, GIT_LITERAL_PATHSPECS: "1", GIT_DIFF_OPTS: "" }
  return git(folder, args, { env, input, encoding: "latin1" }).catch(() => undefined)
}
