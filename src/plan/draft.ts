// Reads tasks as they were sent into drafts: flat, under our field names, with only the fields that were given.
import { Refusal } from "../common/errors.ts"
import { asText, type Fields, isBlank, isFields, quote, unstring } from "../common/loose.ts"
import { count } from "../common/words.ts"
import type { Repairs } from "./repairs.ts"
import { fieldFor, priorityFor, statusFor } from "./synonyms.ts"
import { LIMITS, OPTIONAL_FIELDS, type TaskPatch } from "./task.ts"

export interface Draft {
  id?: string
  fields: Omit<TaskPatch, "id">
  /** The draft that this one was nested in. */
  within?: Draft
  /** It came with a status that we don't know. */
  oddStatus?: boolean
}

type Named = Partial<Record<NonNullable<ReturnType<typeof fieldFor>>, unknown>>

const CLEARABLE = ["parent_id", ...OPTIONAL_FIELDS] as const

export function tooMany(amount: number): Refusal {
  const limit = count(LIMITS.tasks, "task")
  return new Refusal(`A plan holds at most ${limit}, not ${amount}. Merge small tasks or remove finished ones.`)
}

export function tooDeep(): Refusal {
  return new Refusal(`Tasks nest at most ${LIMITS.levels} levels deep. Move some of them up.`)
}

/** Any stringified or lone value as a list. */
export function asList(value: unknown, name: string): unknown[] {
  const parsed = unstring(value, name)
  if (isBlank(parsed)) return []
  return Array.isArray(parsed) ? parsed : [parsed]
}

export function readIDs(value: unknown, name: string): string[] {
  return asList(value, name).flatMap((item) => {
    const parsed = unstring(item, name)
    const id = isFields(parsed) ? Object.entries(parsed).find(([key]) => fieldFor(key) === "id")?.[1] : parsed
    if (isBlank(parsed) || (id !== undefined && isBlank(id))) return []
    const text = asText(id)
    if (text === undefined) throw new Refusal(`${name} takes a list of ids, not ${quote(item)}.`)
    return [text]
  })
}

export function readDrafts(value: unknown, name: string, repairs: Repairs, most = LIMITS.tasks): Draft[] {
  const drafts: Draft[] = []
  const visit = (list: unknown, level: number, within?: Draft): void => {
    const items = asList(list, name).flat()
    if (drafts.length + items.length > most) throw tooMany(drafts.length + items.length)
    if (level > LIMITS.levels && items.length > 0) throw tooDeep()
    for (const item of items) {
      const parsed = unstring(item, `An item of ${name}`)
      const named = typeof parsed === "string" ? { summary: parsed } : isFields(parsed) ? rename(parsed, repairs) : {}
      const draft = { ...toDraft(named, repairs), within }
      const usable = draft.id !== undefined || draft.fields.summary !== undefined
      if (usable) drafts.push(draft)
      else repairs.add(`skipped ${quote(item)} in ${name}, which has no id or summary`)
      visit(named.children, level + 1, usable ? draft : within)
    }
  }
  visit(value, 1)
  return drafts
}

function rename(item: Fields, repairs: Repairs): Named {
  const named: Named = {}
  for (const [key, value] of Object.entries(item)) {
    if (isBlank(value) || (Array.isArray(value) && value.length === 0)) continue
    const field = fieldFor(key)
    // Our own name wins over a synonym.
    if (!field || (key !== field && !isBlank(item[field] ?? named[field]))) {
      repairs.add(`ignored the field ${quote(key)}`)
      continue
    }
    repairs.read(key, field)
    named[field] = value
  }
  return named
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

  const [summary, description] = [text("summary"), text("description")]
  const checked = text("status") === undefined ? { true: "done" as const, false: "pending" as const } : {}
  const status = word("status", statusFor) ?? checked[String(named.checked) as "true" | "false"]
  const parent = text("parent_id")
  const dependencies = readIDs(named.depends_on, "depends_on")
  const given: Draft["fields"] = {
    parent_id: parent === "null" ? undefined : parent,
    status,
    summary: summary ?? description,
    note: text("note") ?? (summary && description),
    priority: word("priority", priorityFor),
    active_form: text("active_form"),
    depends_on: dependencies.length ? dependencies : undefined,
  }
  const set = Object.entries(given).filter(([, value]) => value !== undefined)
  return {
    id: text("id"),
    fields: Object.fromEntries([...cleared(named.clear, repairs), ...set]),
    oddStatus: status === undefined && !isBlank(named.status),
  }
}

function cleared(value: unknown, repairs: Repairs): [string, null][] {
  const names = asList(value, "clear").flatMap((item) => (asText(item) ?? quote(item)).split(","))
  return names.flatMap((name): [string, null][] => {
    const field = CLEARABLE.find((clearable) => clearable === fieldFor(name))
    if (!field && name !== '""') repairs.add(`cannot clear ${quote(name)}`)
    return field ? [[field, null]] : []
  })
}
