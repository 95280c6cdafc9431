// Carries changes over to a plan other than the one that they were made on.
import { applyDiff, type Diff, diff } from "./diff.ts"
import { byID, idSource, idsBySummary, patched, type Task } from "./task.ts"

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
  const fresh = idSource(clashing.length ? [...added.keys(), ...tasks.map(({ id }) => id)] : [])
  const result = byID(clashing.length ? renamed(tasks, new Map(clashing.map(({ id }) => [id, fresh()]))) : tasks)
  applyDiff(result, change)
  return [...result.values()]
}

/** `tasks` from elsewhere, as an update of `plan`: one that the plan has already takes its id, the rest are new. */
export function absorb(plan: readonly Task[], tasks: readonly Task[]): Task[] {
  const taken = byID(plan)
  const claim = idsBySummary(plan)
  const fresh = idSource([...taken.keys(), ...tasks.filter(({ id }) => !taken.has(id)).map(({ id }) => id)])
  return renamed(tasks, new Map(tasks.map(({ id, summary }) => [id, claim(summary) ?? (taken.has(id) ? fresh() : id)])))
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
