// Applies an edit to a plan: replace, then update, then remove. Pure, so a refusal changes nothing.
import { isDeepStrictEqual } from "node:util"
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { clip, some } from "../../common/words.ts"
import type { Draft } from "../input/draft.ts"
import { withFullIDs } from "../input/numbering.ts"
import type { Edit } from "../input/read-edit.ts"
import { withoutGroups } from "../model/groups.ts"
import { LIMITS, tooDeep, tooMany } from "../model/limits.ts"
import type { Repairs } from "../model/repairs.ts"
import { isSameWork, mayBeReworded, summaryKey } from "../model/same-work.ts"
import { byID, idSource, idsBySummary, isOpen, patched, shownID, splitIDs, type Task } from "../model/task.ts"
import { outline, repairTree, withDescendants } from "../model/tree.ts"
import { merge } from "./merge.ts"

export interface EditResult {
  tasks: Task[]
  /** Open tasks that a full list left out, or put other work in the place of. */
  dropped: Task[]
  /** The ids that a full list gave to other work. */
  replaced: string[]
  /** The ids that `done` names. Finishing them is a step of its own, since a task may have a check. */
  done: string[]
}

/**
 * `seen` is the plan that the edit's writer last saw: a full list never undoes what has changed since. `used` are the
 * ids that the plan has ever held, which no new task is given.
 */
export function applyEdit(
  current: readonly Task[],
  edit: Edit,
  seen: readonly Task[] = current,
  used: Iterable<string> = [],
): EditResult {
  const { list, repairs } = edit
  const known = byID(current)
  for (const draft of [...(list ?? []), ...edit.update]) reportIgnored(draft, known, repairs)
  const listed = list && replace(seen, withFullIDs(list, seen), edit, used)
  const updated = repairTree(
    update(listed ? merge(seen, listed.tasks, current, used) : current, edit, used),
    repairs,
    current,
  )
  const tasks = edit.remove.length ? repairTree(remove(updated, edit, known), repairs) : updated

  // A file from elsewhere may be past the limits already; it may shrink.
  if (withoutGroups(tasks).length > Math.max(LIMITS.tasks, withoutGroups(current).length)) throw tooMany()
  if (levels(tasks) > LIMITS.levels && levels(tasks) > levels(current)) throw tooDeep()
  const named = new Set([...updated.map(({ id }) => id), ...edit.remove])
  const replaced = listed?.replaced ?? []
  for (const id of replaced) named.delete(id)
  const done = lookUpAll(edit.done, byID(tasks), repairs, "Leave it out of done.")
  for (const { id, group } of done.length > 0 ? tasks : []) {
    if (group && done.includes(id)) repairs.add(`${shownID(id)} is a group, which is done once its tasks are`)
  }
  return { tasks, replaced, done, dropped: list ? current.filter((task) => isOpen(task) && !named.has(task.id)) : [] }
}

/** A stored task that is sent back whole brings fields that input cannot set. Those are not worth a word. */
function reportIgnored({ id = "", ignored = {} }: Draft, known: ReadonlyMap<string, Task>, repairs: Repairs): void {
  for (const [field, value] of Object.entries(ignored)) {
    if (!isDeepStrictEqual(Reflect.get(known.get(id) ?? {}, field), value))
      repairs.add(`ignored the field ${quote(field)}`)
  }
}

/** Gives each draft an id: its own, else that of a known task with its summary, else its `todoID` or a fresh one. */
export function identify(
  drafts: readonly Draft[],
  known: readonly Task[],
  repairs: Repairs,
  used: Iterable<string>,
): Map<Draft, string> {
  const named = new Set(drafts.flatMap(({ id }) => id ?? []))
  const fresh = idSource(
    [...named, ...drafts.flatMap(({ todoID }) => todoID ?? []), ...known.map(({ id }) => id)],
    used,
  )
  const claim = idsBySummary(known.filter(({ id }) => !named.has(id)))
  const matches = drafts.map(({ id, fields }) =>
    id !== undefined && named.delete(id) ? id : claim(fields.summary ?? ""),
  )
  const taken = new Set(matches)
  const ids = new Map<Draft, string>()
  for (const [index, draft] of drafts.entries()) {
    const id = matches[index] ?? (draft.todoID && !taken.has(draft.todoID) ? draft.todoID : fresh())
    taken.add(id)
    if (draft.id !== undefined && draft.id !== id) repairs.add(`a second ${shownID(draft.id)} is now ${id}`)
    ids.set(draft, id)
  }
  return ids
}

export function parentOf(draft: Draft, ids: ReadonlyMap<Draft, string>): { parent_id?: string } {
  return draft.within ? { parent_id: ids.get(draft.within) } : {}
}

