// The difference between two plans. Its size follows what changed, not the size of the plan.
import { isDeepStrictEqual } from "node:util"
import { byID, patched, type Task, type TaskPatch } from "../model/task.ts"

export interface Diff {
  /** Appended, before any move. */
  add?: Task[]
  set?: TaskPatch[]
  remove?: string[]
  /** Each task goes right behind `after`; null is the top of the list. */
  move?: { id: string; after: string | null }[]
}

/** Undefined when the plans are the same. The ids in `replaced` name other work afterwards: each is removed and added. */
export function diff(
  earlier: readonly Task[],
  after: readonly Task[],
  replaced: readonly string[] = [],
): Diff | undefined {
  const gone = new Set(replaced)
  const before = earlier.filter(({ id }) => !gone.has(id))
  const [old, now] = [byID(before), byID(after)]
  const add = after.filter(({ id }) => !old.has(id))
  const set = after.flatMap((task) => changedFields(old.get(task.id) ?? task, task) ?? [])
  const remove = earlier.filter(({ id }) => gone.has(id) || !now.has(id)).map(({ id }) => id)
  const move = moves([...before.filter(({ id }) => now.has(id)), ...add], after)
  const parts = Object.entries({ add, set, remove, move }).filter(([, items]) => items.length > 0)
  return parts.length ? Object.fromEntries(parts) : undefined
}

/** Applies a diff in place. What it says of a task that is not there is passed over. */
export function applyDiff(tasks: Map<string, Task>, { add = [], set = [], remove = [], move = [] }: Diff): void {
  for (const id of remove) tasks.delete(id)
  for (const task of add) tasks.set(task.id, task)
  for (const patch of set) if (tasks.has(patch.id)) tasks.set(patch.id, patched(tasks.get(patch.id), patch))
  if (move.length === 0) return

  const possible = move.filter(({ id, after }) => tasks.has(id) && (after === null || tasks.has(after)))
  const follower = new Map(possible.map(({ id, after }) => [after, id]))
  const moved = new Set(follower.values())
  const left = new Map(tasks)
  tasks.clear()
  const place = (first: string | undefined): void => {
    for (let task = left.get(first ?? ""); task; task = left.get(follower.get(task.id) ?? "")) {
      tasks.set(task.id, task)
      left.delete(task.id)
    }
  }
  place(follower.get(null))
  for (const id of left.keys()) if (!moved.has(id)) place(id)
  for (const id of left.keys()) place(id)
}

function changedFields(before: Task, after: Task): TaskPatch | undefined {
  if (before === after) return undefined
  const valueIn = (task: Task, field: string): unknown => (Object.hasOwn(task, field) ? Reflect.get(task, field) : null)
  const changed = Object.keys({ ...after, ...before })
    .map((field) => [field, valueIn(after, field)] as const)
    .filter(([field, value]) => !isDeepStrictEqual(valueIn(before, field), value))
  return changed.length > 0 ? { id: after.id, ...Object.fromEntries(changed) } : undefined
}

/** The fewest moves: all tasks but those of the longest run that is in order already. */
function moves(before: readonly Task[], after: readonly Task[]): NonNullable<Diff["move"]> {
  interface Run {
    id: string
    place: number
    previous?: Run
  }
  if (after.every(({ id }, place) => id === before[place]?.id)) return []
  const places = new Map(before.map(({ id }, place) => [id, place]))
  const runs: Run[] = []
  for (const { id } of after) {
    const place = places.get(id) ?? 0
    let [low, high] = [0, runs.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((runs[middle]?.place ?? 0) < place) low = middle + 1
      else high = middle
    }
    runs[low] = { id, place, previous: runs[low - 1] }
  }
  const staying = new Set<string>()
  for (let run = runs.at(-1); run; run = run.previous) staying.add(run.id)
  return after.flatMap(({ id }, index) => (staying.has(id) ? [] : { id, after: after[index - 1]?.id ?? null }))
}
