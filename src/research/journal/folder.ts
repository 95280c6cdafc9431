// Makes the folder of journals, and keeps our writes inside the project.
import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join, sep } from "node:path"
import { realPath } from "../../common/files.ts"
import { type Project, worktreesOf } from "../../common/project.ts"

export const IGNORE = "# Keeps /undo and git reset from erasing findings. Delete this file to commit the journals.\n*\n"

/** A cloned repository can bring symlinks along, and they must not aim our writes at other files. */
export function checkPlace(project: Project, file: string): void {
  if (!existsSync(project.root)) {
    throw new Error(`${project.root} was moved or deleted. Open the project again where it is.`)
  }
  const stats = existsSync(file) ? statSync(file) : undefined
  if (!stats && existsSync(dirname(file)) && lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error("it is a symlink that leads nowhere. Delete it and try again.")
  }
  if (stats?.isFIFO()) throw new Error("it is a pipe, not a file. Move it away and try again.")
  const target = realPath(stats?.isFile() ? file : dirname(file))
  const holdsTarget = (top: string) => target.startsWith(join(top, sep))
  if (holdsTarget(project.root) || worktreesOf(project).some(holdsTarget)) return
  throw new Error(`a symlink leads out of the project, to ${target}. Replace the link with what it points to.`)
}

/** The folder appears with its .gitignore or not at all: one that exists is never touched, so it would stay without. */
export function createFolder(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true })
  const scratch = mkdtempSync(`${folder}-`)
  const draft = join(scratch, "research")
  try {
    mkdirSync(draft)
    writeFileSync(join(draft, ".gitignore"), IGNORE)
    renameSync(draft, folder)
  } catch (error) {
    if (!existsSync(folder)) throw error
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}
