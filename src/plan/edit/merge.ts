// Carries changes over to a plan other than the one that they were made on.
import { applyDiff, type Diff, diff } from "../history/diff.ts"
import { groupIDSource } from "../model/groups.ts"
import { summaryKey } from "../model/same-work.ts"
import { byID, bySummary, idSource, isOpen, patched, type Task } from "../model/task.ts"
import { ancestors, outline, repairTree } from "../model/tree.ts"

/** `mine` was written while looking at `base`. What has changed since, from `base` to `theirs`, wins. */
export function merge(
  base: readonly Task[],
  mine: readonly Task[],
  theirs: readonly Task[],
  used: Iterable<string> = [],
): readonly Task[] {
  const since = base === theirs ? undefined : diff(base, theirs)
  if (!since) return mine
  const tasks = byID(mine)
  const edited = new Set(since.set?.map(({ id }) => id))
  for (const task of theirs) if (edited.has(task.id) && !tasks.has(task.id)) tasks.set(task.id, task)
  rebase(tasks, since, used)
  return [...tasks.values()]
}

/** Applies a diff in place. A task that holds the id of a different, added one gets a fresh id: neither is lost. */
export function rebase(tasks: Map<string, Task>, change: Diff, used: Iterable<string> = []): void {
  const { add = [], remove = [] } = change
  for (const id of remove) tasks.delete(id)
  const clashing = add.filter(({ id, summary }) => tasks.has(id) && tasks.get(id)?.summary !== summary)
  if (clashing.length > 0) {
    const fresh = idSource([...tasks.keys(), ...add.map(({ id }) => id)], used)
    const aside = renamed([...tasks.values()], new Map(clashing.map(({ id }) => [id, fresh()])))
    tasks.clear()
    for (const task of aside) tasks.set(task.id, task)
  }
  applyDiff(tasks, change)
}

/** Tasks from elsewhere. Plain JSON, as the panel sends it. */
export interface Import {
  tasks: readonly Task[]
  /** The ids that an author chose. Each is kept if it is free. */
  ownIDs?: readonly string[]
}

/**
 * Tasks from elsewhere, as an update of `plan`. One that the plan has already takes its id, and the rest are new.
 * An old copy of a list takes nothing back: no task is moved, renamed, reopened or made pending again.
 * `ids` leads from each task's id to the one that it has in the plan.
 */
export function mergeImport(
  plan: readonly Task[],
  imported: Import,
  used: Iterable<string> = [],
): { update: Task[]; ids: Map<string, string> } {
  const tree = repairTree(imported.tasks)
  const twins = findTwins(plan, tree)
  const fresh = tree.filter(({ id, group }) => !group && !twins.has(id))
  const needed = ancestors(tree, fresh)
  // A group whose tasks the plan has elsewhere would stay empty.
  const wanted = tree.filter(({ id, group }) => !group || twins.has(id) || needed.has(id))
  const known = byID(plan)
  const added = wanted.filter(({ id }) => !twins.has(id))
  const ids = freeIDs(added, new Set([...known.keys(), ...used]), new Set(imported.ownIDs))
  for (const [id, twin] of twins) ids.set(id, twin.id)

  const update = renamed(wanted, ids).map((task) => {
    const twin = known.get(task.id)
    if (!twin) return task
    const isNews = isOpen(twin) && task.status !== "pending"
    const { parent_id, summary, group } = twin
    return patched(task, { id: task.id, parent_id, summary, group, status: isNews ? task.status : twin.status })
  })
  return { update, ids: new Map(wanted.map(({ id }) => [id, ids.get(id) ?? id])) }
}

/** New ids for those that are taken. Ids that nobody chose are then all renewed, so that they stay in order. */
function freeIDs(tasks: readonly Task[], taken: Set<string>, own: ReadonlySet<string>): Map<string, string> {
  if (!tasks.some(({ id }) => taken.has(id))) return new Map()
  const kept = new Set(tasks.flatMap(({ id }) => (own.has(id) && !taken.has(id) ? id : [])))
  const unfree = new Set([...taken, ...kept])
  const [freshTask, freshGroup] = [idSource(unfree), groupIDSource(unfree)]
  return new Map(
    tasks.filter(({ id }) => !kept.has(id)).map(({ id, group }) => [id, group ? freshGroup() : freshTask()]),
  )
}

/** For the ids in `tasks`, the plan's task with the same wording and parent. "Test" under A is not "Test" under B. */
function findTwins(plan: readonly Task[], tasks: readonly Task[]): Map<string, Task> {
  const twins = new Map<string, Task>()
  const [ours, theirs] = [bySummary(plan), bySummary(tasks)]
  for (const { task } of outline(tasks)) {
    const words = summaryKey(task.summary)
    const free = ours.get(words) ?? []
    const parent = task.parent_id && twins.get(task.parent_id)?.id
    // With only one of its kind on either side, a flat list also matches a nested one.
    const isOnly = free.length === 1 && theirs.get(words)?.length === 1
    const place = free.findIndex(({ parent_id }) => parent_id === parent || (isOnly && !(parent_id && task.parent_id)))
    const [twin] = place < 0 ? [] : free.splice(place, 1)
    if (twin) twins.set(task.id, twin)
  }
  return twins
}

export function renamed(tasks: readonly Task[], ids: ReadonlyMap<string, string>): Task[] {
  const rename = (id: string) => ids.get(id) ?? id
  return tasks.map((task) =>
    patched(task, {
      id: rename(task.id),
      parent_id: task.parent_id && rename(task.parent_id),
      depends_on: task.depends_on?.map(rename),
    }),
  )
}
