// Reads the input of the `tasks` and `todowrite` tools into an edit.
import { Refusal } from "../common/errors.ts"
import { type Fields, isBlank, isFields, quote, unstring } from "../common/loose.ts"
import { count } from "../common/words.ts"
import { asList, type Draft, readDrafts, readIDs, tooMany } from "./draft.ts"
import { Repairs } from "./repairs.ts"
import { actionFor, fieldFor } from "./synonyms.ts"
import { LIMITS } from "./task.ts"

export interface Edit {
  /** A full list, which replaces the plan. */
  list?: Draft[]
  /** The list cannot express nesting, so known tasks keep theirs. */
  flat?: boolean
  update: Draft[]
  remove: string[]
  repairs: Repairs
}

type Actions = Partial<Record<"tasks" | "update" | "remove", unknown>>

const USAGE = 'Send tasks: [{id, summary, status}], update: [{id, status}] or remove: ["id"].'

export function isRead({ list, update, remove }: Edit): boolean {
  return !list && update.length === 0 && remove.length === 0
}

export function readEdit(input: unknown): Edit {
  const repairs = new Repairs()
  const actions = readActions(input, repairs)
  const list = readDrafts(actions.tasks, "tasks", repairs)
  const update = readDrafts(updateItems(actions.update), "update", repairs)
  const remove = readIDs(actions.remove, "remove")
  if (remove.length > LIMITS.tasks) throw tooMany(remove.length)
  checkLengths([...list, ...update])

  const edit = { list: list.length ? list : undefined, update, remove, repairs }
  if (!isRead(edit)) return edit
  const unusable = [...asList(actions.tasks, "tasks"), ...asList(actions.update, "update")]
  if (unusable.length) throw new Refusal(`No item has an id or a summary, such as ${quote(unusable[0])}. ${USAGE}`)
  if (!Array.isArray(unstring(actions.tasks, "tasks"))) return edit
  // Some models fill every key, so an empty list beside another key is no order to clear.
  if (actions.update === undefined && actions.remove === undefined) return { ...edit, list: [] }
  repairs.add("kept the plan, as an empty tasks clears it only when sent alone")
  return edit
}

export function readTodos(input: unknown): Edit {
  const todos = readActions(input, new Repairs()).tasks
  if (isBlank(unstring(todos, "todos"))) throw new Refusal("Send the whole list: todos: [{content, status}].")
  const repairs = new Repairs(["content", "completed", "activeForm"])
  const list = readDrafts(todos, "todos", repairs)
  if (list.length === 0 && asList(todos, "todos").length > 0) {
    throw new Refusal("No item has any content. Send todos: [{content, status}].")
  }
  checkLengths(list)
  // Such lists are matched by content; a model's own numbering would point at other tasks.
  for (const draft of list) if (draft.fields.summary) draft.id = undefined
  return { list, flat: true, update: [], remove: [], repairs }
}

function readActions(input: unknown, repairs: Repairs): Actions {
  const value = unstring(input, "The input")
  if (isBlank(value)) return {}
  if (Array.isArray(value)) return { tasks: value }
  if (!isFields(value)) throw new Refusal(`The input is ${quote(value)}, not an object. ${USAGE}`)
  const keys = Object.keys(value)
  if (!keys.some(actionFor) && keys.some((key) => fieldFor(key) === "id")) return { update: value }

  const actions: Actions = {}
  for (const [key, item] of Object.entries(value)) {
    const action = actionFor(key)
    if (action) {
      repairs.read(key, action)
      const earlier = asList(actions[action], action)
      actions[action] = earlier.length ? [...earlier, ...asList(item, key)] : item
    } else if (!isBlank(item) && !keys.some(actionFor) && (typeof item === "object" || fieldFor(key))) {
      throw new Refusal(`${quote(key)} is not an argument. ${USAGE}`)
    } else if (!isBlank(item)) repairs.add(`ignored ${quote(key)}`)
  }
  return actions
}

/** Besides a list, `update` may be a map: `{T1: "done"}` or `{T1: {note: "…"}}`. */
function updateItems(update: unknown): unknown[] {
  return asList(update, "update").flatMap((sent) => {
    const item = unstring(sent, "An item of update")
    if (typeof item === "string" && item.trim()) {
      throw new Refusal(`update takes objects such as {id, status}, not ${quote(item)}.`)
    }
    if (!isFields(item) || Object.keys(item).some(fieldFor)) return isBlank(item) ? [] : [item]
    return Object.entries(item).map(
      ([id, change]): Fields => ({ id, ...(isFields(change) ? change : { status: change }) }),
    )
  })
}

function checkLengths(drafts: readonly Draft[]): void {
  const most = LIMITS.characters
  for (const { id, fields } of drafts) {
    if ((fields.depends_on?.length ?? 0) > LIMITS.tasks) throw tooMany(fields.depends_on?.length ?? 0)
    for (const [field, text] of Object.entries({ id, ...fields })) {
      if (typeof text !== "string" || text.length <= most) continue
      if (text.length <= 2 * most && [...text].length <= most) continue
      throw new Refusal(`The ${field} of ${quote(id ?? text)} is over ${count(most, "character")}. Shorten it.`)
    }
  }
}
