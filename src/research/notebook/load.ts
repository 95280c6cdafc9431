// Looks at a project's findings without changing anything.

import { JournalReader } from "../journal/reader.ts"
import type { Notebook } from "./notebook.ts"
import { ofSession } from "./select.ts"

export function readNotebook(directory: string): Notebook {
  return new JournalReader(directory).read().notebook
}

/** What one session logged. */
export function findings(directory: string, sessionID: string): Notebook {
  return ofSession(readNotebook(directory), sessionID)
}
