// The run's branch and its worktrees. The person's checkout is only read.
import { rm } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { committedCode } from "../../common/code/commit.ts"
import { fingerprint, namesIn } from "../../common/files.ts"
import { git } from "../../common/git.ts"
import { projectOf } from "../../common/project.ts"
import { workerPrefix } from "../../common/worker-path.ts"
import type { FileLink } from "../../plan/history/history.ts"
import type { Task } from "../../plan/model/task.ts"
import { notCode } from "../../proof/code.ts"
import type { ProjectRuns } from "../../proof/runs/project-runs.ts"
import { forTasks } from "../../proof/runs/run.ts"
import type { KeepProof, Repository } from "../ports.ts"
import { hasOtherConfig } from "./carry.ts"
import { type CommittedPlan, readCommittedPlan, tasksOf, withTickedPlan } from "./plan-file.ts"
import { checkoutOf, headOf, isAncestor, makeCommit, moveBranch, readCommit, tipOf } from "./refs.ts"
import type { NotWork } from "./work.ts"
import { GitWorktree, type WorktreeNeeds } from "./worktree.ts"

/** A git command that a killed runner had begun is given this long to end by itself. */
const LOCK_PATIENCE_MS = 2000

export interface RepositoryNeeds extends Omit<WorktreeNeeds, keyof NotWork> {
  link: FileLink
  branch: string
  /** The commit that the branch is at, or will be made at. */
  start: string
  runs: ProjectRuns
}

export class GitRepository implements Repository {
  /** The latest tip that no worker has made. */
  private soundTip: string | undefined
  private isMade = false
  private lastRead: { commit: string; plan: Promise<CommittedPlan> } | undefined
  private lastCompared: { pair: string; differs: boolean } | undefined
  private readonly top: string
  /** Of each worktree's path, which ends in its number. */
  private readonly prefix: string

  constructor(private readonly needs: RepositoryNeeds) {
    this.top = needs.checkout.worktree
    this.prefix = workerPrefix(this.top, `${needs.link.path}\0${needs.branch}`)
  }

  /** Makes the branch, or moves it up to `start`. Until then `tip` is `start`. */
  async makeBranch(): Promise<void> {
    const { branch, start } = this.needs
    const tip = await tipOf(this.top, branch)
    if (tip !== start && (!tip || (await isAncestor(this.top, tip, start))))
      await moveBranch(this.top, branch, start, tip)
    this.isMade = true
  }

  /** A worker may have checked the branch out and committed on it. That has passed no gate, and is taken back. */
  async tip(): Promise<string> {
    const { branch, checkout, start } = this.needs
    const tip = this.isMade ? await tipOf(this.top, branch) : start
    if (!tip) throw new Error(`The branch ${branch} has been deleted. The same command starts the run anew.`)
    if (tip === this.soundTip) return tip
    const byWorkers = new Set((await Promise.all(this.worktrees().map((each) => each.ownCommits()))).flat())
    let sound = tip
    while (byWorkers.has(sound)) sound = (await readCommit(this.top, sound))?.parents[0] ?? start
    if (sound === tip) this.soundTip = tip
    else if (this.isMade && !checkoutOf(checkout, branch)) await moveBranch(this.top, branch, sound, tip)
    return sound
  }

  async readPlan(commit: string): Promise<Task[]> {
    return tasksOf(this.needs.link, (await this.planAt(commit)).document)
  }

  async hasOtherConfig(commit: string): Promise<boolean> {
    const pair = `${await headOf(this.top)} ${commit}`
    if (this.lastCompared?.pair !== pair)
      this.lastCompared = { pair, differs: await hasOtherConfig(this.top, commit, this.needs.link.path) }
    return this.lastCompared.differs
  }

  worktree(worker: number): GitWorktree {
    return new GitWorktree(this.prefix + worker, worker, {
      ...this.needs,
      planFile: this.needs.link.path,
      notCode: () => this.notCode(),
    })
  }

  /** Removes every worktree but these. Work that one still holds is saved first. */
  async removeWorktrees(kept: readonly number[]): Promise<void> {
    for (const worker of await this.workersEver()) if (!kept.includes(worker)) await this.worktree(worker).remove()
  }

