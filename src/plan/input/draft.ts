// Reads tasks as they were sent into drafts: flat, under our field names, with only the fields that were given.
import { Refusal } from "../../common/errors.ts"
import { asText, type Fields, isBlank, isFields, quote, spelling, unescaped, unstring } from "../../common/loose.ts"
import { fromMarkdown, isChecklist } from "../markdown/checklist.ts"
import { INPUT_FIELDS, type ValueOfKind } from "../model/fields.ts"
import { LIMITS, tooDeep, tooMany } from "../model/limits.ts"
import type { Repairs } from "../model/repairs.ts"
import type { Status, TaskPatch } from "../model/task.ts"
import { fieldFor, priorityFor, statusFor } from "./synonyms.ts"

export interface Draft {
  id?: string
  /** The id that a `todowrite` item came with. Its content says which task it is, before this does. */
  todoID?: string
  fields: Omit<TaskPatch, "id">
  /** The draft that this one was nested in. */
  within?: Draft
  /** It came with a status that we don't know. */
  oddStatus?: boolean
  /** It was sent as a task to add, not as a change. */
  isAddition?: boolean
  /** The fields that input cannot set, as they were sent. */
  ignored?: Fields
}

type Named = Partial<Record<NonNullable<ReturnType<typeof fieldFor>>, unknown>>

const ESCAPED_LINE = /\\n(?: |\\t)*(?:[-*+•☐☑✅]|\[.?\]|\d+[.)] )/u

const CLEARABLE = ["parent_id", ...INPUT_FIELDS.map(([name]) => name)] as const

/** Keys that only wrap a list or an item, as in `{item: [...]}`, which some servers make of XML. */
const WRAPPERS = new Set("item items task tasks todo todos list array element entry value values data".split(" "))

/** Any stringified, wrapped or lone value as a list. */
export function asList(value: unknown, name: string, most = LIMITS.tasks): unknown[] {
  const parsed = unwrapped(value, name)
  if (!Array.isArray(parsed)) return isEmpty(parsed) ? [] : [parsed]
  if (parsed.length > most) throw tooMany()
  return parsed
}

function unwrapped(value: unknown, name: string): unknown {
  let parsed = unstring(value, name)
  while (isFields(parsed)) {
    const [key = "", ...others] = Object.keys(parsed)
    if (others.length > 0 || !WRAPPERS.has(spelling(key))) break
    // In `{task: "Read"}`, the key names a field.
    if (typeof parsed[key] !== "object" && fieldFor(key)) break
    parsed = unstring(parsed[key], name)
  }
  return parsed
}

export function readIDs(value: unknown, name: string): string[] {
  return asList(value, name).flatMap((item) => {
    const parsed = unwrapped(item, name)
    const id = isFields(parsed) ? Object.entries(parsed).find(([key]) => fieldFor(key) === "id")?.[1] : parsed
    if (isEmpty(parsed) || (id !== undefined && isBlank(id))) return []
    const text = asText(id)
    if (text === undefined) throw new Refusal(`${name} takes a list of ids, not ${quote(item)}.`)
    return [text]
  })
}

export function readDrafts(value: unknown, name: string, repairs: Repairs, most = LIMITS.tasks): Draft[] {
  const drafts: Draft[] = []
  const visitList = (list: unknown, level: number, within?: Draft): void => {
    for (const item of asList(list, name, most)) {
      if (level > LIMITS.levels) throw tooDeep()
      visitItem(withLineEnds(unwrapped(item, `An item of ${name}`)), level, within)
      if (drafts.length > most) throw tooMany()
    }
  }
  const visitItem = (item: unknown, level: number, within?: Draft): void => {
    if (Array.isArray(item)) {
      visitList(item, level + 1, within)
    } else if (typeof item === "string" && isChecklist(item)) {
      drafts.push(...checklistDrafts(item, within, repairs))
    } else {
      const named = rename(item, repairs)
      const draft = { ...toDraft(named, repairs), within, ignored: otherFields(item) }
      const usable = draft.id !== undefined || draft.fields.summary !== undefined
      if (usable) drafts.push(draft)
      else repairs.add(`skipped ${quote(item)} in ${name}, which has no id or summary`)
      visitList(named.children, level + 1, usable ? draft : within)
    }
  }
  visitList(value, 1)
  return drafts
}

/** What models fill an unused key with. */
function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0
  return isFields(value) ? Object.keys(value).length === 0 : isBlank(value)
}

export function isListInText(value: unknown): boolean {
  const text = withLineEnds(value)
  return typeof text === "string" && isChecklist(text)
}

