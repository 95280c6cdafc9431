// Doubts about the work that was observed for a task.
import { dirname, resolve } from "node:path"
import { projectOf } from "../../common/project.ts"
import type { TaskProof } from "../task-proof.ts"
import type { Doubt } from "./doubt.ts"

export interface TaskWork {
  /** From the top of the worktree. */
  files: Iterable<string>
  lastCommand?: { command: string; exit: number | null }
  /** The ids of the tasks that it depends on, and that were still open when it was finished. */
  finishedBefore: string[]
}

export function doubtsOfWork(work: TaskWork, proof: TaskProof | undefined, worktree: string): Doubt[] {
  const { files, lastCommand: last, finishedBefore: dependencies } = work
  // A check's run is a later word than any command.
  const failed = last && last.exit !== 0 && !proof?.run
  return [
    ...(failed ? [{ kind: "last_command_failed" as const, command: last.command, exit: last.exit }] : []),
    ...(proof?.check ? otherWorktrees(files, worktree) : []).map(
      (other): Doubt => ({ kind: "other_worktree", worktree: other }),
    ),
    ...(dependencies.length > 0 ? [{ kind: "finished_early" as const, dependencies }] : []),
  ]
}

function otherWorktrees(files: Iterable<string>, worktree: string): string[] {
  const folders = new Set([...files].map((path) => dirname(resolve(worktree, path))))
  const root = folders.size > 0 && projectOf(worktree).root
  const holders = [...folders].map(projectOf).filter((holder) => holder.git && holder.root === root)
  return [...new Set(holders.map((holder) => holder.worktree))].filter((other) => other !== worktree)
}
