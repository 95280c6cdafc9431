// Looks at a plan without changing anything.
import type { Change } from "../history/history.ts"
import type { Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { HistoryFile } from "./history-file.ts"
import { planFiles, readPlanFile } from "./plan-file.ts"

export function readPlan(sessionID: string, env?: NodeJS.ProcessEnv): { tasks: Task[]; warning?: string } {
  const files = planFiles(sessionID, env)
  const history = new HistoryFile(files.history)
  const recorded = () => history.read()
  const { tasks, warning } = readPlanFile(files.plan, recorded)
  return { tasks: tasks ?? repairTree(recorded().tasks()), warning }
}

/** `unreadable` is told the number of each line that holds no change. */
export function readHistory(sessionID: string, env?: NodeJS.ProcessEnv, unreadable?: (line: number) => void): Change[] {
  const history = new HistoryFile(planFiles(sessionID, env).history).read()
  for (const line of history.unreadable()) unreadable?.(line)
  return [...history.changes]
}
