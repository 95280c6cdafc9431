// What the runner needs of git and of OpenCode. Every method may be called again after a kill, and then does no harm.
import type { Task } from "../plan/model/task.ts"
import type { Doubt } from "../proof/doubts/doubt.ts"
import type { Run } from "../proof/runs/run.ts"
import type { Failure, Pause } from "./events.ts"

export interface Repository {
  /** The run branch's latest commit. */
  tip(): Promise<string>
  readPlan(commit: string): Promise<Task[]>
  /** Whether OpenCode's config in this commit differs from that in the person's. */
  hasOtherConfig(commit: string): Promise<boolean>
  worktree(worker: number): Worktree
  /** A name for a job's own branch that neither git nor `taken` has. */
  freeBranchName(number: number, taken: readonly string[]): Promise<string>
  hasBranch(name: string): Promise<boolean>
  deleteBranch(name: string): Promise<void>
  /** `tree` with the parent's plan in it, and these ids ticked. */
  tickedTree(tree: string, parent: string, ticks: readonly string[]): Promise<string>
  /** Moves no branch. */
  commit(tree: string, parent: string, message: string): Promise<string>
  /** Gives the function that keeps passes as proof of the code in that tree, each for its tasks. */
  proofKeeper(tree: string): Promise<KeepProof>
  /** Moves the run branch from `parent` to `commit`. It is `overtaken` if someone else has moved it. */
  land(commit: string, parent: string): Promise<"landed" | "overtaken" | { checkedOutIn: string }>
}

export type KeepProof = (passes: readonly { run: Run; tasks: readonly Task[] }[]) => Promise<void>

export interface Worktree {
  /** Where its sessions run. */
  directory: string
  exists(): boolean
  /**
   * Makes its files those of `tip` with the work on the branch `keptOn`. It is made and set up first, if need be, and what
   * it holds is saved, unless the caller has just done that.
   */
  join(tip: string, keptOn?: string, options?: { isSaved: boolean }): Promise<Joined>
  /** From now until the next `join`, its files are work for that branch. */
  lend(keptOn: string): void
  /** Puts that work on its branch. `edited` are known to be its agent's, and so are never taken for a check's output. */
  save(edited?: string[]): Promise<void>
  /** The `edited` files that are there after a `join` and are not in its tree, since git ignores them. */
  leftOutEdits(): Promise<string[]>
  /** Removes the new files that checks have written, and gives what else differs from the last `join`. */
  changesAfter(runs: readonly Run[]): Promise<string[]>
}

export interface Joined {
  tree: string
  /** Files that hold conflict markers, or that one side deleted. */
  conflicts: string[]
  /** New files that hold secrets. They are not committed, but moved to the folder `asideIn`. */
  secrets: string[]
  /** Work that no commit can hold, such as changes in a submodule. It is moved there too. */
  stranded: string[]
  asideIn: string
  /** The dependencies had changed, and setting up again failed. */
  setupFailure?: Failure["run"]
}

export interface Agents {
  newID(of: "session" | "prompt"): string
  open(session: { sessionID: string; title: string; directory: string }): Promise<void>
  /** Has OpenCode read the directory's config anew, and refuses if that lacks a rule or a plugin of the person's. */
  reloadRules(directory: string): Promise<void>
  exists(sessionID: string): Promise<boolean>
  /** Deletes it, unless it has spent something. */
  discard(sessionID: string): Promise<void>
  /** Gives the session its plan. */
  assign(sessionID: string, tasks: readonly Task[], keptOn: string): Promise<void>
  /** Opens these tasks in its plan, and adds those that it lacks. */
  reopen(sessionID: string, tasks: readonly Reopened[]): Promise<void>
  tasksOf(sessionID: string): readonly Task[]
  /** What these sessions and their subagents have written with an editing tool, from the top of the worktree. */
  editedFiles(sessions: readonly string[], directory: string): string[]
  /** By task id. */
  doubtsOf(sessionID: string, directory: string): Promise<Map<string, Doubt[]>>
  prompt(sessionID: string, promptID: string, text: string): Promise<void>
  turnEnd(sessionID: string): Promise<TurnEnd>
  interrupt(sessionID: string): Promise<void>
  /** Runs each command through the session. A pass on the present code is reused, unless it is run `again`. */
  check(sessionID: string, commands: readonly string[], again: boolean): Promise<Map<string, CheckResult>>
}

export interface Reopened {
  /** Its id is either its own in the session's plan, or free there. */
  task: Task
  checkIsAgents: boolean
  failure: Run
}

export type TurnEnd =
  | { kind: "stopped"; lastWords?: string }
  | { kind: "loop"; text: string }
  /** By a person, or by a cap of the session's own. */
  | { kind: "interrupted"; reason: string }
  | Pause

export type CheckResult =
  | { kind: "ran"; run: Run }
  /** A rule, a guard or a person does not let it run. `reason` completes "The check …". */
  | { kind: "forbidden"; reason: string }
  /** Logbook observes, and the agent that was to run it was cut short. */
  | { kind: "paused"; pause: Pause }
