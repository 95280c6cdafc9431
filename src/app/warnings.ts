// The log of faults that did not stop the work. OpenCode 2's background service drops what a plugin prints.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../common/files.ts"
import { mask } from "../common/secrets.ts"
import { plain } from "../common/text.ts"
import { clip } from "../common/words.ts"
import { presenceFolder } from "../sessions/presence/files.ts"

const LARGEST_LOG_BYTES = 256_000
const LONGEST_LINE_BYTES = 2000

export interface Warning {
  at: number
  message: string
}

export function warningLog(): string {
  return join(presenceFolder(), "warnings.log")
}

/** It never throws: there is nowhere left to say so. */
export function logWarning(message: string): void {
  const file = warningLog()
  try {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG_BYTES) renameSync(file, `${file}.old`)
    const line = `${new Date().toISOString()} ${clip(plain(mask(message)), LONGEST_LINE_BYTES)}\n`
    appendFileSync(file, line, { mode: PRIVATE_FILE })
  } catch {
    // `logbook doctor` names a folder that cannot be written to.
  }
}

/** Oldest first. */
export function readWarnings(since: number): Warning[] {
  const lines = existsSync(warningLog()) ? readFileSync(warningLog(), "utf8").split(/\r?\n/) : []
  return lines.flatMap((line) => {
    const [, time = "", message = ""] = /^(\S+) (.*)/.exec(line) ?? []
    return Date.parse(time) >= since ? { at: Date.parse(time), message } : []
  })
}
