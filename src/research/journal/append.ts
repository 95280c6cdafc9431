// Puts lines into a session's journal.
import { existsSync } from "node:fs"
import { basename, dirname } from "node:path"
import { fileError } from "../../common/errors.ts"
import { appendLines } from "../../common/lines.ts"
import { noteMainCheckout, type Project } from "../../common/project.ts"
import { checkPlace, createFolder } from "./folder.ts"
import { journalFile, notebookDirectory } from "./paths.ts"
import { withSpare } from "./spares.ts"

export interface JournalLine {
  ts: string
  session_id: string
  source: "agent" | "auto"
  type: string
}

export function stamped(
  session_id: string,
  source: JournalLine["source"],
  event: { type: string },
  at = Date.now(),
): JournalLine {
  return { ts: new Date(at).toISOString(), session_id, source, ...event }
}

export function append(project: Project, sessionID: string, lines: readonly JournalLine[]): void {
  const file = journalFile(notebookDirectory(project), sessionID)
  try {
    checkPlace(project, file)
    withSpare(project, basename(file), () => {
      if (!existsSync(dirname(file))) createFolder(dirname(file))
      if (!existsSync(file)) noteMainCheckout(project)
      appendLines(file, lines)
    })
  } catch (error) {
    throw fileError(`write ${file}`, error)
  }
}
