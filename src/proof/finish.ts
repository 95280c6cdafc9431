// Finishing tasks as the agent. A task with a check waits for that check, and so does every task above it. The last
// task of a group waits for the group's check.
import type { EditResult } from "../plan/edit/apply.ts"
import { byID, isOpen, type Task } from "../plan/model/task.ts"
import { ancestors, settleGroups, withDescendants } from "../plan/model/tree.ts"
import { commandsToRun } from "./check.ts"

export interface Finishing {
  tasks: Task[]
  /** The tasks that are to be finished once the checks have passed, as they stand in `tasks`. */
  waiting: Task[]
}

/** A group with a check, and the task that would finish it. */
export interface Closing {
  group: Task
  last: Task
}

export function isChecked(task: Task): boolean {
  return commandsToRun(task).length > 0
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
  const unchecked = new Set(asBefore.filter((task) => wanted.has(task.id) && !isChecked(task)).map(({ id }) => id))
  for (const { last } of closingGroups(asBefore, wanted)) unchecked.delete(last.id)
  const after = finish(asBefore, unchecked)
  // `done` also runs the check of a task that is done already.
  return {
    tasks: after,
    waiting: after.filter((task) => wanted.has(task.id) && !task.group && (isChecked(task) || isOpen(task))),
  }
}

/** Marks these tasks done, but for any that has an open task with a check below it. */
export function finish(tasks: readonly Task[], ids: ReadonlySet<string>): Task[] {
  const unproven = tasks.filter((task) => !task.group && isOpen(task) && !ids.has(task.id) && isChecked(task))
  const held = ancestors(tasks, unproven)
  return tasks.map((task) => (ids.has(task.id) && !held.has(task.id) ? { ...task, status: "done" } : task))
}

/** The groups with a check that would be done if these tasks were. */
export function closingGroups(tasks: readonly Task[], ids: ReadonlySet<string>): Closing[] {
  if (!tasks.some((task) => task.group && task.check)) return []
  const closed = settleGroups(finish(tasks, ids)).filter((task) => task.group && !isOpen(task) && isChecked(task))
  return closed.flatMap((group) => {
    const last = lastBelow(tasks, group, (task) => ids.has(task.id) && isOpen(task))
    return last ? { group, last } : []
  })
}

/** A group's status follows its tasks, so it is reopened through the last of them. */
export function reopen(tasks: readonly Task[], failing: readonly Task[]): Task[] {
  const isDone = ({ status }: Task) => status === "done"
  const ids = new Set(failing.map((task) => (task.group ? lastBelow(tasks, task, isDone) : task)?.id))
  return tasks.map((task) => (ids.has(task.id) && isDone(task) ? { ...task, status: "in_progress" } : task))
}

function lastBelow(tasks: readonly Task[], group: Task, fits: (task: Task) => boolean): Task | undefined {
  const below = withDescendants(tasks, [group.id])
  return tasks.findLast((task) => below.has(task.id) && !task.group && fits(task))
}
