// The `progress` event: a plan in the words of OpenCode's todo list.
import { LineReader } from "../../common/lines.ts"
import { type Fields, isFields } from "../../common/loose.ts"
import { projectOf } from "../../common/project.ts"
import { clip } from "../../common/words.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import type { Task } from "../../plan/model/task.ts"
import { EVENT_BYTES } from "./event.ts"
import { journalsOf } from "./paths.ts"

/** A list that fits is written whole at each change. A longer one is written once, cut, and then only what changes. */
const LIST_BYTES = EVENT_BYTES - 1024

/** Follows one session's plan, and knows what its journal has of it. */
export class ProgressLog {
  tasks: readonly Task[] = []
  private written: readonly Task[] = []

  /** Undefined if the journal is up to date. The counts are always whole; a list is cut to fit an event. */
  event(): ({ type: "progress" } & Record<string, unknown>) | undefined {
    const { tasks, written } = this
    const changed = tasks.filter((task, index) => !isSame(task, written[index]))
    if (changed.length === 0 && tasks.length === written.length) return undefined
    const work = withoutGroups(tasks)
    const counts = { completed: work.filter(({ status }) => status === "done").length, total: work.length }
    const todos = fitting(tasks, todoOf, LIST_BYTES)
    if (written.length === 0 || todos.length === tasks.length) return { type: "progress", todos, ...counts }
    const before = new Map(written.map((task) => [task.id, task]))
    const edited = changed.filter((task) => !isSame(task, before.get(task.id)))
    for (const { id } of tasks) before.delete(id)
    const removed = fitting([...before.keys()], (id) => id, LIST_BYTES / 2)
    return { type: "progress", changed: fitting(edited, todoOf, LIST_BYTES / 2), removed, ...counts }
  }

  markWritten(): void {
    this.written = this.tasks
  }
}

/** A session's whole list after each `progress` event of its journal. */
export function readProgress(directory: string, sessionID: string): { ts: string; todos: Fields[] }[] {
  const lists: { ts: string; todos: Fields[] }[] = []
  const objectsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isFields) : [])
  const line = (value: unknown): void => {
    if (!isFields(value) || value.type !== "progress" || Number.isNaN(Date.parse(String(value.ts)))) return
    const byID = new Map([...(lists.at(-1)?.todos ?? []), ...objectsIn(value.changed)].map((todo) => [todo.id, todo]))
    for (const id of Array.isArray(value.removed) ? value.removed : []) byID.delete(id)
    lists.push({ ts: String(value.ts), todos: value.todos ? objectsIn(value.todos) : [...byID.values()] })
  }
  const [file] = journalsOf(projectOf(directory), sessionID)
  if (file) new LineReader(file, { line, reset() {} }).read()
  return lists
}

function isSame(task: Task, other: Task | undefined): boolean {
  return (["id", "summary", "status", "priority"] as const).every((field) => task[field] === other?.[field])
}

function todoOf({ id, summary, status, priority }: Task): object {
  return { id, content: clip(summary, 200), status: status === "done" ? "completed" : status, priority }
}

/** The first items, as they are stored, that fit in `bytes`. */
function fitting<Item>(items: readonly Item[], store: (item: Item) => unknown, bytes: number): unknown[] {
  const stored: unknown[] = []
  let room = bytes
  for (const item of items) {
    const value = store(item)
    room -= Buffer.byteLength(JSON.stringify(value)) + 1
    if (room < 0) break
    stored.push(value)
  }
  return stored
}
