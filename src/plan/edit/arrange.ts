// Moves one task, with its subtree, as the keys of an outline editor do.
import type { Task } from "../model/task.ts"

export type MoveDirection = "up" | "down" | "in" | "out"

/** Undefined where it cannot go that way. */
export function moveTask(tasks: readonly Task[], id: string, direction: MoveDirection): Task[] | undefined {
  const task = tasks.find((each) => each.id === id)
  if (!task) return undefined
  const siblings = tasks.filter(({ parent_id }) => parent_id === task.parent_id)
  const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(task) + step])
  const parent = tasks.find((each) => each.id === task.parent_id)
  const others = tasks.filter((each) => each !== task)
  const put = (index: number, parent_id: string | null) => others.toSpliced(index, 0, { ...task, parent_id })

  if (direction === "up") return previous && put(others.indexOf(previous), task.parent_id)
  if (direction === "down") return next && put(others.indexOf(next) + 1, task.parent_id)
  if (direction === "out") return parent && put(others.indexOf(parent) + 1, parent.parent_id)
  return (
    previous && put(others.findLastIndex((each) => [each.id, each.parent_id].includes(previous.id)) + 1, previous.id)
  )
}
