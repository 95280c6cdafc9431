import { readyTasks } from "../model/progress.ts"
import type { Task } from "../model/task.ts"

/** Unless a leaf task is in progress, starts the next ready task for which `mayStart` holds. Leaves come first. */
export function startNext(tasks: readonly Task[], mayStart: (task: Task) => boolean): readonly Task[] {
  const parents = new Set(tasks.map(({ parent_id }) => parent_id))
  const isLeaf = ({ id }: Task) => !parents.has(id)
  if (tasks.some((task) => task.status === "in_progress" && isLeaf(task))) return tasks
  const ready = readyTasks(tasks).filter(mayStart)
  const next = ready.find(isLeaf) ?? ready[0]
  return tasks.map((task) => (task === next ? { ...task, status: "in_progress" } : task))
}
