// Branches and commits, made with git's plumbing: no hook runs, and nothing is signed.
import { readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { askGit, git } from "../../common/git.ts"
import { isFields } from "../../common/loose.ts"
import { branchOf, type Project, projectOf, worktreesOf } from "../../common/project.ts"
import { readObject } from "./objects.ts"

/** For a repository whose owner has set no name. */
const OWN_IDENTITY = ["user.name=Logbook", "user.email=logbook@localhost"]

const identities = new Map<string, Promise<string[]>>()

export interface Commit {
  id: string
  tree: string
  parents: string[]
  message: string
}

/** Undefined only where git says no, and not where it was killed. */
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

export async function readCommit(directory: string, name: string): Promise<Commit | undefined> {
  const found = await readObject(directory, `${name}^{commit}`)
  if (!found) return undefined
  const [head = "", ...paragraphs] = found.bytes.toString().split("\n\n")
  const [tree = "", ...parents] = head.match(/(?<=^(?:tree|parent) )\w+$/gm) ?? []
  return { id: found.id, tree, parents, message: paragraphs.join("\n\n") }
}

export async function treeOf(directory: string, commit: string): Promise<string> {
  const found = await readCommit(directory, commit)
  if (!found) throw new Error(`The commit ${commit} is gone.`)
  return found.tree
}

export async function tipOf(directory: string, branch: string): Promise<string | undefined> {
  return (await readCommit(directory, `refs/heads/${branch}`))?.id
}

/** The commit that the directory's own worktree has checked out. */
export async function headOf(directory: string): Promise<string | undefined> {
  const { own = "", shared } = projectOf(directory).git ?? {}
  return (await readCommit(directory, own === shared ? "HEAD" : `worktrees/${basename(own)}/HEAD`))?.id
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
