// Turns what a model sent to `research_log` into an event. What is plain is repaired; the rest is refused.

import { Refusal } from "../../common/errors.ts"
import { type Fields, isFields, quote, spelling, unstring } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { isOwnField } from "../journal/decode.ts"
import {
  type AgentEvent,
  checkSize,
  type EventType,
  type Field,
  fieldsOf,
  goalEvent,
  whatIsMissing,
} from "../journal/event.ts"
import { approachStatusNamed, byKey, directionNamed, keyHolding, outcomeNamed, readType } from "../journal/spellings.ts"
import {
  checkDepth,
  isFiller,
  readList,
  readMeasure,
  readMetrics,
  readObject,
  readReference,
  readTextValue,
} from "../journal/values.ts"
import { convert, multipliedOut } from "../notebook/units.ts"
import { readGoal } from "./read-goal.ts"

export interface LogCall {
  event: AgentEvent
  /** What the type has no field for. It goes into the journal all the same. */
  extra: Fields
  repairs: string[]
}

const STAMPS = ["type", "ts", "session_id", "source"]
const DISCARDED = new Set(["discarded", "discard", "retracted", "retract", "withdrawn"])

export function readCall(input: unknown): LogCall {
  const given = byKey(readFields(input, "Send one event as an object with a type"))
  const sentType = given.get("type")
  for (const key of STAMPS) given.delete(key)
  if (typeof sentType === "string" && spelling(sentType) === "goal") {
    const goal = readGoal(readTextValue(given.get("text") ?? given.get("goal") ?? given.get("title")))
    return { event: goalEvent(goal, true), extra: {}, repairs: [] }
  }

  const type = readType(sentType)
  const repairs = type === sentType ? [] : [`read ${quote(sentType)} as ${type}`]
  const event: AgentEvent = { type }
  for (const field of fieldsOf(type)) {
    const key = keyHolding(given, type, field)
    if (!key) continue
    if (key !== field) repairs.push(`read ${key} as ${field}`)
    Object.assign(event, readField(event, field, given.get(key), repairs))
    given.delete(key)
  }
  const missing = whatIsMissing(event)
  if (missing) throw new Refusal(missing)
  if (given.get("discarded") === true && type === "experiment_end") Object.assign(event, readOutcome("discarded", []))
  return { event, extra: readExtra(given, event, repairs), repairs }
}

/** A tool's input as an object of a size that an event can hold. */
export function readFields(input: unknown, advice: string): Fields {
  const fields = unstring(input, "The input")
  if (!isFields(fields)) throw new Refusal(`${advice}, not ${quote(fields)}.`)
  checkDepth(fields)
  checkSize(fields)
  // Some models wrap the fields, as other logging tools ask them to.
  const { data, ...outer } = fields
  const inner = unstring(data, "data")
  checkDepth(inner)
  return isFields(inner) ? { ...inner, ...outer } : fields
}

function readExtra(given: Map<string, unknown>, event: AgentEvent, repairs: string[]): Fields {
  if (given.get("value") === 0) given.delete("value") // The filler for a number.
  if (event.discarded) given.delete("discarded")
  const names = (keys: Iterable<string>) => some([...keys].map(quote), 4)
  const reserved = [...given.keys()].filter(isOwnField)
  for (const key of reserved) given.delete(key)
  if (reserved.length) repairs.push(`left out ${names(reserved)}, which Logbook sets`)
  if (given.size) repairs.push(`kept ${names(given.keys())}, which ${event.type} does not use`)
  return Object.fromEntries(given)
}

/** `event` has the fields that come before this one. */
function readField(event: AgentEvent, field: Field, given: unknown, repairs: string[]): Partial<AgentEvent> {
  if (field === "value") {
    const measure = readMeasure(given)
    if (!measure) throw new Refusal(`value takes a number such as 1234.5, not ${quote(given)}.`)
    return measure
  }
  if (field === "unit" && event.unit) return reconcileUnits(event, readTextValue(given), repairs)
  if (field === "status" && event.type === "experiment_end") return readOutcome(readTextValue(given), repairs)
  const value = readValue(event.type, field, given, repairs)
  checkDepth({ value })
  return isFiller(value) ? {} : { [field]: value }
}

/** For a value such as "3 s" that comes with the unit "ms". */
function reconcileUnits({ value = 0, unit }: AgentEvent, wanted: string, repairs: string[]): Partial<AgentEvent> {
  const converted = convert({ value, unit }, wanted) ?? (unit === "k" ? multipliedOut({ value, unit }) : undefined)
  if (converted === value) return { unit: wanted }
  const sent = quote(`${value} ${unit}`)
  repairs.push(
    converted === undefined
      ? `left out the unit ${quote(wanted)}, which ${sent} is not in`
      : `read ${sent} as ${converted} ${wanted}`,
  )
  return converted === undefined ? {} : { value: converted, unit: wanted }
}

function readOutcome(sent: string, repairs: string[]): Partial<AgentEvent> {
  if (DISCARDED.has(spelling(sent))) return { status: "failure", discarded: true }
  // An outcome that we cannot read must not make an experiment the best.
  return { status: choose(sent, outcomeNamed(sent) ?? "partial", "", repairs) }
}

function readValue(type: EventType, field: Field, given: unknown, repairs: string[]): unknown {
  if (field === "params") return readObject(given, field)
  if (field === "alternatives") return readList(given)
  if (field === "metrics") return readMetrics(given)
  if (field.endsWith("_id")) return readReference(given)
  const text = readTextValue(given)
  if (field === "better") return choose(text, directionNamed(text), "lower or higher", repairs)
  if (field === "status" && type === "approach") {
    return choose(text, approachStatusNamed(text), "active, succeeded, failed, abandoned or paused", repairs)
  }
  return text
}

function choose(sent: string, word: string | undefined, choices: string, repairs: string[]): string | undefined {
  if (!word) repairs.push(`left out ${quote(sent)}, which is not ${choices}`)
  else if (word !== sent) repairs.push(`read ${quote(sent)} as ${word}`)
  return word
}
