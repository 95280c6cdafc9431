// Which code an experiment ran on, from git. HEAD, the index, the branches and the work tree are never changed.
import { messageOf } from "../../common/errors.ts"
import { askGit, git } from "../../common/git.ts"
import { branchOf, type Project } from "../../common/project.ts"
import { clip } from "../../common/words.ts"
import { CODE_PATHS, writeTree } from "../../common/work-tree.ts"
import type { AgentEvent } from "./event.ts"

const IDENTITY = {
  GIT_AUTHOR_NAME: "Logbook",
  GIT_AUTHOR_EMAIL: "logbook@localhost",
  GIT_COMMITTER_NAME: "Logbook",
  GIT_COMMITTER_EMAIL: "logbook@localhost",
}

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

/** Keeps the code as a commit that survives `git gc`. */
export async function keepSnapshot(
  { worktree }: Project,
  { checkout, tree, fault }: Code,
  name: string,
): Promise<{ snapshot?: string; fault?: string }> {
  if (!tree) return { fault }
  // Named after the tree, so that equal code has one snapshot.
  const ref = `refs/logbook/${tree}`
  try {
    const kept = await askGit(worktree, ["rev-parse", "--verify", "--quiet", ref])
    if (kept) return { snapshot: kept }
    const args = ["commit-tree", "--no-gpg-sign", ...(checkout.commit ? ["-p", checkout.commit] : []), tree]
    const commit = await git(worktree, args, { env: IDENTITY, input: `${name.replaceAll("\0", "")}\n` })
    // This only creates the ref. If another session has just done so, its commit stands.
    await askGit(worktree, ["update-ref", ref, commit.trim(), ""], { env: IDENTITY })
    return { snapshot: (await git(worktree, ["rev-parse", "--verify", ref])).trim() }
  } catch (error) {
    return { fault: faultOf(error) }
  }
}

function faultOf(error: unknown): string {
  return clip(messageOf(error).replace(/\s+/g, " "), 300)
}