function replace(
  before: readonly Task[],
  drafts: readonly Draft[],
  { flat, repairs }: Edit,
  used: Iterable<string>,
): Pick<EditResult, "tasks" | "replaced"> {
  const known = byID(before)
  const ids = identify(drafts, before, repairs, used)
  const listed = new Set(ids.values())
  const listedAncestor = (task?: Task): string | null => {
    const id = task?.parent_id ?? null
    return id === null || listed.has(id) ? id : listedAncestor(known.get(id))
  }
  const replaced: string[] = []
  const tasks = [...ids].map(([draft, id]) => {
    const holder = known.get(id)
    const summary = draft.fields.summary ?? holder?.summary
    if (summary === undefined) throw new Refusal(`${quote(draft.id)} is a new task, so give it a summary.`)
    const old = holder && mayBeReworded(holder, summary) ? holder : undefined
    if (holder && !old) replaced.push(id)
    const keepsStatus = old && summaryKey(summary) === summaryKey(old.summary) && !draft.oddStatus
    const defaults = { parent_id: flat ? listedAncestor(old) : null, status: keepsStatus ? old.status : null }
    const alias = flat && draft.id === undefined && { todo_id: aliasOf(draft, id) }
    return patched(old, { id, ...defaults, ...alias, ...draft.fields, ...parentOf(draft, ids) })
  })
  return { tasks, replaced }
}

/** A later `todowrite` may name the task by this alone. An id in our own form means the task that has it. */
function aliasOf({ todoID }: Draft, id: string): string | null {
  return todoID && todoID !== id && !/^T\d/.test(todoID) ? todoID : null
}

function update(before: readonly Task[], edit: Edit, used: Iterable<string>): Task[] {
  const { flat, repairs } = edit
  const drafts = withFullIDs(flat ? withTaskIDs(edit.update, before) : edit.update, before)
  const tasks = byID(before)
  const fresh = idSource([...tasks.keys(), ...drafts.flatMap(({ id }) => id ?? [])], used)
  const claim = idsBySummary(drafts.some(({ id }) => id === undefined) ? before : [])
  const added = new Map<string, string>()

  const target = ({ id, isAddition, fields: { summary, status, note } }: Draft): string => {
    if (!summary) return lookUp(id ?? "", tasks, repairs, "Give a summary to add it.")
    // Beside a status or a note, a summary without an id names the task to change.
    const named = id ?? (status || note ? claim(summary) : undefined)
    // An id that this call has given to another new task is not free, and an addition never renames a task.
    const isFree = named !== undefined && (added.get(named) ?? summary) === summary
    const holder = isAddition && isFree ? tasks.get(named) : undefined
    if (isFree && (!holder || isSameWork(holder.summary, summary))) return named
    const free = fresh()
    repairs.add(`added ${quote(summary)} as ${free}`)
    return free
  }

  const ids = new Map<Draft, string>()
  for (const draft of drafts) {
    const id = target(draft)
    if (!tasks.has(id)) added.set(id, draft.fields.summary ?? "")
    ids.set(draft, id)
    tasks.set(id, patched(tasks.get(id), { id, ...draft.fields, ...parentOf(draft, ids) }))
  }
  return [...tasks.values()]
}

/** The items of a partial `todowrite` list, each with the id of the task that its content or its own id means. */
function withTaskIDs(drafts: readonly Draft[], plan: readonly Task[]): Draft[] {
  const claim = idsBySummary(plan)
  const aliases = new Map(plan.map(({ id, todo_id }) => [todo_id, id]))
  const copies = new Map<Draft | undefined, Draft>()
  for (const draft of drafts) {
    const sent = draft.id ?? draft.todoID
    const id = sent && (claim(draft.fields.summary ?? "") ?? aliases.get(sent) ?? sent)
    copies.set(draft, { ...draft, id, within: copies.get(draft.within) })
  }
  return [...copies.values()]
}

/** A task of `before` may be named even if the same call's list has dropped it already. */
function remove(tasks: readonly Task[], { remove: ids, repairs }: Edit, before: ReadonlyMap<string, Task>): Task[] {
  const known = new Map([...before, ...byID(tasks)])
  const roots = lookUpAll(ids, known, repairs, "Leave it out of remove.")
  const removed = withDescendants(tasks, roots)
  return tasks.filter(({ id }) => !removed.has(id))
}

/** An item may hold several ids, as "T1,T2" does. */
function lookUpAll(
  ids: readonly string[],
  tasks: ReadonlyMap<string, Task>,
  repairs: Repairs,
  advice: string,
): string[] {
  const named = new Set(ids.flatMap((id) => (tasks.has(id) ? id : splitIDs(id))))
  return [...named].map((id) => lookUp(id, tasks, repairs, advice))
}

/** `id`, or else the one id that differs from it in letter case alone. */
function lookUp(id: string, tasks: ReadonlyMap<string, Task>, repairs: Repairs, advice: string): string {
  if (tasks.has(id)) return id
  const ids = [...tasks.keys()]
  const [match, second] = ids.filter((other) => other.toLowerCase() === id.toLowerCase())
  if (match === undefined || second !== undefined) {
    const known = ids.length ? `the ids are ${clip(some(ids, 12), 200)}` : "the plan is empty"
    throw new Refusal(`There is no task ${quote(id)} (${known}). ${advice}`)
  }
  repairs.read(id, match)
  return match
}

function levels(tasks: readonly Task[]): number {
  return outline(tasks).reduce((most, { depth }) => Math.max(most, depth + 1), 0)
}
