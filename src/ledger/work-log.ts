// Which tasks were being worked on at each revision of a plan. Only leaf tasks, which have no subtasks, do work.
import { applyDiff } from "../plan/history/diff.ts"
import type { Change } from "../plan/history/history.ts"
import { Identities } from "../plan/history/identity.ts"
import { isOpen, type Task } from "../plan/model/task.ts"

/** The work as one change left it. Tasks are named by their keys. */
export interface Phase extends Pick<Change, "call" | "place"> {
  inProgress: readonly string[]
  /** What the agent finished with this change. */
  finished: readonly string[]
}

/** A task that Logbook has started by itself, and the call at which it did. */
export interface StartedNext extends Pick<Change, "call" | "place"> {
  id: string
  key: string
}

const logs = new WeakMap<object, WorkLog>()

/** Follows a history. A change costs as much as it touches, not as much as the plan holds. */
export class WorkLog {
  /** One for each change. */
  readonly phases: Phase[] = []
  /** For a finished task's key: the ids of the tasks that it depends on and that were still open then. */
  readonly finishedBefore = new Map<string, string[]>()
  /** Until a change touches that task. */
  startedNext: StartedNext | undefined
  /** The key of the task that was put back last. */
  putBack: string | undefined
  private readonly identities = new Identities()
  private readonly tasks = new Map<string, Task>()
  private readonly started = new Set<string>()
  private readonly subtaskCounts = new Map<string | null, number>()
  private last: Change | undefined

  /** A log of these changes: `known` brought up to date, unless it follows another history. */
  static of(changes: readonly Change[], known?: WorkLog): WorkLog {
    const log = known && known.last === changes[known.phases.length - 1] ? known : new WorkLog()
    for (const change of changes.slice(log.phases.length)) log.take(change)
    return log
  }

  /** As `of`, with the log that was last made for `owner`. */
  static following(owner: object, changes: readonly Change[]): WorkLog {
    const log = WorkLog.of(changes, logs.get(owner))
    logs.set(owner, log)
    return log
  }

  private take(change: Change): void {
    const { add = [], set = [], remove = [], by, call, startedNext, putBack } = change
    // A task is put back between steps.
    const place = putBack ? undefined : change.place
    const touched = new Set([...remove, ...[...add, ...set].map(({ id }) => id)])
    this.count(touched, -1)
    applyDiff(this.tasks, { add, set, remove })
    this.count(touched, 1)
    this.identities.take(change)

    const keyOf = (id: string) => this.identities.keys.get(id) ?? id
    if (startedNext) this.startedNext = { id: startedNext, key: keyOf(startedNext), call, place }
    else if (this.startedNext && touched.has(this.startedNext.id)) this.startedNext = undefined
    if (putBack) this.putBack = keyOf(putBack)

    const isRestored = by === "undo" || by === "redo"
    const finished = isRestored ? [] : set.filter(({ status }) => status === "done").map(({ id }) => id)
    for (const id of finished) this.finishedBefore.set(keyOf(id), this.openDependencies(id))
    const inProgress = this.leafKeys([...this.started])
    this.phases.push({ call, place, inProgress, finished: by === "agent" ? this.leafKeys(finished) : [] })
    this.last = change
  }

  /** Takes these tasks out of the counts, or puts them in. */
  private count(ids: Iterable<string>, sign: 1 | -1): void {
    for (const id of ids) {
      const task = this.tasks.get(id)
      if (!task) continue
      this.subtaskCounts.set(task.parent_id, (this.subtaskCounts.get(task.parent_id) ?? 0) + sign)
      if (sign > 0 && task.status === "in_progress") this.started.add(id)
      else this.started.delete(id)
    }
  }

  private leafKeys(ids: readonly string[]): string[] {
    return ids.filter((id) => !this.subtaskCounts.get(id)).flatMap((id) => this.identities.keys.get(id) ?? [])
  }

  /** Models often let a subtask depend on its parent, which cannot come first. */
  private openDependencies(id: string): string[] {
    const above = new Set<string>()
    for (let task = this.tasks.get(id); task?.parent_id && !above.has(task.parent_id); ) {
      above.add(task.parent_id)
      task = this.tasks.get(task.parent_id)
    }
    const dependencies = (this.tasks.get(id)?.depends_on ?? []).flatMap((other) => this.tasks.get(other) ?? [])
    return dependencies.filter((task) => isOpen(task) && !above.has(task.id)).map((task) => task.id)
  }
}
