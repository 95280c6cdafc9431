// What a run's log holds. Each event is written before anything is done that rests on it, so a kill loses no step.
import type { Budget, Spent } from "../ledger/budget.ts"
import type { Run } from "../proof/runs/run.ts"
import type { Addressed } from "./address.ts"

/** Why a job goes back to its agent. Each costs it an attempt. */
export type Setback =
  | { kind: "stopped_early"; tasks: string[] }
  | { kind: "loop"; text: string }
  | { kind: "conflict"; files: string[] }
  | { kind: "failed"; failures: Failure[]; setAside: string[] }
  | { kind: "files_changed"; files: string[] }
  /** It wrote files that git ignores. The checks would see them, and the commit would not have them. */
  | { kind: "ignored"; files: string[] }
  /** Its session, its worktree or the branch with its work was deleted. */
  | { kind: "lost" }

export interface Failure {
  run: Pick<Run, "command" | "exit" | "timedOut" | "counts" | "output" | "outputFile">
  /** The ids of the tasks whose check it is. None for `--check` and the set-up. */
  tasks: string[]
}

/** Why an agent has stopped through no fault of its own. */
export type Pause =
  /** By the budget, the run's end or OpenCode's. */
  | { kind: "halted" }
  /** Waiting may cure it. `waitMs` is how long the provider asked for. */
  | { kind: "provider_busy"; text: string; waitMs?: number }
  | { kind: "provider_refused"; text: string }

/** A check that an agent gave a task, which the plan's file does not hold. Without `check`, it took that away again. */
export interface AgentsCheck extends Addressed {
  summary: string
  check?: string
}

export type Pass = Pick<Run, "command" | "counts">

export interface Started {
  type: "started"
  title: string
  tasks: Addressed[]
  worker: number
  sessionID: string
  /** The branch that holds its work until that is merged. */
  keptOn: string
}

export interface Gated {
  type: "gated"
  commit: string
  parent: string
  passes: Pass[]
  agentsChecks: AgentsCheck[]
  /** Why some of its tasks stay open, if any do. */
  blocked?: string
}

export interface Closed {
  type: "closed"
  state: "merged" | "blocked" | "failed"
  commit?: string
  reason?: string
}

/** A job's last event says what comes next for it. */
export type JobEvent =
  | Started
  | { type: "prompted"; promptID: string; text: string }
  | { type: "paused"; pause: Pause }
  /** No task is left to work on. `report` is the agent's last words, and `hasWork` whether it changed a file. */
  | { type: "finished"; report?: string; hasWork?: boolean }
  /** `joined` are the earlier tasks that have come into its plan. */
  | { type: "set_back"; setback: Setback; joined?: Addressed[] }
  | Gated
  | Closed

export type RunEvent =
  /** A command has taken the run up. `open` are the keys of the jobs that have open tasks. */
  | { type: "began"; budget?: Budget; open: string[] }
  | ({ job: string } & JobEvent)
  | { type: "spent"; sessionID: string; spent: Spent }
  /** The checks before any work, which run through a session of their own. */
  | { type: "baseline_started"; sessionID: string }
  | { type: "baseline_ended"; commit: string; passes: Pass[] }
  /** The command has done all that it could. A kill or a stop writes none. */
  | { type: "ended" }

export type LoggedEvent = RunEvent & { at: number }
