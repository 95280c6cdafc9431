// Where a project's journals are, and how a line gets into one.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileError } from "../../common/errors.ts"
import { fileName } from "../../common/files.ts"
import { appendLines } from "../../common/lines.ts"

const IGNORE = "# Keeps /undo and git reset from erasing findings. Delete this file to commit the journals.\n*\n"

export interface Line {
  ts: string
  session_id: string
  source: "agent" | "auto"
  type: string
}

export function journalFolder(directory: string): string {
  return join(directory, ".opencode", "research")
}

export function journalFile(directory: string, sessionID: string): string {
  return join(journalFolder(directory), `${fileName(sessionID)}.jsonl`)
}

export function stamped(session_id: string, source: Line["source"], event: { type: string }, at = Date.now()): Line {
  return { ts: new Date(at).toISOString(), session_id, source, ...event }
}

export function append(directory: string, sessionID: string, lines: readonly Line[]): void {
  const file = journalFile(directory, sessionID)
  try {
    if (!existsSync(dirname(file))) createFolder(dirname(file))
    appendLines(file, lines)
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}

/** The folder appears with its .gitignore or not at all: one that exists is never touched, so it would stay without. */
function createFolder(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true })
  const workshop = mkdtempSync(`${folder}-`)
  const draft = join(workshop, "research")
  try {
    mkdirSync(draft)
    writeFileSync(join(draft, ".gitignore"), IGNORE)
    renameSync(draft, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    rmSync(workshop, { recursive: true, force: true })
  }
}
