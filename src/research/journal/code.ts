// Which code an experiment ran on, from git. HEAD, the index, the branches and the work tree are never changed.

import { CODE_PATHS, fromRaw } from "../../common/code/files.ts"
import { type LeftOut, MOST_NEW } from "../../common/code/left-out.ts"
import { keepSnapshot, writeTree } from "../../common/code/snapshot.ts"
import { messageOf } from "../../common/errors.ts"
import { askGit } from "../../common/git.ts"
import { branchOf, type Project } from "../../common/project.ts"
import { clip, count, some } from "../../common/words.ts"
import type { AgentEvent } from "./event.ts"

export type Checkout = Pick<AgentEvent, "commit" | "branch" | "dirty">

/** What is checked out, and whether the files differ from it. Empty outside git. */
export async function readCheckout(project: Project): Promise<Checkout> {
  if (!project.git) return {}
  const [commit, changes] = await Promise.all([
    askGit(project.worktree, ["rev-parse", "--short", "HEAD"]),
    askGit(project.worktree, ["status", "--porcelain", "--untracked-files=all", ...CODE_PATHS]),
  ])
  return { commit, branch: branchOf(project), dirty: changes === undefined ? undefined : changes !== "" }
}

/** The code that is about to run. Outside git there is no `tree`; if git fails, `fault` says why. */
export interface Code {
  checkout: Checkout
  tree?: string
  leftOut?: LeftOut[]
  fault?: string
}

export async function readCode(project: Project): Promise<Code> {
  const files = writeTree(project).catch((error) => ({ fault: faultOf(error) }))
  return { checkout: await readCheckout(project), ...(await files) }
}

/** Keeps the code as a snapshot. If git fails, `fault` says why. */
export async function keepCode(
  project: Project,
  { checkout, tree, leftOut = [], fault }: Code,
  name: string,
): Promise<{ snapshot?: string; fault?: string }> {
  if (!tree) return { fault }
  try {
    return { snapshot: await keepSnapshot(project, { tree, leftOut, parent: checkout.commit, message: name }) }
  } catch (error) {
    return { fault: faultOf(error) }
  }
}

/** Says what a snapshot lacks because there were too many new files. */
export function limitWarnings({ leftOut = [] }: Code): string[] {
  const paths = leftOut.filter(({ reason }) => reason === "limit").map(({ path }) => fromRaw(path))
  if (paths.length === 0) return []
  const limit = `${count(MOST_NEW.files, "untracked file")} and ${MOST_NEW.megabytes} MB`
  return [`Warning: its code was kept without ${some(paths, 3)}: the limit is ${limit}. Commit or git-ignore those.`]
}

function faultOf(error: unknown): string {
  return clip(messageOf(error).replace(/\s+/g, " "), 300)
}
