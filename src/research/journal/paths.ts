// Where a project's journals are. They lie in the main checkout, so that they outlive any worktree.
import { existsSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import { fileName, realPath } from "../../common/files.ts"
import { type Project, worktreesOf } from "../../common/project.ts"

/** In the git folder. */
const SPARES = "logbook/spares"

/** The folder of journals right below a directory. */
export function journalFolder(directory: string): string {
  return join(directory, ".opencode", "research")
}

export function journalFile(directory: string, sessionID: string): string {
  return join(journalFolder(directory), journalName(sessionID))
}

/** A session's journals that exist: one, unless it also has one in a worktree. */
export function journalsOf(project: Project, sessionID: string): string[] {
  return journalFolders(project)
    .map((folder) => join(folder, journalName(sessionID)))
    .filter((file) => existsSync(file))
}

/** The directory whose journal folder gets what is logged from here. */
export function notebookDirectory(project: Project): string {
  return join(project.root, notebookSubfolder(project))
}

/** The folders that the notebook is read from: the one that is written to, and then those that lie in worktrees. */
export function journalFolders(project: Project): string[] {
  const subfolder = notebookSubfolder(project)
  // A worktree that cannot find the main checkout writes to the git folder.
  const tops = [...worktreesOf(project), ...(project.git ? [project.git.shared] : [])]
  const folders = tops.map((top) => journalFolder(join(top, subfolder)))
  return [...new Set(folders.filter((folder, index) => index === 0 || existsSync(folder)).map(realPath))]
}

/** False for a project in which nothing was ever logged. It reads no folder. */
export function mayHaveJournals(project: Project): boolean {
  return [...journalFolders(project), shelvesOf(project)?.spares ?? []].flat().some((folder) => existsSync(folder))
}

/** Where a notebook's journals are, and their spares. */
export interface Shelves {
  /** The main checkout. */
  root: string
  /** The journals' folder, as git names it from `root`. */
  path: string
  folder: string
  spares: string
}

/** Undefined where the journals lie in no work tree: outside git, and in a bare repository. */
export function shelvesOf(project: Project): Shelves | undefined {
  const { root, git } = project
  if (!git || root === git.shared) return undefined
  const path = journalFolder(notebookSubfolder(project))
  return { root, path: path.replaceAll(sep, "/"), folder: join(root, path), spares: join(git.shared, SPARES, path) }
}

function journalName(sessionID: string): string {
  return `${fileName(sessionID)}.jsonl`
}

/** The nearest subfolder that has journals in any worktree keeps its own notebook. Empty for the project's top. */
function notebookSubfolder(project: Project): string {
  if (!project.subfolder) return ""
  const tops = [...worktreesOf(project), ...(project.git ? [join(project.git.shared, SPARES)] : [])]
  for (let subfolder = project.subfolder; subfolder !== "."; subfolder = dirname(subfolder)) {
    if (tops.some((top) => existsSync(journalFolder(join(top, subfolder))))) return subfolder
  }
  return ""
}
