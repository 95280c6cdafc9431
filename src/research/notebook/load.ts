// Reads a project's notebook in one go, for the command. It changes nothing, and has no size limit.
import { projectOf } from "../../common/project.ts"
import { atOnce } from "../../common/slices.ts"
import { listJournals } from "../journal/listing.ts"
import { journalFolders } from "../journal/paths.ts"
import { sparesToRead } from "../journal/spares.ts"
import type { Notebook } from "./notebook.ts"
import { NotebookReader } from "./reader.ts"
import { ofSession } from "./select.ts"

/** `directory` is any folder of the project. */
export function readNotebook(directory: string, { masked = false } = {}): Notebook {
  const project = projectOf(directory)
  const listed = atOnce(listJournals(journalFolders(project), undefined, sparesToRead(project)))
  return atOnce(new NotebookReader(masked).read(listed ?? [])).notebook
}

/** What one session logged. */
export function findings(directory: string, sessionID: string): Notebook {
  return ofSession(readNotebook(directory), sessionID)
}
