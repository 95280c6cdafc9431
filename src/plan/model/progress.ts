import { withoutGroups } from "./groups.ts"
import { byID, isOpen, type Status, type Task } from "./task.ts"
import { ancestors, outline, withDescendants } from "./tree.ts"

interface Tally {
  done: number
  total: number
  /** Neither done nor cancelled. */
  open: number
  blocked: number
}

export interface Progress extends Tally {
  /** The first task in progress that has none in progress below it. */
  active?: Task
  /** The first ready task that is not just a heading for other open tasks. */
  next?: Task
  /** Some open task can be worked on now. */
  workable: boolean
}

/** For each pending task that waits, the ids of the unfinished tasks that it depends on. */
export function waiting(tasks: readonly Task[]): Map<string, string[]> {
  const open = byID(tasks.filter(isOpen))
  const waits = new Map<string, string[]>()
  for (const { id, status, depends_on = [] } of tasks) {
    const unfinished = depends_on.filter((other) => open.has(other))
    if (status === "pending" && unfinished.length) waits.set(id, unfinished)
  }
  return waits
}

/** `headings` have open work below them, which comes first. `held` cannot start, or lie below a task that cannot. */
function obstacles(tasks: readonly Task[]): Record<"headings" | "held", Set<string>> {
  const known = byID(tasks)
  const open = byID(tasks.filter(isOpen))
  const headings = ancestors(tasks, [...open.values()])
  const stopped = tasks.filter(({ status }) => status === "blocked" || status === "cancelled").map(({ id }) => id)
  const isBelow = (id: string, top: string): boolean => {
    let parent = known.get(id)?.parent_id
    while (parent && parent !== top) parent = known.get(parent)?.parent_id
    return parent === top
  }
  // Models often let a task depend on its own subtasks, or those on it. Neither must stall the plan.
  for (const { id, parent_id, status, depends_on } of tasks) {
    if (status !== "pending" || !depends_on) continue
    if (depends_on.some((other) => open.has(other) && !isBelow(other, id))) stopped.push(id)
    for (let above = parent_id; above; above = known.get(above)?.parent_id ?? null) {
      if (open.has(above) && depends_on.includes(above)) headings.delete(above)
    }
  }
  return { headings, held: withDescendants(tasks, stopped) }
}

function isReady({ headings, held }: ReturnType<typeof obstacles>): (task: Task) => boolean {
  return ({ id, status, group }) => status === "pending" && !group && !held.has(id) && !headings.has(id)
}

/** The tasks that could start now, in reading order. A task whose subtasks are all finished comes first, to close it. */
export function readyTasks(tasks: readonly Task[], found = obstacles(tasks)): Task[] {
  const ready = outline(tasks)
    .map(({ task }) => task)
    .filter(isReady(found))
  const above = (holds: (task: Task) => boolean) => new Set(tasks.filter(holds).map(({ parent_id }) => parent_id))
  const [begun, unfinished] = [above(({ status }) => status === "done"), above(isOpen)]
  const closes = ({ id }: Task) => begun.has(id) && !unfinished.has(id)
  return [...ready.filter(closes), ...ready.filter((task) => !closes(task))]
}

export function tally(tasks: readonly Task[]): Tally {
  const work = withoutGroups(tasks)
  const having = (wanted: Status) => work.filter(({ status }) => status === wanted).length
  return { done: having("done"), total: work.length, open: work.filter(isOpen).length, blocked: having("blocked") }
}

export function progress(tasks: readonly Task[]): Progress {
  const ordered = withoutGroups(outline(tasks).map(({ task }) => task))
  const started = ordered.filter(({ status }) => status === "in_progress")
  const aboveStarted = ancestors(tasks, started)
  const { headings, held } = obstacles(tasks)
  const [next] = readyTasks(tasks, { headings, held })
  return {
    ...tally(ordered),
    active: started.find(({ id }) => !aboveStarted.has(id)),
    next,
    workable: next !== undefined || started.some(({ id }) => !headings.has(id)),
  }
}
