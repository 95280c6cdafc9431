// What a task's check comes to: the commands that must each pass.
import type { Task } from "../plan/model/task.ts"
import { type Flaw, flawOf } from "./command/flaw.ts"
import { commandsOf } from "./command/lines.ts"

/** One that cannot fail would prove nothing, so it is not run. */
export function commandsToRun({ check }: Pick<Task, "check">): string[] {
  return check ? commandsOf(check).filter((command) => !flawOf(command)) : []
}

export interface FlawedCheck {
  id: string
  check: string
  flaw: Flaw
}

/** The checks that cannot fail. With `before`, only those that the tasks did not have there. */
export function flawedChecks(tasks: readonly Task[], before: readonly Task[] = []): FlawedCheck[] {
  const earlier = new Map(before.map(({ id, check }) => [id, check]))
  return tasks.flatMap(({ id, check }) => {
    const flaw = check && check !== earlier.get(id) && flawOf(check)
    return check && flaw ? { id, check, flaw } : []
  })
}
