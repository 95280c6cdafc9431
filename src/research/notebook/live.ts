// A project's notebook inside the host: read in slices, by one user at a time, and only up to a size.
import pLimit from "p-limit"
import type { Project } from "../../common/project.ts"
import { atOnce, inSlices } from "../../common/slices.ts"
import { count } from "../../common/words.ts"
import { type FolderSize, listJournals } from "../journal/listing.ts"
import { journalFolders, notebookDirectory } from "../journal/paths.ts"
import { keepJournals, sparesToRead } from "../journal/spares.ts"
import type { NotebookBuilder } from "./builder.ts"
import type { NotebookReader } from "./reader.ts"

/** Past this the notebook would take too much of the host's memory. */
export const LARGEST: FolderSize = { megabytes: 100, files: 25_000 }
/** `LARGEST`, in words. */
export const LARGEST_TEXT = `${LARGEST.megabytes} MB or ${count(LARGEST.files, "file")}`
/** Up to this it is read in a moment, so a prompt may wait for it. */
const SMALL: FolderSize = { megabytes: 0.5, files: 100 }

/** The host runs the plugin once for each directory. Those of one notebook share it, and so its memory and its ids. */
const shared = new Map<string, WeakRef<LiveNotebook>>()

export class LiveNotebook {
  private reader: NotebookReader | undefined
  /** Runs work once all earlier work has ended. A notebook changes while it is read, so only use one in here. */
  readonly inTurn = pLimit(1)

  static of(project: Project): LiveNotebook {
    const directory = notebookDirectory(project)
    const notebook = shared.get(directory)?.deref() ?? new LiveNotebook()
    shared.set(directory, new WeakRef(notebook))
    return notebook
  }

  /** Undefined if the journals are past the limit. */
  async read(project: Project): Promise<NotebookBuilder | undefined> {
    // A git folder that cannot be written must not hide the notebook. The plugin's own tries report the fault.
    const spares = await keepJournals(project).catch(() => sparesToRead(project))
    const listed = await inSlices(listJournals(journalFolders(project), LARGEST, spares))
    if (!listed) {
      this.reader = undefined
      return undefined
    }
    this.reader ??= new (await import("./reader.ts")).NotebookReader()
    return inSlices(this.reader.read(listed))
  }
}

export function isSmall(project: Project): boolean {
  return atOnce(listJournals(journalFolders(project), SMALL)) !== undefined
}
