// Reads the input of the `tasks` and `todowrite` tools into an edit.
import { Refusal } from "../../common/errors.ts"
import { asText, type Fields, isBlank, isFields, quote, unstring } from "../../common/loose.ts"
import { isTooLong, LIMITS, tooLong, tooMany } from "../model/limits.ts"
import { Repairs } from "../model/repairs.ts"
import { asList, type Draft, isListInText, readDrafts, readIDs } from "./draft.ts"
import { actionFor, fieldFor } from "./synonyms.ts"

export interface Edit {
  /** A Markdown file to make the plan, or an earlier session whose plan to take over. It comes before the rest. */
  open?: string
  /** A full list, which replaces the plan. */
  list?: Draft[]
  /** The list cannot express nesting, so known tasks keep theirs. */
  flat?: boolean
  update: Draft[]
  remove: string[]
  done: string[]
  repairs: Repairs
}

type Actions = Partial<Record<"open" | "tasks" | "add" | "update" | "remove" | "done", unknown>>

/** Keys under which some models repeat the whole input. */
const ENVELOPES = ["arguments", "args", "input", "parameters", "params"]

const USAGE = 'Send tasks: [{id, summary, status}], update: [{id, status}], remove: ["id"] or done: "id".'

/** Whether there is nothing to apply, apart from `open`. */
export function isRead({ list, update, remove, done }: Edit): boolean {
  return !list && update.length === 0 && remove.length === 0 && done.length === 0
}

export function readEdit(input: unknown): Edit {
  const repairs = new Repairs()
  const actions = readActions(input, repairs)
  const list = readDrafts(actions.tasks, "tasks", repairs)
  const additions = readDrafts(updateItems(actions.add), "add", repairs)
  for (const draft of additions) draft.isAddition = true
  const update = [...additions, ...readDrafts(updateItems(actions.update), "update", repairs)]
  const remove = readIDs(actions.remove, "remove")
  const done = readIDs(actions.done, "done")
  checkLengths([...list, ...update])

  const open = asText(actions.open)
  if (!open && asList(actions.open, "open").length > 0 && actions.open !== false) {
    throw new Refusal(`open takes one file's path or a session's id, not ${quote(actions.open)}.`)
  }
  if (open && isTooLong(open)) throw tooLong("The path in open")

  const edit = { open, list: list.length ? list : undefined, update, remove, done, repairs }
  if (!isRead(edit)) return edit
  const unusable = (["tasks", "add", "update"] as const).flatMap((action) => asList(actions[action], action))
  if (unusable.length) throw new Refusal(`No item has an id or a summary, such as ${quote(unusable[0])}. ${USAGE}`)
  if (!Array.isArray(unstring(actions.tasks, "tasks"))) return edit
  // Some models fill every key, so an empty list beside another key is no order to clear.
  if ([actions.open, actions.add, actions.update, actions.remove, actions.done].every((other) => other === undefined))
    return { ...edit, list: [] }
  repairs.add("kept the plan, as an empty tasks clears it only when sent alone")
  return edit
}

export function readTodos(input: unknown): Edit {
  const repairs = new Repairs(["todos", "content", "completed", "activeForm"])
  const { tasks, add, update = add, remove, done } = readActions(input, repairs)
  const todos = unstring(tasks ?? update, "todos")
  const drafts = readDrafts(todos, "todos", repairs)
  if (drafts.length === 0 && !(Array.isArray(todos) && todos.length === 0)) {
    throw new Refusal("Send the whole list: todos: [{content, status}].")
  }
  checkLengths(drafts)
  if (asList(remove, "remove").length > 0) repairs.add('ignored "remove"')
  if (tasks && asList(update, "update").length > 0) repairs.add('ignored "update"')
  if (!tasks && update === add) for (const draft of drafts) draft.isAddition = true
  // Such lists are matched by content first, since a model numbers each one afresh.
  for (const draft of drafts) if (draft.fields.summary) Object.assign(draft, { id: undefined, todoID: draft.id })
  return {
    ...(tasks ? { list: drafts, update: [] } : { update: drafts }),
    flat: true,
    remove: [],
    done: readIDs(done, "done"),
    repairs,
  }
}

