import { readyTasks } from "../model/progress.ts"
import { isOpen, type Task } from "../model/task.ts"
import { settleGroups } from "../model/tree.ts"

/** The next ready one of the `free` tasks, unless one with no open subtask is in progress. */
export function taskToStart(free: readonly Task[]): Task | undefined {
  const parents = new Set(free.filter(isOpen).map(({ parent_id }) => parent_id))
  return free.some(({ id, status }) => status === "in_progress" && !parents.has(id)) ? undefined : readyTasks(free)[0]
}

export function withStatus(tasks: readonly Task[], id: string, status: Task["status"]): Task[] {
  return settleGroups(tasks.map((task) => (task.id === id ? { ...task, status } : task)))
}

export function withNextStarted(tasks: readonly Task[]): Task[] {
  const next = taskToStart(tasks)
  return next ? withStatus(tasks, next.id, "in_progress") : settleGroups(tasks)
}
