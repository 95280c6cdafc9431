// What one call has found out about each command of its checks.
import type { Task } from "../plan/model/task.ts"
import { commandsToRun } from "./check.ts"
import { hasPassed, type Run } from "./runs/run.ts"

export type Judgement =
  /** `whole` says that the run's `output` is all that it printed. */
  | { kind: "ran"; run: Run; whole: boolean }
  /** This agent may run nothing. */
  | { kind: "forbidden" }
  /** Logbook observes, and the command has not been run on the present code. */
  | { kind: "unseen" }
  /** Another plugin stopped or rewrote the agent's own run. */
  | { kind: "stopped"; reason: string }

/** A command's judgement, with the tasks that it was for. */
export interface Ruling {
  command: string
  tasks: readonly Task[]
  judgement: Judgement
}

export function isPass(judgement: Judgement): boolean {
  return judgement.kind === "ran" && hasPassed(judgement.run)
}

export function isFailure(judgement: Judgement): boolean {
  return judgement.kind === "ran" && !hasPassed(judgement.run)
}

export function passes(task: Task, rulings: readonly Ruling[]): boolean {
  return commandsToRun(task).every((command) =>
    rulings.some((each) => each.command === command && isPass(each.judgement)),
  )
}

export function fails(task: Task, rulings: readonly Ruling[]): boolean {
  return rulings.some(({ command, judgement }) => isFailure(judgement) && commandsToRun(task).includes(command))
}

/** Each command of these tasks' checks once, with the tasks that have it. */
export function byCommand(
  tasks: readonly Task[],
  commandsOf: (task: Task) => string[] = commandsToRun,
): Map<string, Task[]> {
  const commands = new Map<string, Task[]>()
  for (const task of tasks) {
    for (const command of new Set(commandsOf(task))) commands.set(command, [...(commands.get(command) ?? []), task])
  }
  return commands
}
