// Edits a git tree. Only the folders on the way to an edited path are read, so the tree's size hardly matters.
import { git } from "../git.ts"
import { joinRecords, type RawPath, splitRecords } from "./files.ts"

/** By path, what is to stand there, as git lists it (`040000 tree ID`). Undefined takes the path out. */
export type TreeEdits = ReadonlyMap<RawPath, string | undefined>

/** `env` says where the trees are. */
export async function editTree(
  worktree: string,
  env: Record<string, string>,
  top: string,
  allEdits: TreeEdits,
): Promise<string> {
  const run = (args: string[], input?: string) => git(worktree, args, { env, input, encoding: "latin1" })
  const write = async (records: string[]) => (await run(["mktree", "-z", "--missing"], joinRecords(records))).trim()

  /** Undefined for a folder that is left empty, since git keeps none. */
  async function edit(tree: string | undefined, edits: TreeEdits): Promise<string | undefined> {
    const listing = tree ? await run(["ls-tree", "-z", "--full-tree", tree]) : ""
    const { here, below } = byFolder(edits)
    const kept: string[] = []
    const before = new Map<RawPath, string>()
    for (const record of splitRecords(listing)) {
      const tab = record.indexOf("\t")
      const name = record.slice(tab + 1)
      if (here.has(name) || below.has(name)) before.set(name, record.slice(0, tab))
      else kept.push(record)
    }
    for (const [name, inner] of below) {
      if (here.has(name)) continue
      const subtree = before.get(name)?.match(/^040000 tree (.+)/)?.[1]
      const edited = await edit(subtree, inner)
      here.set(name, edited ? treeEntry(edited) : subtree ? undefined : before.get(name))
    }
    if ([...here].every(([name, entry]) => entry === before.get(name))) return tree
    for (const [name, entry] of here) if (entry) kept.push(`${entry}\t${name}`)
    return kept.length > 0 ? write(kept) : undefined
  }

  return (await edit(top, allEdits)) ?? write([])
}

export function treeEntry(id: string): string {
  return `040000 tree ${id}`
}

function byFolder(edits: TreeEdits) {
  const here = new Map<RawPath, string | undefined>()
  const below = new Map<RawPath, Map<RawPath, string | undefined>>()
  for (const [path, entry] of edits) {
    const slash = path.indexOf("/")
    if (slash < 0) here.set(path, entry)
    else {
      const folder = path.slice(0, slash)
      below.set(folder, (below.get(folder) ?? new Map()).set(path.slice(slash + 1), entry))
    }
  }
  return { here, below }
}
