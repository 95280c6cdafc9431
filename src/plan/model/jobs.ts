// Cuts a plan into jobs, the pieces that one agent takes at a time, and says which of them may be worked on side by side.
import { withoutGroups } from "./groups.ts"
import { byID, type Task } from "./task.ts"
import { ancestors, outline } from "./tree.ts"

export type JobSize = "section" | "task"

export interface Job {
  /** The heading or the task that it is named after. */
  head: Task
  /** In reading order, finished ones too. None is a group. */
  tasks: Task[]
  /** The tasks from the top of the plan down to `head`. */
  path: Task[]
}

/** In reading order. */
export function jobsOf(plan: readonly Task[], size: JobSize = "section"): Job[] {
  const paths = new Map<string | null, Task[]>()
  const jobs: Job[] = []
  const wrappers = mereWrappers(plan)
  for (const { task } of outline(plan)) {
    const path = [...(paths.get(task.parent_id) ?? []), task]
    paths.set(task.id, path)
    if (task.group) continue
    const topmost = path.findIndex(({ group }) => !group)
    const heading = size === "section" ? path[topmost - 1] : undefined
    const head = heading && !wrappers.has(heading.id) ? heading : (path[topmost] ?? task)
    const last = jobs.at(-1)
    if (last?.head === head) last.tasks.push(task)
    else jobs.push({ head, tasks: [task], path: path.slice(0, path.indexOf(head) + 1) })
  }
  return jobs
}

/** Two jobs may overlap where they part at neighbours that are marked `[P]`, with no unmarked one between. */
export function overlapTest(plan: readonly Task[]): (one: Job, other: Job) => boolean {
  /** For each marked task, the first of its row of marked neighbours. */
  const rows = new Map<Task, Task>()
  const previous = new Map<string | null, Task>()
  for (const { task } of outline(plan)) {
    const neighbour = previous.get(task.parent_id)
    if (task.parallel) rows.set(task, (neighbour && rows.get(neighbour)) ?? task)
    previous.set(task.parent_id, task)
  }
  return (one, other) => {
    const depth = one.path.findIndex((task, index) => task !== other.path[index])
    const [ours, theirs] = [one.path[depth], other.path[depth]].map((task) => task && rows.get(task))
    return ours !== undefined && ours === theirs
  }
}

/** Kiro puts one heading above all of a plan, and divides that by tasks with subtasks. Those are its sections. */
function mereWrappers(plan: readonly Task[]): Set<string> {
  const known = byID(plan)
  const work = withoutGroups(outline(plan).map(({ task }) => task))
  if (work.every(({ parent_id }) => known.get(parent_id ?? "")?.group)) return new Set()
  const [aboveFirst, aboveLast] = [ancestors(plan, work.slice(0, 1)), ancestors(plan, work.slice(-1))]
  return new Set([...aboveFirst].filter((id) => aboveLast.has(id) && known.get(id)?.group))
}
