// A plan that mirrors a Markdown file is linked to it. The link is part of the history, so it follows undo and fork.
import { isAbsolute, join, relative, resolve, sep } from "node:path"
import { Refusal } from "../../common/errors.ts"
import { realPath } from "../../common/files.ts"
import { projectOf } from "../../common/project.ts"
import { type Change, type FileLink, inEffect } from "../history/history.ts"

export const MARKDOWN = /\.(?:md|markdown|mdx|mdc)$/i

/** Changes up to which a history names no file. Every round asks, and so looks only at what is new. */
const unlinkedUpTo = new WeakSet<Change>()

function hasEverLinked(changes: readonly Change[]): boolean {
  if (changes.findLast((change) => change.file || unlinkedUpTo.has(change))?.file) return true
  for (const last of changes.slice(-1)) unlinkedUpTo.add(last)
  return false
}

/** Whether a change opens a file or lets go of one. An outside change that names a file only follows its renaming. */
export function opensFile({ file, by }: Change): boolean {
  return file !== undefined && by !== "outside"
}

/** The change that linked the plan to its file, if it has one. */
export function openingChange(changes: readonly Change[]): Change | undefined {
  const last = hasEverLinked(changes) ? inEffect(changes).findLast(opensFile) : undefined
  return last?.file ? last : undefined
}

export function linkOf(changes: readonly Change[]): FileLink | undefined {
  const last = hasEverLinked(changes) ? inEffect(changes).findLast(({ file }) => file !== undefined) : undefined
  return last?.file ?? undefined
}

export function isSameLink(a: FileLink | undefined, b: FileLink | undefined): boolean {
  return a?.path === b?.path && a?.worktree === b?.worktree
}

/** The link for a path that was given in `directory`. Symbolic links are followed first. */
export function linkTo(directory: string, name: string): FileLink {
  const { worktree, root } = projectOf(directory)
  const file = realPath(resolve(directory, name))
  const steps = relative(worktree, file).split(sep)
  const holder = projectOf(file)
  const isInOtherWorktree = holder.root === root && holder.worktree !== worktree
  if (steps[0] === ".." || isAbsolute(steps.join(sep)) || isInOtherWorktree) {
    throw new Refusal(`${name} lies outside this session's worktree, ${worktree}. Copy the file into it.`)
  }
  if (steps.some((step) => step.toLowerCase() === ".git")) throw new Refusal(`${name} is one of git's own files.`)
  return { worktree, path: steps.join("/") }
}

export function fileOf({ worktree, path }: FileLink): string {
  return join(worktree, path)
}

/**
 * The revisions that an undo of these takes back. What has flowed in from a file goes with the change that opened it.
 * So does whatever may be the host's own restoring of the file, which can be read before the host tells of the undo:
 * all that is still true flows in again.
 */
export function withMirrored(changes: readonly Change[], revisions: readonly number[]): number[] {
  const given = new Set(revisions)
  const added = new Set<string>()
  let [isOpenUndone, isWriteUndone] = [false, false]
  return changes.flatMap((change) => {
    const { revision, file, mirrored, boxes, add = [] } = change
    if (opensFile(change)) [isOpenUndone, isWriteUndone] = [given.has(revision), false]
    if (given.has(revision)) {
      isWriteUndone ||= Boolean(boxes) || add.length > 0
      for (const { id } of add) added.add(id)
      return revision
    }
    const mayBeRestoring = isWriteUndone && !file && add.every(({ id }) => added.has(id))
    return mirrored && (isOpenUndone || mayBeRestoring) ? revision : []
  })
}
