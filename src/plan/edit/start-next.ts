import { readyTasks } from "../model/progress.ts"
import { isOpen, type Task } from "../model/task.ts"

/** Starts the next ready task for which `mayStart` holds, unless one with no open subtask is in progress. */
export function startNext(tasks: readonly Task[], mayStart: (task: Task) => boolean): readonly Task[] {
  const parents = new Set(tasks.filter(isOpen).map(({ parent_id }) => parent_id))
  if (tasks.some(({ id, status }) => status === "in_progress" && !parents.has(id))) return tasks
  const next = readyTasks(tasks).find(mayStart)
  return tasks.map((task) => (task === next ? { ...task, status: "in_progress" } : task))
}
