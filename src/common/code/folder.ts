// Outside git, a folder's files are known by their sizes and times.
import { createHash } from "node:crypto"
import { lstat, readdir } from "node:fs/promises"
import { join } from "node:path"

const MOST_FILES = 10_000
/** With no .gitignore to go by, these stand for dependencies, caches and Logbook's own files. */
const NO_CODE = /^(?:node_modules|__pycache__|venv|target|logbook-report\.html)$/

/** For each path from the top of the folder, its size and the time of its last change. */
export type FolderListing = Map<string, { size: number; changedAt: number }>

/** Hidden folders are left out. Undefined if the folder cannot be read, or has too many files to be a project. */
export async function listFolder(top: string): Promise<FolderListing | undefined> {
  const listing: FolderListing = new Map()
  const folders = [""]
  for (const folder of folders) {
    const items = await readdir(join(top, folder), { withFileTypes: true }).catch(() => undefined)
    if (!items && !folder) return undefined
    const wanted = (items ?? []).filter(({ name }) => !NO_CODE.test(name))
    if (listing.size + folders.length + wanted.length > MOST_FILES) return undefined
    const visits = wanted.map(async (item) => {
      const path = folder + item.name
      if (item.isDirectory()) return item.name.startsWith(".") || folders.push(`${path}/`)
      const stats = await lstat(join(top, path)).catch(() => undefined)
      return stats && listing.set(path, { size: stats.size, changedAt: stats.ctimeMs })
    })
    await Promise.all(visits)
  }
  return listing
}

export function folderID(listing: FolderListing, without: readonly string[]): string {
  const leftOut = new Set(without)
  const lines = [...listing].flatMap(([path, file]) =>
    leftOut.has(path) ? [] : `${path}\0${file.size} ${file.changedAt}`,
  )
  return createHash("sha1").update(lines.sort().join("\0")).digest("hex")
}