  async freeBranchName(number: number, taken: readonly string[]): Promise<string> {
    for (let name = `${this.needs.branch}-job-${number}`; ; name += "x")
      if (!taken.includes(name) && !(await this.hasBranch(name))) return name
  }

  async hasBranch(name: string): Promise<boolean> {
    return (await tipOf(this.top, name)) !== undefined
  }

  async deleteBranch(name: string): Promise<void> {
    if (!checkoutOf(this.needs.checkout, name)) await git(this.top, ["update-ref", "-d", `refs/heads/${name}`])
  }

  async tickedTree(tree: string, parent: string, ticks: readonly string[]): Promise<string> {
    return withTickedPlan(this.needs.link, tree, await this.planAt(parent), ticks)
  }

  commit(tree: string, parent: string, message: string): Promise<string> {
    return makeCommit(this.top, tree, [parent], message)
  }

  /** The worktree also held files that are no part of the commit, such as a config that was carried in. */
  async proofKeeper(tree: string): Promise<KeepProof> {
    const codeWithout = await committedCode(this.needs.checkout, tree)
    return async (passes) => {
      const files = passes.length > 0 ? await codeWithout(this.notCode()) : undefined
      for (const { run, tasks } of passes) this.needs.runs.add(forTasks({ ...run, files, changed: undefined }, tasks))
    }
  }

  async land(commit: string, parent: string): ReturnType<Repository["land"]> {
    const { branch, checkout } = this.needs
    const tip = await this.tip()
    if (tip !== parent) return (await isAncestor(this.top, commit, tip)) ? "landed" : "overtaken"
    const checkedOutIn = checkoutOf(checkout, branch)
    if (checkedOutIn) return { checkedOutIn }
    try {
      await moveBranch(this.top, branch, commit, parent)
    } catch (error) {
      if ((await tipOf(this.top, branch)) === parent) throw error
      return this.land(commit, parent)
    }
    this.soundTip = commit
    return "landed"
  }

  /** Git's locks on our own worktrees and branches, which a kill may have left. `branches` are the jobs'. */
  async clearLocks(branches: readonly string[]): Promise<void> {
    const shared = this.needs.checkout.git?.shared ?? ""
    const folders = this.workers().flatMap((worker) => projectOf(this.prefix + worker).git?.own ?? [])
    const locks = [
      ...folders
        .filter((folder) => folder !== shared)
        .flatMap((folder) => [join(folder, "index.lock"), join(folder, "HEAD.lock")]),
      ...[this.needs.branch, ...branches].map((name) => join(shared, "refs/heads", `${name}.lock`)),
    ]
    const held = locks.map((file) => ({ file, stamp: fingerprint(file) })).filter(({ stamp }) => stamp)
    if (held.length > 0) await delay(LOCK_PATIENCE_MS)
    for (const { file, stamp } of held) if (fingerprint(file) === stamp) await rm(file, { force: true })
  }

  private planAt(commit: string): Promise<CommittedPlan> {
    if (this.lastRead?.commit !== commit) this.lastRead = { commit, plan: readCommittedPlan(this.needs.link, commit) }
    return this.lastRead.plan
  }

  private notCode(): string[] {
    return notCode(this.needs.link.path, this.needs.runs.read())
  }

  private worktrees(): GitWorktree[] {
    return this.workers().map((worker) => this.worktree(worker))
  }

  private workers(): number[] {
    return this.numbersIn(namesIn(dirname(this.prefix)))
  }

  /** With those whose folder was deleted, which git still lists. */
  private async workersEver(): Promise<Set<number>> {
    const listed = (await git(this.top, ["worktree", "list", "--porcelain"])).match(/(?<=^worktree ).*/gm) ?? []
    const beside = listed.filter((path) => dirname(path) === dirname(this.prefix)).map((path) => basename(path))
    return new Set([...this.workers(), ...this.numbersIn(beside)])
  }

  private numbersIn(names: readonly string[]): number[] {
    const stem = basename(this.prefix)
    return names.flatMap((name) =>
      name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length)) ? Number(name.slice(stem.length)) : [],
    )
  }
}
