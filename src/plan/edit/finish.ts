// Finishing tasks as the agent. A task with a check waits for that check, and so does every task above it.
import { readyTasks } from "../model/progress.ts"
import { byID, isOpen, type Task } from "../model/task.ts"
import { ancestors } from "../model/tree.ts"
import type { EditResult } from "./apply.ts"

export interface Finishing {
  tasks: Task[]
  /** The tasks that are to be finished once the checks have passed, as they stand in `tasks`. */
  waiting: Task[]
}

/** Finishes what needs no check: the tasks in `done`, and those that the edit has marked done in any other way. */
export function finishUnchecked(before: readonly Task[], { tasks, replaced, done }: EditResult): Finishing {
  const earlier = byID(before)
  for (const id of replaced) earlier.delete(id)
  const wanted = new Set(done)
  const asBefore = tasks.map((task): Task => {
    const old = earlier.get(task.id)
    if (task.group) return task
    if (task.status !== "done" || old?.status === "done") {
      return wanted.has(task.id) && task.status === "cancelled" ? { ...task, status: "pending" } : task
    }
    wanted.add(task.id)
    return { ...task, status: old && isOpen(old) ? old.status : "pending" }
  })
  const unchecked = asBefore.filter(({ id, check }) => wanted.has(id) && !check)
  const after = finish(asBefore, new Set(unchecked.map(({ id }) => id)))
  // `done` also runs the check of a task that is done already.
  return {
    tasks: after,
    waiting: after.filter((task) => wanted.has(task.id) && !task.group && (task.check || isOpen(task))),
  }
}

/** Marks these tasks done, but for any that has an open task with a check below it. */
export function finish(tasks: readonly Task[], ids: ReadonlySet<string>): Task[] {
  const unproven = tasks.filter((task) => task.check && isOpen(task) && !ids.has(task.id))
  const held = ancestors(tasks, unproven)
  return tasks.map((task) => (ids.has(task.id) && !held.has(task.id) ? { ...task, status: "done" } : task))
}

/** Unless a leaf task is in progress, starts the next ready task for which `mayStart` holds. Leaves come first. */
export function startNext(tasks: readonly Task[], mayStart: (task: Task) => boolean): readonly Task[] {
  const parents = new Set(tasks.map(({ parent_id }) => parent_id))
  const isLeaf = ({ id }: Task) => !parents.has(id)
  if (tasks.some((task) => task.status === "in_progress" && isLeaf(task))) return tasks
  const ready = readyTasks(tasks).filter(mayStart)
  const next = ready.find(isLeaf) ?? ready[0]
  return tasks.map((task) => (task === next ? { ...task, status: "in_progress" } : task))
}
