// The tasks by which a search finds a session.
import { inEffect, replay } from "../plan/history/history.ts"
import type { Task } from "../plan/model/task.ts"
import { readHistory, readPlan } from "../plan/reader.ts"

/** All who share a file have all its tasks, so of those only the ones count that this session started, finished or blocked. */
export function ownTasks(sessionID: string, env?: NodeJS.ProcessEnv): readonly Task[] {
  try {
    const changes = readHistory(sessionID, env)
    if (!changes.some(({ file }) => file)) return readPlan(sessionID, env).tasks
    const statuses = inEffect(changes).flatMap(({ mirrored, add = [], set = [] }) =>
      mirrored ? [] : [...add, ...set].filter(({ status }) => status),
    )
    const last = new Map(statuses.map(({ id, status }) => [id, status]))
    return replay(changes).filter(({ id }) => (last.get(id) ?? "pending") !== "pending")
  } catch {
    return [] // One plan must not spoil the list. `logbook show` names the cause.
  }
}
