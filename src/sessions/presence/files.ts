// The folder of presence files, and the small files that a session has beside its own.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { unescape as decodeName } from "node:querystring"
import * as v from "valibot"
import { fileError } from "../../common/errors.ts"
import { fileName, logbookFolder, PRIVATE_FILE, PRIVATE_FOLDER } from "../../common/files.ts"

export const TroubleSchema = v.looseObject({ text: v.string(), since: v.string() })

export function presenceFolder(env?: NodeJS.ProcessEnv): string {
  return logbookFolder(env)
}

const SIDE_FILES = ["hidden", "budget", "seen", "shown"] as const
/** The endings of a session's files, as a pattern. */
export const ENDINGS = `json|${SIDE_FILES.join("|")}`

type SessionFiles = Record<"presence" | (typeof SIDE_FILES)[number], string>

export function presenceFiles(sessionID: string, env?: NodeJS.ProcessEnv): SessionFiles {
  const stem = join(presenceFolder(env), fileName(sessionID))
  const beside = SIDE_FILES.map((ending) => [ending, `${stem}.${ending}`])
  return { presence: `${stem}.json`, ...Object.fromEntries(beside) }
}

/** The session that a file in the presence folder belongs to, if any. */
export function sessionOfPresenceFile(name: string): string[] {
  const stem = RegExp(`^(.+)\\.(?:${ENDINGS})$`).exec(name)?.[1]
  return stem ? [decodeName(stem)] : []
}

// No fsync: it would hold up the host's thread at every change.
export function writePresenceFile(file: string, value: object): void {
  const temporary = `${file}.${process.pid}.tmp`
  try {
    mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER })
    writeFileSync(temporary, `${JSON.stringify(value)}\n`, { mode: PRIVATE_FILE })
    renameSync(temporary, file)
  } catch (error) {
    // On a full disk the old state would stay, and be believed.
    for (const stale of [temporary, file]) discard(stale)
    throw fileError(`write ${file}`, error)
  }
}

function discard(file: string): void {
  try {
    rmSync(file)
  } catch {
    // The write's own error is the one to report.
  }
}
