// Carries changes over to a plan other than the one that they were made on.
import { applyDiff, type Diff, diff } from "../history/diff.ts"
import { summaryKey } from "../model/same-work.ts"
import { byID, bySummary, idSource, isOpen, patched, type Task } from "../model/task.ts"
import { outline, repairTree } from "../model/tree.ts"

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

/**
 * `tasks` from elsewhere, as an update of `plan`. One that the plan has already takes its id, and the rest are new.
 * An old copy of a list takes nothing back: no task is moved, renamed, reopened or made pending again.
 */
export function mergeImport(plan: readonly Task[], tasks: readonly Task[], used: Iterable<string> = []): Task[] {
  const tree = repairTree(tasks)
  const twins = findTwins(plan, tree)
  const taken = byID(plan)
  const added = tree.filter(({ id }) => !twins.has(id))
  const fresh = idSource(taken.keys(), used)
  const ids = new Map([...twins].map(([id, twin]) => [id, twin.id]))
  const unfree = new Set([...taken.keys(), ...used])
  if (added.some(({ id }) => unfree.has(id))) for (const { id } of added) ids.set(id, fresh())

  return renamed(tree, ids).map((task) => {
    const twin = taken.get(task.id)
    if (!twin) return task
    const isNews = isOpen(twin) && task.status !== "pending"
    return { ...task, parent_id: twin.parent_id, summary: twin.summary, status: isNews ? task.status : twin.status }
  })
}

/** For the ids in `tasks`, the plan's task with the same wording and parent. "Test" under A is not "Test" under B. */
function findTwins(plan: readonly Task[], tasks: readonly Task[]): Map<string, Task> {
  const [ours, theirs] = [bySummary(plan), bySummary(tasks)]
  const twins = new Map<string, Task>()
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

function renamed(tasks: readonly Task[], ids: ReadonlyMap<string, string>): Task[] {
  const rename = (id: string) => ids.get(id) ?? id
  return tasks.map((task) =>
    patched(task, {
      id: rename(task.id),
      parent_id: task.parent_id && rename(task.parent_id),
      depends_on: task.depends_on?.map(rename),
    }),
  )
}
