// Reads a project's notebook in one go, for the command. It changes nothing, and has no size limit.
import { projectOf } from "../../common/project.ts"
import { atOnce } from "../../common/slices.ts"
import { listJournals } from "../../research/journal/listing.ts"
import { journalFolders } from "../../research/journal/paths.ts"
import { sparesToRead } from "../../research/journal/spares.ts"
import type { Notebook } from "../../research/notebook/notebook.ts"
import { NotebookReader } from "../../research/notebook/reader.ts"
import { ofSession } from "../../research/notebook/select.ts"
import { hasLostHost } from "../../sessions/presence/presence.ts"

/** `directory` is any folder of the project. */
export function readNotebook(directory: string, { masked = false } = {}): Notebook {
  const project = projectOf(directory)
  const listed = atOnce(listJournals(journalFolders(project), undefined, sparesToRead(project)))
  const { notebook, experiments } = atOnce(new NotebookReader(masked).read(listed ?? []))
  for (const sessionID of experiments.busySessions().filter(hasLostHost)) experiments.abandon(sessionID)
  return notebook
}

/** What one session logged. */
export function findings(directory: string, sessionID: string): Notebook {
  return ofSession(readNotebook(directory), sessionID)
}
