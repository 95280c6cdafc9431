import type { Repairs } from "./repairs.ts"
import { byID, patched, shownID, splitIDs, type Task } from "./task.ts"

/** A task's start or its end. */
interface Moment {
  task: Task
  /** What must come first: the moments that nesting asks for, and then the ends of the task's dependencies. */
  after: Moment[]
  /** How many of `after` come from nesting. Those cannot be dropped. */
  fixed: number
  /** How many of `after` the search has dealt with. */
  searched: number
  /** Its place in the search's path, while it is on it. */
  depth?: number
}

type Moments = Map<string, { start: Moment; end: Moment }>

/**
 * `tasks` must be a tree. For an edit, `before` is the plan that it changes: then a new link is dropped rather than an
 * old one, and cycles through subtasks count too. A stored plan keeps those, so that it opens as it was saved.
 */
export function repairDependencies(tasks: readonly Task[], repairs: Repairs, before?: readonly Task[]): Task[] {
  if (!tasks.some(({ depends_on }) => depends_on) || (before && hasSameLinks(tasks, before))) return [...tasks]
  const report = (id: string, other: string, fault: string) =>
    repairs.add(`${shownID(id)} no longer depends on ${shownID(other)} (${fault})`)

  const known = byID(tasks)
  const linked = tasks.map((task) => {
    const sent = task.depends_on ?? []
    if (sent.every((other) => known.has(other)) && new Set(sent).size === sent.length) return task
    const wanted = [...new Set(sent.flatMap((other) => (known.has(other) ? other : splitIDs(other))))]
    for (const other of wanted) if (!known.has(other)) report(task.id, other, "unknown")
    return patched(task, { id: task.id, depends_on: wanted.filter((other) => known.has(other)) })
  })

  const earlier = byID(before ?? [])
  const dropped = new Map<Task, Set<string>>()
  const isNew = (task: Task, other: string) => !earlier.get(task.id)?.depends_on?.includes(other)
  breakCycles(momentsOf(linked, before !== undefined), isNew, (task, other) => {
    dropped.set(task, (dropped.get(task) ?? new Set<string>()).add(other))
    report(task.id, other, "circular")
  })
  if (dropped.size === 0) return linked
  const mended = linked.map((task) => {
    const gone = dropped.get(task)
    return gone ? patched(task, { id: task.id, depends_on: task.depends_on?.filter((id) => !gone.has(id)) }) : task
  })
  // Without a subtask's link to it, a parent waits for its subtasks again. That may close another cycle.
  return before ? repairDependencies(mended, repairs, before) : mended
}

/** Most edits change no link, and a plan may have hundreds of thousands. */
function hasSameLinks(tasks: readonly Task[], before: readonly Task[]): boolean {
  const isSame = ({ id, parent_id, depends_on }: Task, old?: Task) =>
    id === old?.id && parent_id === old.parent_id && depends_on === old.depends_on
  return tasks.length === before.length && tasks.every((task, index) => isSame(task, before[index]))
}

/** Orders the tasks' starts and ends as `progress` does: a subtask starts after its parent, and ends before it. */
function momentsOf(tasks: readonly Task[], withNesting: boolean): Moment[] {
  const moments: Moments = new Map()
  for (const task of tasks) {
    const start = { task, after: [], fixed: 0, searched: 0 }
    moments.set(task.id, { start, end: { task, after: [start], fixed: 1, searched: 0 } })
  }
  const parentOf = ({ parent_id }: Task) => (withNesting && parent_id !== null ? moments.get(parent_id) : undefined)
  const isBelow = (task: Task, top: string): boolean => {
    let above = parentOf(task)?.start.task
    while (above && above.id !== top) above = parentOf(above)?.start.task
    return above !== undefined
  }
  // A task that one of its own subtasks depends on is done first.
  const doneFirst = new Set(
    tasks.flatMap((task) => (parentOf(task) && task.depends_on?.filter((other) => isBelow(task, other))) || []),
  )
  for (const { start, end } of moments.values()) {
    const parent = parentOf(start.task)
    if (parent) start.fixed = start.after.push(parent.start)
    let above = parent?.end
    while (above && doneFirst.has(above.task.id)) above = parentOf(above.task)?.end
    if (above) above.fixed = above.after.push(end)
  }
  for (const { start, end } of moments.values()) {
    for (const id of start.task.depends_on ?? []) {
      const other = moments.get(id)?.end
      // A dependency on one of its own subtasks holds back only its end.
      if (other) (isBelow(other.task, start.task.id) ? end : start).after.push(other)
    }
  }
  return [...moments.values()].flatMap(({ start, end }) => [start, end])
}

/** A depth-first search with a path of its own, since a chain may be longer than the call stack allows. */
function breakCycles(
  moments: readonly Moment[],
  isNew: (task: Task, other: string) => boolean,
  drop: (task: Task, other: string) => void,
): void {
  const path: Moment[] = []
  const awaitedBy = ({ after, searched }: Moment) => after[searched]
  const enter = (moment: Moment): void => {
    moment.depth = path.push(moment) - 1
  }
  const backTo = (length: number): void => {
    for (const moment of path.splice(length)) moment.depth = undefined
  }

  /** Of the cycle that the path forms from `depth` on, the latest new dependency, or else the latest. */
  function weakestLink(depth: number): Moment | undefined {
    let old: Moment | undefined
    for (let index = path.length - 1; index >= depth; index--) {
      const moment = path[index] as Moment
      if (moment.searched < moment.fixed) continue
      if (isNew(moment.task, awaitedBy(moment)?.task.id ?? "")) return moment
      old ??= moment
    }
    return old
  }

  function search(first: Moment): void {
    if (awaitedBy(first)) enter(first)
    for (let moment = path.at(-1); moment; moment = path.at(-1)) {
      const next = awaitedBy(moment)
      if (!next) backTo(path.length - 1)
      else if (next.depth !== undefined) {
        const link = weakestLink(next.depth) ?? moment
        drop(link.task, awaitedBy(link)?.task.id ?? "")
        link.searched++
        backTo((link.depth ?? 0) + 1)
      } else if (awaitedBy(next)) enter(next)
      else moment.searched++
    }
  }

  // A search that starts where a link points comes back through that link. So the last task's link is the one to go.
  for (const { after, fixed } of moments.toReversed()) after.slice(fixed).forEach(search)
  moments.forEach(search)
}
