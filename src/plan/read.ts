// Looks at a plan without changing anything.
import { LineReader } from "../common/lines.ts"
import { type Change, readChange, replay } from "./history.ts"
import { planFiles, readPlanFile } from "./plan-file.ts"
import type { Task } from "./task.ts"

export function readPlan(sessionID: string, env?: NodeJS.ProcessEnv): { tasks: Task[]; warning?: string } {
  const { tasks, warning } = readPlanFile(planFiles(sessionID, env).plan, () => replay(readHistory(sessionID, env)))
  return { tasks: tasks ?? replay(readHistory(sessionID, env)), warning }
}

/** `unreadable` is told the number of each line that holds no change. */
export function readHistory(sessionID: string, env?: NodeJS.ProcessEnv, unreadable?: (line: number) => void): Change[] {
  const changes: Change[] = []
  const reader = new LineReader(planFiles(sessionID, env).history, {
    reset: () => changes.splice(0),
    line(value, number) {
      const change = readChange(value)
      if (change) changes.push(change)
      else unreadable?.(number)
    },
  })
  reader.read()
  if (reader.torn) unreadable?.(reader.torn)
  return changes
}
