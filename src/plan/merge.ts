// Carries changes over to a plan other than the one that they were made on.
import { applyDiff, type Diff, diff } from "./diff.ts"
import { byID, idSource, patched, type Task } from "./task.ts"

/** `mine` was written while looking at `base`. What has changed since, from `base` to `theirs`, wins. */
export function merge(base: readonly Task[], mine: readonly Task[], theirs: readonly Task[]): readonly Task[] {
  const since = base === theirs ? undefined : diff(base, theirs)
  if (!since) return mine
  const listed = byID(mine)
  const edited = new Set(since.set?.map(({ id }) => id))
  return rebase([...mine, ...theirs.filter(({ id }) => edited.has(id) && !listed.has(id))], since)
}

/** Applies a diff. A task that holds the id of a different, added one gets a fresh id, so that neither is lost. */
export function rebase(tasks: readonly Task[], change: Diff): Task[] {
  const added = byID(change.add ?? [])
  const clashing = tasks.filter(({ id, summary }) => (added.get(id)?.summary ?? summary) !== summary)
  const result = byID(clashing.length ? renumber(tasks, clashing, added.keys()) : tasks)
  applyDiff(result, change)
  return [...result.values()]
}

/** `tasks` after `plan`, with fresh ids where theirs are taken. */
export function append(plan: readonly Task[], tasks: readonly Task[]): Task[] {
  const taken = byID(plan)
  const clashing = tasks.filter(({ id }) => taken.has(id))
  return [...plan, ...renumber(tasks, clashing, taken.keys())]
}

function renumber(tasks: readonly Task[], which: readonly Task[], taken: Iterable<string>): Task[] {
  const fresh = idSource([...taken, ...tasks.map(({ id }) => id)])
  const ids = new Map(which.map(({ id }) => [id, fresh()]))
  const rename = (id: string) => ids.get(id) ?? id
  return tasks.map((task) =>
    patched(task, {
      id: rename(task.id),
      parent_id: task.parent_id && rename(task.parent_id),
      depends_on: task.depends_on?.map(rename),
    }),
  )
}
