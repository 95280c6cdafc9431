// Finds a plan's file again after `git mv`. Git names the candidates, and the plan's own tasks decide.

import { join } from "node:path"
import { fingerprint } from "../../common/files.ts"
import { projectOf } from "../../common/project.ts"
import { addedInPlaceOf } from "../../common/renames.ts"
import { type FileLink, inEffect } from "../history/history.ts"
import { bySummary } from "../model/task.ts"
import type { Plan } from "../plan.ts"
import { isMissing, readMirror } from "./disk.ts"
import { linkOf, MARKDOWN, openingChange } from "./link.ts"

const MOST_CANDIDATES = 50

export class MovedFile {
  /** Git's last answer. It holds until the index changes. */
  private asked?: { key: string; paths: Promise<string[]> }

  /** Undefined unless the plan's file is missing, and exactly one other file has taken its place. */
  async find(plan: Plan): Promise<FileLink | undefined> {
    const link = linkOf(plan.changes)
    if (!link || !isMissing(link)) return undefined
    // An undo or another branch may bring an earlier name back.
    const since = inEffect(plan.changes, (openingChange(plan.changes)?.revision ?? 1) - 1)
    const earlier = since.flatMap(({ file }) => file?.path ?? [])
    const later = (await this.askGit(link)).filter((path) => MARKDOWN.test(path)).slice(0, MOST_CANDIDATES)
    const links = [...new Set([...earlier, ...later])].map((path) => ({ worktree: link.worktree, path }))
    const [found, second] = links.filter((each) => holdsPlan(each, plan, earlier.includes(each.path)))
    return second ? undefined : found
  }

  private askGit({ worktree, path }: FileLink): Promise<string[]> {
    const { git } = projectOf(worktree)
    if (!git) return Promise.resolve([])
    const key = `${worktree}\0${path}\0${fingerprint(join(git.own, "index"))}`
    if (this.asked?.key !== key) this.asked = { key, paths: addedInPlaceOf(worktree, path) }
    return this.asked.paths
  }
}

/** Whether the file has each of the plan's tasks, word for word. Under a name that it `hadBefore`, it may lack the latest. */
function holdsPlan(link: FileLink, { tasks }: Plan, hadBefore: boolean): boolean {
  try {
    const [ours, theirs] = [bySummary(tasks), bySummary(readMirror(link).document.tasks)]
    const shared = [...ours.keys()].filter((words) => theirs.has(words)).length
    return shared === ours.size || (hadBefore && shared === theirs.size)
  } catch {
    return false
  }
}
