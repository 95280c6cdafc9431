// Finds the journal files of some folders, without opening them.
import { readdirSync, statSync } from "node:fs"
import { basename, join } from "node:path"
import { errorCode, fileError } from "../../common/errors.ts"
import type { Steps } from "../../common/slices.ts"

export const JOURNAL_ENDING = /\.jsonl$/i

export interface Listed {
  file: string
  /** Files of one name in several folders are copies of one session's journal, or parts of it. */
  name: string
  bytes: number
  /** Changes whenever the file does. */
  version?: string
  /** Why it must not be opened. */
  fault?: string
}

export interface FolderSize {
  files: number
  megabytes: number
}

/** Undefined as soon as the journals prove larger than `most`. Copies count once. `spares` are files. */
export function* listJournals(
  folders: readonly string[],
  most?: FolderSize,
  spares: readonly string[] = [],
): Steps<Listed[] | undefined> {
  const listed: Listed[] = []
  const counted = new Set<string>()
  let bytes = 0
  for (const folder of folders) {
    const names = journalNames(folder)
    if (most && names.length > most.files) return undefined
    for (const name of names.sort()) {
      const journal = describe(join(folder, name), name)
      listed.push(journal)
      if (!counted.has(name)) bytes += journal.bytes
      counted.add(name)
      if (most && (counted.size > most.files || bytes > most.megabytes * 2 ** 20)) return undefined
      yield
    }
  }
  return listed.concat(spares.map((file) => describe(file, basename(file))))
}

function journalNames(folder: string): string[] {
  try {
    // macOS leaves a "._" file of metadata beside each file on a foreign disk.
    return readdirSync(folder).filter((name) => JOURNAL_ENDING.test(name) && !name.startsWith("._"))
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR") return []
    throw fileError(`read ${folder}`, error)
  }
}

function describe(file: string, name: string): Listed {
  try {
    const stats = statSync(file)
    // Opening a pipe would block until someone writes to it.
    if (!stats.isFile()) return { file, name, bytes: 0, fault: "It is not a regular file." }
    return { file, name, bytes: stats.size, version: `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` }
  } catch (error) {
    return { file, name, bytes: 0, fault: fileError("read it", error).message }
  }
}
