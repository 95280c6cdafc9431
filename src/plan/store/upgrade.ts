// Brings a change that an earlier version stored into today's form, so that nothing else has to know two.
import { applyDiff, diff } from "../history/diff.ts"
import type { Change } from "../history/history.ts"
import { isSameWork } from "../model/same-work.ts"
import type { Task } from "../model/task.ts"

/**
 * Version 0.1, whose changes have no place, stored other work under a finished task's id as an edit of that task.
 * Today the one task is removed and the other added. `before` is the plan that the change was made on.
 */
export function upgradeChange(change: Change, before: ReadonlyMap<string, Task>): Change {
  if (change.by !== "agent" || change.place) return change
  const { add: _add, set = [], remove: _remove, move: _move, ...cause } = change
  const replaced = set.flatMap(({ id, status, summary }) => {
    const old = before.get(id)
    return old?.status === "done" && status && summary && !isSameWork(old.summary, summary) ? id : []
  })
  if (replaced.length === 0) return change
  const after = new Map(before)
  applyDiff(after, change)
  return { ...cause, ...diff([...before.values()], [...after.values()], replaced) }
}
