import { groupBy } from "../../common/group-by.ts"
import { clip } from "../../common/words.ts"
import { repairDependencies } from "./dependencies.ts"
import { groupStatus, withoutGroups } from "./groups.ts"
import { Repairs } from "./repairs.ts"
import { byID, shownID, type Task } from "./task.ts"

export interface Branch {
  task: Task
  depth: number
}

export function childrenByParent(tasks: readonly Task[]): Map<string | null, Task[]> {
  return groupBy(tasks, ({ parent_id }) => parent_id)
}

/** The tasks in reading order: each one followed by its subtree. */
export function outline(tasks: readonly Task[]): Branch[] {
  const children = childrenByParent(tasks)
  const below = (id: string | null, depth: number) => (children.get(id) ?? []).map((task) => ({ task, depth }))
  const branches: Branch[] = []
  const stack = below(null, 0).reverse()
  for (let branch = stack.pop(); branch; branch = stack.pop()) {
    branches.push(branch)
    for (const child of below(branch.task.id, branch.depth + 1).reverse()) stack.push(child)
  }
  return branches
}

/** These ids and those of all tasks below them. */
export function withDescendants(tasks: readonly Task[], ids: Iterable<string>): Set<string> {
  const found = new Set(ids)
  for (const { task } of outline(tasks)) if (task.parent_id !== null && found.has(task.parent_id)) found.add(task.id)
  return found
}

/** The ids of all tasks above these. */
export function ancestors(tasks: readonly Task[], of: readonly Task[]): Set<string> {
  const known = byID(tasks)
  const found = new Set<string>()
  for (const task of of) {
    for (let id = task.parent_id; id !== null && !found.has(id); id = known.get(id)?.parent_id ?? null) found.add(id)
  }
  return found
}

/** Makes tasks with distinct ids a tree without loose or circular dependencies. `before` is the plan before an edit. */
export function repairTree(tasks: readonly Task[], repairs = new Repairs(), before?: readonly Task[]): Task[] {
  return settleGroups(repairDependencies(repairParents(tasks, repairs), repairs, before), repairs, before)
}

/** Gives each group the status that follows from its tasks. */
export function settleGroups(tasks: readonly Task[], repairs = new Repairs(), before: readonly Task[] = []): Task[] {
  if (!tasks.some(({ group }) => group)) return [...tasks]
  const children = childrenByParent(tasks)
  const below = (id: string): Task[] => (children.get(id) ?? []).flatMap((child) => [child, ...below(child.id)])
  const earlier = byID(before)
  return tasks.map((task) => {
    const status = task.group ? groupStatus(withoutGroups(below(task.id))) : task.status
    if (status === task.status) return task
    const wasSet = (earlier.get(task.id) ?? task).status !== task.status
    if (wasSet) repairs.add(`${shownID(task.id)} is a group, whose status follows its tasks`)
    return { ...task, status }
  })
}

function repairParents(tasks: readonly Task[], repairs: Repairs): Task[] {
  const known = byID(tasks)
  const circular = new Set<Task>()
  const reachedFrom = new Map<Task, Task>()
  const parentOf = (task: Task) => (task.parent_id === null ? undefined : known.get(task.parent_id))
  for (const start of tasks) {
    let task: Task | undefined = start
    for (; task && !reachedFrom.has(task); task = parentOf(task)) reachedFrom.set(task, start)
    for (; task && reachedFrom.get(task) === start && !circular.has(task); task = parentOf(task)) circular.add(task)
  }
  return tasks.map((task) => {
    if (task.parent_id === null || (parentOf(task) && !circular.has(task))) return task
    const reason = circular.has(task) ? "its parents form a cycle" : `no parent ${clip(task.parent_id, 40)}`
    repairs.add(`${shownID(task.id)} is at the top level (${reason})`)
    return { ...task, parent_id: null }
  })
}
