// A plan as a run's branch has it, which nobody need have checked out.
import { Refusal } from "../../common/errors.ts"
import { askGit, git } from "../../common/git.ts"
import { branchOf, projectOf } from "../../common/project.ts"
import { isAncestor, tipOf } from "../../runner/git/refs.ts"
import { runFolder } from "../../runner/log.ts"
import { readLease } from "../run/lease.ts"
import { type PlanCommit, readCommits, runCommits } from "./commits.ts"

export interface RunBranch {
  name: string
  /** Commits. The branch's own work lies between them. */
  base: string
  tip: string
  commits: PlanCommit[]
  /** What differs between `base` and `tip`, without the plan's file. */
  files: string[]
}

/** The branch that the account of the file at `path` speaks of, if not the checkout. `path` is from the top of `worktree`. */
export async function branchOfRun(worktree: string, path: string): Promise<string | undefined> {
  const project = projectOf(worktree)
  const { branch } = readLease(runFolder(project.root, path))
  const tip = branch && (await tipOf(worktree, branch))
  const isMerged = tip && branchOf(project) !== branch && (await isAncestor(worktree, tip, "HEAD"))
  return tip && !isMerged ? branch : undefined
}

/** `names` are the paths that the plan's file has had. */
export async function readBranch(worktree: string, name: string, names: readonly string[]): Promise<RunBranch> {
  const tip = await tipOf(worktree, name)
  if (!tip) throw new Refusal(`There is no branch ${name}. \`git branch\` lists them.`)
  // A reviewer may have checked the branch out, and then it no longer parts from HEAD.
  const [first] = await runCommits(worktree, tip, names)
  const parted = await askGit(worktree, ["merge-base", "HEAD", tip])
  const base = (parted === tip && first ? await askGit(worktree, ["rev-parse", `${first.hash}^`]) : parted) ?? tip
  const changed = await git(worktree, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip, "--"])
  const files = changed.split("\0").filter((path) => path && !names.includes(path))
  return { name, base, tip, commits: await readCommits(worktree, [`${base}..${tip}`], names), files: files.sort() }
}

export async function fileOnBranch(worktree: string, { name, tip }: RunBranch, path: string): Promise<Buffer> {
  const text = await git(worktree, ["cat-file", "blob", `${tip}:${path}`], { encoding: "latin1" }).catch(() => {
    throw new Refusal(`The branch ${name} has no ${path}. Delete the branch to see the checkout's account.`)
  })
  return Buffer.from(text, "latin1")
}
