// Which code an experiment ran on, from git. HEAD, the index, the branches and the work tree are never changed.

import { CODE_PATHS } from "../../common/code/files.ts"
import { keepSnapshot, writeTree } from "../../common/code/snapshot.ts"
import { messageOf } from "../../common/errors.ts"
import { askGit } from "../../common/git.ts"
import { branchOf, type Project } from "../../common/project.ts"
import { clip } from "../../common/words.ts"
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
  fault?: string
}

export async function readCode(project: Project): Promise<Code> {
  const files = writeTree(project).then(
    (tree) => ({ tree }),
    (error) => ({ fault: faultOf(error) }),
  )
  return { checkout: await readCheckout(project), ...(await files) }
}

/** Keeps the code as a snapshot. If git fails, `fault` says why. */
export async function keepCode(
  project: Project,
  { checkout, tree, fault }: Code,
  name: string,
): Promise<{ snapshot?: string; fault?: string }> {
  if (!tree) return { fault }
  try {
    return { snapshot: await keepSnapshot(project, { tree, parent: checkout.commit, message: name }) }
  } catch (error) {
    return { fault: faultOf(error) }
  }
}

function faultOf(error: unknown): string {
  return clip(messageOf(error).replace(/\s+/g, " "), 300)
}