/** A checklist whose line ends came as a backslash and an n. In other text, such as `C:\new`, those are meant. */
function withLineEnds(item: unknown): unknown {
  const meant = typeof item === "string" && ESCAPED_LINE.test(item) ? unescaped(item) : undefined
  return meant && isChecklist(meant) ? meant : item
}

/** Some tools take their list as Markdown, so some models send it that way. */
function checklistDrafts(markdown: string, within: Draft | undefined, repairs: Repairs): Draft[] {
  repairs.read("text", "a checklist")
  const drafts = new Map<string | null, Draft>()
  for (const { id, parent_id, ...fields } of fromMarkdown(markdown)) {
    drafts.set(id, { fields, within: drafts.get(parent_id) ?? within })
  }
  return [...drafts.values()]
}

function rename(item: unknown, repairs: Repairs): Named {
  if (!isFields(item)) return typeof item === "string" ? { summary: item } : {}
  const named: Named = {}
  for (const [key, value] of Object.entries(item)) {
    if (isEmpty(value)) continue
    const meant = fieldFor(key)
    // In `{step: 1, title: "Read"}`, the step is no summary.
    const field = meant === "summary" && key !== meant && typeof value === "number" ? "id" : meant
    if (value === "null" && field !== "id" && field !== "summary") continue
    if (!field) continue
    // Our own name wins over a synonym.
    if (key !== field && (field in named || !isEmpty(item[field]))) {
      repairs.add(`ignored the field ${quote(key)}`)
      continue
    }
    repairs.read(key, field)
    named[field] = value
  }
  return named
}

function otherFields(item: unknown): Fields {
  const entries = isFields(item) ? Object.entries(item) : []
  return Object.fromEntries(entries.filter(([key, value]) => !fieldFor(key) && !isEmpty(value)))
}

function toDraft(named: Named, repairs: Repairs): Draft {
  const text = (field: keyof Named): string | undefined => {
    const value = asText(named[field])
    if (value === undefined && !isBlank(named[field])) repairs.add(`ignored the ${field} ${quote(named[field])}`)
    return value
  }
  const word = <Word extends string>(field: keyof Named, lookUp: (word: string) => Word | undefined) => {
    const sent = text(field)
    const known = sent === undefined ? undefined : lookUp(sent)
    if (sent && known) repairs.read(sent.slice(0, 20), known)
    else if (sent) repairs.add(`${quote(sent)} is not a ${field}`)
    return known
  }

  const status = isBlank(named.status) ? checkedStatus(named.checked, repairs) : word("status", statusFor)
  const readers: { [Kind in keyof ValueOfKind]: (field: keyof Named) => ValueOfKind[Kind] | undefined } = {
    text,
    ids(field) {
      const ids = readIDs(named[field], field)
      return ids.length > 0 ? ids : undefined
    },
    priority: (field) => word(field, priorityFor),
    flag: (field) => named[field] === true || undefined,
  }
  const given: Draft["fields"] = {
    parent_id: text("parent_id"),
    status,
    summary: text("summary"),
    ...Object.fromEntries(INPUT_FIELDS.map(([name, { kind }]) => [name, readers[kind](name)])),
  }
  const description = text("description")
  if (description) {
    const field = (["summary", "note"] as const).find((free) => !given[free])
    if (field) given[field] = description
    if (field) repairs.read("description", field)
    else repairs.add('ignored the field "description"')
  }
  const set = Object.entries(given).filter(([, value]) => value !== undefined)
  return {
    id: text("id"),
    fields: Object.fromEntries([...cleared(named.clear, repairs), ...set]),
    oddStatus: status === undefined && !isBlank(named.status),
  }
}

/** The status for `done: true` and the like. */
function checkedStatus(checked: unknown, repairs: Repairs): Status | undefined {
  const word = typeof checked === "boolean" ? String(checked) : (asText(checked) ?? "")
  if (/^(?:true|yes|1)$/i.test(word)) return "done"
  if (/^(?:false|no|0)$/i.test(word)) return "pending"
  if (checked !== undefined) repairs.add(`${quote(checked)} is neither true nor false`)
  return undefined
}

function cleared(value: unknown, repairs: Repairs): [string, null][] {
  const items = asList(value, "clear").filter((item) => !isBlank(item))
  const names = items.flatMap((item) => (asText(item) ?? quote(item)).split(",", CLEARABLE.length + 1))
  return names.flatMap((name): [string, null][] => {
    const field = CLEARABLE.find((clearable) => clearable === fieldFor(name))
    if (!field) repairs.add(`cannot clear ${quote(name)}`)
    return field ? [[field, null]] : []
  })
}
