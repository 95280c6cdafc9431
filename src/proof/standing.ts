// A done task's standing. Every view has it from here.
import type { Standing, Task } from "../plan/model/task.ts"
import { commandsToRun } from "./check.ts"
import type { PresentCode } from "./code.ts"
import { flawOf } from "./command/flaw.ts"
import { hasPassed, type Run } from "./runs/run.ts"

const WORST_FIRST: readonly Standing[] = ["failing", "claimed", "passed_earlier", "proven"]

export interface TaskRuns {
  /** The project's runs of a command in the task's folder, oldest first. */
  of(command: string): readonly Run[]
  /** Whether the run was made for the task, or after it was finished. */
  speaksFor(run: Run): boolean
}

export interface Grounds {
  standing: Standing
  /** The run that decides it, if one does. */
  run?: Run
}

/** Null for a task that is not done. Of a check's several commands, the one that stands worst decides. */
export function standing(task: Task, runs: TaskRuns, code: PresentCode): Grounds | null {
  if (task.status !== "done") return null
  const all = commandsToRun(task).map((command) => standingOfCommand(runs.of(command), runs, code))
  if (!task.check || flawOf(task.check) || all.length === 0) all.push({ standing: "claimed" })
  return all.reduce((a, b) => (WORST_FIRST.indexOf(b.standing) < WORST_FIRST.indexOf(a.standing) ? b : a))
}

function standingOfCommand(runs: readonly Run[], { speaksFor }: TaskRuns, code: PresentCode): Grounds {
  const present = runs.findLast(code.wasRunOn)
  if (present) return { standing: hasPassed(present) ? "proven" : "failing", run: present }
  const here = runs.findLast(({ worktree }) => worktree === code.worktree)
  if (here && !hasPassed(here)) return { standing: "failing", run: here }
  const pass = runs.findLast((run) => hasPassed(run) && speaksFor(run))
  return pass ? { standing: "passed_earlier", run: pass } : { standing: "claimed" }
}