function readActions(input: unknown, repairs: Repairs): Actions {
  const value = unstring(input, "The input")
  if (isBlank(value)) return {}
  if (Array.isArray(value)) return value.length > 0 ? { tasks: value } : {}
  if (!isFields(value)) throw new Refusal(`The input is ${quote(value)}, not an object. ${USAGE}`)
  const keys = Object.keys(value)
  const [envelope = "", ...others] = keys
  if (others.length === 0 && ENVELOPES.includes(envelope)) return readActions(value[envelope], repairs)
  const hasID = keys.some((key) => fieldFor(key) === "id")
  // In `{id: "T1", done: true}`, done is a field of that task.
  const actionOf = (key: string) =>
    actionFor(key) === "done" && isFlag(value[key], hasID) ? undefined : actionFor(key)
  const hasAction = keys.some(actionOf)
  if (hasID && !hasAction) return { update: value }

  const merging = keys.find((key) => mergeAction(key, value[key]))
  const actions: Actions = {}
  const saysWhatToDo = keys.some((key) => actionOf(key) && asList(value[key], key).length > 0)
  for (const [key, item] of Object.entries(value)) {
    const action = merging && actionFor(key) === "tasks" ? mergeAction(merging, value[merging]) : actionOf(key)
    if (action) {
      repairs.read(key, action === "add" ? "update" : action)
      const earlier = asList(actions[action], action)
      actions[action] = earlier.length ? [...earlier, ...asList(item, key)] : item
    } else if (!isBlank(item) && key !== merging) {
      // To read or clear the plan instead would let the model believe that its tasks were saved.
      const isLost = (!hasAction && fieldFor(key)) || (!saysWhatToDo && holdsTasks(item, key))
      if (isLost) throw new Refusal(`${quote(key)} is not an argument. ${USAGE}`)
      repairs.add(`ignored ${quote(key)}`)
    }
  }
  return actions
}

function holdsTasks(value: unknown, name: string): boolean {
  const parsed = unstring(value, name)
  return typeof parsed === "object" ? asList(parsed, name).length > 0 : isListInText(parsed)
}

/** Alone, 1 may be a task's id. */
function isFlag(value: unknown, besideID: boolean): boolean {
  const word = typeof value === "boolean" ? String(value) : (asText(value) ?? "")
  return /^(?:true|false|yes|no)$/i.test(word) || (besideID && /^[01]?$/.test(word))
}

/** Other tools say `merge: true` or `action: "update"` of a list that holds only what changed. */
function mergeAction(key: string, value: unknown): "add" | "update" | undefined {
  if (key === "merge") return value === true || value === "true" ? "update" : undefined
  const verb = ["action", "operation", "mode"].includes(key) && typeof value === "string" ? value : ""
  if (/^(?:add|append)$/i.test(verb)) return "add"
  return /^(?:update|merge)$/i.test(verb) ? "update" : undefined
}

/** Besides a list, `update` may be a map: `{T1: "done"}` or `{T1: {note: "…"}}`. */
function updateItems(update: unknown): unknown[] {
  const items = asList(update, "update").flatMap((sent) => unstring(sent, "An item of update"))
  return items.flatMap((item) => {
    if (typeof item === "string" && item.trim()) {
      throw new Refusal(`update takes objects such as {id, status}, not ${quote(item)}.`)
    }
    if (!isFields(item) || Object.keys(item).some(fieldFor)) return isBlank(item) ? [] : [item]
    if (Object.keys(item).length > LIMITS.tasks) throw tooMany()
    return Object.entries(item).map(([id, sent]): Fields => {
      const change = unstring(sent, `The update of ${quote(id)}`)
      return { id, ...(isFields(change) ? change : { status: change }) }
    })
  })
}

function checkLengths(drafts: readonly Draft[]): void {
  for (const { id, fields } of drafts) {
    for (const [field, text] of Object.entries({ id, ...fields })) {
      if (typeof text === "string" && isTooLong(text)) throw tooLong(`The ${field} of ${quote(id ?? text)}`)
    }
  }
}
