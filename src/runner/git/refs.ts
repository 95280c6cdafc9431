// Branches and commits, made with git's plumbing: no hook runs, and nothing is signed.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { askGit, git } from "../../common/git.ts"
import { isFields } from "../../common/loose.ts"
import { branchOf, type Project, projectOf, worktreesOf } from "../../common/project.ts"

/** For a repository whose owner has set no name. */
const OWN_IDENTITY = ["user.name=Logbook", "user.email=logbook@localhost"]

const identities = new Map<string, Promise<string[]>>()

/** Undefined only where git says no. Taking a git that was killed, as by Ctrl-C, for a missing branch would lose work. */
async function answerOf(directory: string, args: readonly string[]): Promise<string | undefined> {
  try {
    return (await git(directory, args)).trim()
  } catch (error) {
    if (error instanceof Error && isFields(error.cause) && error.cause.code === 1) return undefined
    throw error
  }
}

export function mergeBase(directory: string, one: string, other: string): Promise<string | undefined> {
  return answerOf(directory, ["merge-base", one, other])
}

export function commitOf(directory: string, name: string): Promise<string | undefined> {
  return answerOf(directory, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`])
}

export function tipOf(directory: string, branch: string): Promise<string | undefined> {
  return commitOf(directory, `refs/heads/${branch}`)
}

export async function isAncestor(directory: string, commit: string, of: string): Promise<boolean> {
  return (await answerOf(directory, ["merge-base", "--is-ancestor", commit, of])) !== undefined
}

/** It fails unless the branch is at `from`, or with no `from` is new. */
export async function moveBranch(directory: string, branch: string, to: string, from = ""): Promise<void> {
  await git(directory, ["update-ref", "-m", "logbook run", `refs/heads/${branch}`, to, from])
}

export async function makeCommit(
  directory: string,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const identity =
    identities.get(directory) ??
    askGit(directory, ["var", "GIT_AUTHOR_IDENT"], { settings: ["user.useConfigOnly=true"] }).then((known) =>
      known ? [] : OWN_IDENTITY,
    )
  identities.set(directory, identity)
  const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree]
  const settings = [...(await identity), "i18n.commitEncoding=UTF-8"]
  return (await git(directory, args, { input: message, settings })).trim()
}

/** The worktree that has the branch checked out, or is rebasing it. */
export function checkoutOf(project: Project, branch: string): string | undefined {
  return worktreesOf(project).find((worktree) => {
    const checkout = projectOf(worktree)
    return branchOf(checkout) === branch || rebasedIn(checkout) === `refs/heads/${branch}`
  })
}

function rebasedIn({ git: folders }: Project): string | undefined {
  for (const folder of folders ? ["rebase-merge", "rebase-apply"] : []) {
    try {
      return readFileSync(join(folders?.own ?? "", folder, "head-name"), "utf8").trim()
    } catch {
      // No rebase of this kind is under way.
    }
  }
  return undefined
}
