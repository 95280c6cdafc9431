// What a plan's history tells of its file: what the file last said of each task, and which tasks have left it.
import { isDeepStrictEqual } from "node:util"
import { applyDiff } from "../history/diff.ts"
import { type Change, inEffect } from "../history/history.ts"
import { nameOf } from "../history/identity.ts"
import { patched, type Task } from "../model/task.ts"
import { opensFile } from "./link.ts"

/** The fields that both a file and a session can give a task. */
export const DETAILS = ["note", "check", "priority", "depends_on"] as const

/** A task as the session has it, and as the file last had it. They differ in what only the session keeps. */
interface Versions {
  ours: Task
  said?: Task
}

export interface Recalled {
  /** By id: what flowed in from the file, and the marks that we wrote. */
  said: ReadonlyMap<string, Task>
  /** By `nameOf`: the tasks whose lines are gone, as with a stash or another branch. */
  departed: ReadonlyMap<string, Versions>
}

const cache = new WeakMap<readonly Change[], Recalled>()

export function recallFile(changes: readonly Change[]): Recalled {
  const recalled = cache.get(changes) ?? follow(changes)
  cache.set(changes, recalled)
  return recalled
}

function follow(changes: readonly Change[]): Recalled {
  const tasks = new Map<string, Task>()
  const said = new Map<string, Task>()
  const departed = new Map<string, Versions>()
  for (const change of inEffect(changes)) {
    const { mirrored, add = [], set = [], remove = [], boxes = [] } = change
    for (const id of mirrored ? remove : []) {
      const ours = tasks.get(id)
      if (ours) departed.set(nameOf(ours), { ours, said: said.get(id) })
    }
    if (opensFile(change)) departed.clear()
    applyDiff(tasks, { add, set, remove })
    for (const task of mirrored ? add : []) {
      const before = departed.get(nameOf(task))
      departed.delete(nameOf(task))
      said.set(task.id, before ? withoutOurs(task, before) : task)
    }
    const marks = boxes.map(({ id, status }) => ({ id, status }))
    for (const patch of mirrored ? set : marks) said.set(patch.id, patched(said.get(patch.id), patch))
  }
  return { said, departed }
}

/** A task comes back with what only the session kept of it. The file did not say that. */
function withoutOurs(task: Task, { ours, said }: Versions): Task {
  const kept = [...DETAILS, "status" as const].filter((name) => isDeepStrictEqual(task[name], ours[name]))
  return patched(task, { id: task.id, ...Object.fromEntries(kept.map((name) => [name, said?.[name]])) })
}
