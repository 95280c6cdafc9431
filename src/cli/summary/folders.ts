// A long list of files, folded into its folders.
import type { Item } from "../../app/account/outline.ts"
import { groupBy } from "../../common/group-by.ts"
import { plain } from "../../common/text.ts"
import { count, some } from "../../common/words.ts"

const MOST_OWNERS = 4
const TOP = "./"

/** At most `most` items, with folders as deep as that allows. `owners` has the ids of each file's tasks. */
export function byFolder(owners: ReadonlyMap<string, readonly string[]>, most: number): Item[] {
  const paths = [...owners.keys()]
  const foldersAt = (depth: number) => [...groupBy(paths, (path) => folderOf(path, depth))]
  let depth = paths.reduce((deepest, path) => Math.max(deepest, path.split("/").length - 1), 1)
  while (depth > 1 && foldersAt(depth).length > most) depth--

  const folders = foldersAt(depth)
  const shown = folders.length > most ? folders.slice(0, most - 1) : folders
  // The smallest folders are listed file by file, as far as there is room.
  let room = most - folders.length
  const unfolded = new Set<string>()
  for (const [folder, { length }] of shown.toSorted(([, a], [, b]) => a.length - b.length)) {
    if (length > 1 && length - 1 > room) break
    room -= length - 1
    unfolded.add(folder)
  }
  const ownersOf = (files: string[]) => {
    const ids = new Set(files.flatMap((path) => owners.get(path) ?? []))
    return plain(some([...ids].sort(new Intl.Collator("en", { numeric: true }).compare), MOST_OWNERS))
  }
  const items = shown.flatMap(([folder, files]) =>
    unfolded.has(folder)
      ? files.map((path) => ({ name: plain(path), text: ownersOf([path]) }))
      : { name: plain(folder), text: [count(files.length, "file"), ownersOf(files)].filter(Boolean).join(": ") },
  )
  const left = folders.slice(shown.length).flatMap(([, files]) => files).length
  return left > 0 ? [...items, { text: `and ${left} more` }] : items
}

function folderOf(path: string, depth: number): string {
  const folders = path.split("/").slice(0, -1).slice(0, depth)
  return folders.length > 0 ? `${folders.join("/")}/` : TOP
}
