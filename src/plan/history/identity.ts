// A task's key tells it from other work that has had the same id. Time, cost and proof are filed under the key.
// Keys follow from the history, so a fork has the keys of its source and no plan file has to hold them.
import { summaryKey } from "../model/same-work.ts"
import { patched, type Task } from "../model/task.ts"
import type { Change } from "./history.ts"

/** Follows a history, change by change. */
export class Identities {
  /** For each id in the plan, its task's key: the id and the revision that added it, such as `T2@7`. */
  readonly keys = new Map<string, string>()
  private readonly tasks = new Map<string, Task>()
  /** The key for each id and summary that a task has ever had. */
  private readonly earlier = new Map<string, string>()

  take(change: Change): void {
    const { add = [], set = [], remove = [] } = change
    for (const id of remove) {
      this.keys.delete(id)
      this.tasks.delete(id)
    }
    for (const patch of [...add, ...set.filter(({ id }) => this.tasks.has(id))]) {
      const before = this.tasks.get(patch.id)
      const task = patched(before, patch)
      this.tasks.set(task.id, task)
      if (before && !patch.summary) continue
      const name = nameOf(task)
      // Undo, redo and a person bring a task back. What the agent adds is new, even in the same words.
      const restored = change.by === "agent" ? undefined : this.earlier.get(name)
      const kept = before && this.keys.get(task.id)
      const key = restored ?? kept ?? `${task.id}@${change.revision}`
      this.keys.set(task.id, key)
      this.earlier.set(name, key)
    }
  }
}

/** A task that was removed and comes back is known by its id and its words. */
export function nameOf({ id, summary }: Task): string {
  return `${id}\n${summaryKey(summary)}`
}

const cache = new WeakMap<readonly Change[], ReadonlyMap<string, string>>()

/** The keys of the tasks that these changes lead to, by id. */
export function taskKeys(changes: readonly Change[]): ReadonlyMap<string, string> {
  const known = cache.get(changes)
  if (known) return known
  const identities = new Identities()
  for (const change of changes) identities.take(change)
  cache.set(changes, identities.keys)
  return identities.keys
}

/** Every id that the plan has ever held, so that none is handed out again. */
export function usedIDs(changes: readonly Change[]): Iterable<string> {
  return {
    *[Symbol.iterator]() {
      for (const { add = [] } of changes) for (const { id } of add) yield id
    },
  }
}
