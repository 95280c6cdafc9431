// What a plan's history says about each task's check: who set it, what it was before, and whose place the task took.

import { applyDiff } from "../plan/history/diff.ts"
import type { Change } from "../plan/history/history.ts"
import { Identities, taskKeys } from "../plan/history/identity.ts"
import { isSameWork, summaryKey } from "../plan/model/same-work.ts"
import type { Task } from "../plan/model/task.ts"
import type { Plan } from "../plan/plan.ts"

export interface CheckHistory {
  /** Every check that the task has had, and whether a person set it. */
  setByPerson: Map<string, boolean>
  /** The keys of the tasks with a check that were removed or cancelled to make way for this one. */
  replaces: string[]
}

const cache = new WeakMap<readonly Change[], ReadonlyMap<string, CheckHistory>>()

/** By task key. */
export function checkHistories(changes: readonly Change[]): ReadonlyMap<string, CheckHistory> {
  const histories = cache.get(changes) ?? (changes.some(setsCheck) ? follow(changes) : new Map())
  cache.set(changes, histories)
  return histories
}

function setsCheck({ add = [], set = [] }: Change): boolean {
  return add.some(({ check }) => check) || set.some(({ check }) => check)
}

function follow(changes: readonly Change[]): Map<string, CheckHistory> {
  const histories = new Map<string, CheckHistory>()
  const identities = new Identities()
  const tasks = new Map<string, Task>()
  /** By key: the unfinished tasks that the agent has removed or cancelled, and that had a check or stood in for one. */
  const dropped = new Map<string, Task>()

  for (const change of changes) {
    const { by, add = [], set = [], remove = [] } = change
    const justDropped = new Map<string, Task>()
    const cancelled = set.flatMap(({ id, status }) => (status === "cancelled" ? id : []))
    for (const id of by === "agent" && change.file === undefined ? [...remove, ...cancelled] : []) {
      const [key = "", task] = [identities.keys.get(id), tasks.get(id)]
      const { setByPerson, replaces } = histories.get(key) ?? {}
      if (task && task.status !== "done" && (setByPerson?.size || replaces?.length)) justDropped.set(key, task)
    }
    identities.take(change)
    applyDiff(tasks, { add, set, remove })
    // An undo or a redo only brings back what someone did before.
    if (by === "undo" || by === "redo") continue

    const isAgents = by === "agent" && !change.mirrored
    for (const { id, check, status } of [...add, ...set]) {
      const key = identities.keys.get(id) ?? ""
      const history: CheckHistory = histories.get(key) ?? { setByPerson: new Map(), replaces: [] }
      histories.set(key, history)
      // A task that comes back to its file, as after a stash, brings its check along. Nobody has set that anew.
      const isBack = change.mirrored && history.setByPerson.has(check ?? "") && add.some((task) => task.id === id)
      if (check && !isBack) history.setByPerson.set(check, !isAgents)
      if (status) dropped.delete(key)
    }
    for (const id of change.personsChecks ?? []) {
      const check = tasks.get(id)?.check
      if (check) histories.get(identities.keys.get(id) ?? "")?.setByPerson.set(check, true)
    }
    for (const [key, task] of justDropped) dropped.set(key, task)
    for (const [key, gone] of by === "agent" ? dropped : []) {
      const successors = justDropped.has(key) ? successorsNow(gone, add, tasks) : doingSameWork(gone, add)
      const replaced = [key, ...(histories.get(key)?.replaces ?? [])]
      for (const { id } of successors) histories.get(identities.keys.get(id) ?? "")?.replaces.push(...replaced)
      if (successors.length > 0) dropped.delete(key)
    }
  }
  return histories
}

/** For a task that has just been dropped: those that do its work now, or else whatever was added with that change. */
function successorsNow(gone: Task, added: readonly Task[], tasks: ReadonlyMap<string, Task>): readonly Task[] {
  const isCopy = (task: Task) => task.status !== "cancelled" && summaryKey(task.summary) === summaryKey(gone.summary)
  return [doingSameWork(gone, added), [...tasks.values()].filter(isCopy)].find((list) => list.length > 0) ?? added
}

function doingSameWork(gone: Task, added: readonly Task[]): Task[] {
  return added.filter(({ id, summary }) => id === gone.id || isSameWork(summary, gone.summary))
}

/** The tasks whose present check a person set. */
export function withPersonsCheck({ tasks, changes }: Plan): Task[] {
  const isPersons = ({ id, check }: Task) =>
    check &&
    checkHistories(changes)
      .get(taskKeys(changes).get(id) ?? "")
      ?.setByPerson.get(check)
  return tasks.filter(isPersons)
}
