// Turns what a model sent, or a journal's line, into an event. What is plain is repaired; the rest is refused.
import { Refusal } from "../../common/errors.ts"
import { type Fields, isFields, quote, spelling, unstring } from "../../common/loose.ts"
import { count, some } from "../../common/words.ts"
import { type AgentEvent, EVENT_BYTES, EVENT_TYPES, type EventType, FIELDS, type Field } from "../journal/event.ts"
import { approachStatus, direction, outcome, STAND_INS, typeNamed } from "./synonyms.ts"
import { isFiller, isTooDeep, readList, readMeasure, readMetrics, readObject, readText } from "./values.ts"

export interface Reading {
  event: AgentEvent
  /** What the type has no field for. It goes into the journal all the same. */
  extra: Fields
  repairs: string[]
}

/** Taken, though not advertised: with these, one `experiment_end` can tell of a whole experiment. */
const ALSO: Partial<Record<EventType, Field[]>> = {
  experiment_end: ["name", "params", "approach_id", "hypothesis_id", "commit"],
  metric: ["experiment_id"],
}

/** An event needs one of these. */
const CONTENT: Record<EventType, Field[]> = {
  approach: ["title", "description", "status", "parent_id"],
  hypothesis: ["text", "status", "approach_id"],
  experiment_start: ["name", "params", "id"],
  experiment_end: ["status", "summary", "metrics"],
  metric: ["value", "better"],
  decision: ["choice", "question", "reasoning"],
  insight: ["text", "evidence"],
  direction: ["to", "reason", "from", "to_approach_id", "from_approach_id"],
  blocker: ["title", "description", "severity"],
  blocker_resolved: ["blocker_id", "fix"],
}

const STAMPS = ["ts", "session_id", "source"]
const KEYS = [...STAMPS, "type", ...Object.values(FIELDS).flat()]
const EXACT = new Set(KEYS)
const BY_SPELLING = new Map(KEYS.map((key) => [spelling(key), key]))

/** A tool call's input. */
export function readCall(input: unknown): Reading {
  const fields = unstring(input, "The input")
  if (!isFields(fields)) throw new Refusal(`Send one event as an object with a type, not ${quote(fields)}.`)
  checkDepth(fields)
  checkSize(fields)
  // Some models wrap the fields, as other logging tools ask them to.
  const { data, ...outer } = fields
  const inner = unstring(data, "data")
  return readEvent(isFields(inner) ? { ...inner, ...outer } : fields)
}

export function checkSize(event: object): void {
  const bytes = Buffer.byteLength(JSON.stringify(event))
  if (bytes <= EVENT_BYTES) return
  throw new Refusal(`An event is at most 64 kB, and this has ${count(bytes, "byte")}. Put long output in a file.`)
}

function checkDepth(value: unknown): void {
  if (isTooDeep(value)) throw new Refusal("An event nests at most 32 levels deep. Flatten it.")
}

export function readEvent(fields: Fields): Reading {
  checkDepth(fields)
  const given = new Map<string, unknown>()
  for (const [key, value] of Object.entries(fields)) {
    if (!isFiller(value)) given.set(EXACT.has(key) ? key : (BY_SPELLING.get(spelling(key)) ?? key), value)
  }
  const type = readType(given.get("type"))
  const repairs = type === given.get("type") ? [] : [`read ${quote(given.get("type"))} as ${type}`]
  const event: AgentEvent = { type }
  for (const field of [...FIELDS[type], ...(ALSO[type] ?? [])]) {
    const key = given.has(field) ? field : STAND_INS[type][field]?.find((other) => given.has(other))
    if (!key) continue
    if (key !== field) repairs.push(`read ${key} as ${field}`)
    Object.assign(event, readField(type, field, given.get(key), repairs))
    given.delete(key)
  }
  if (type === "metric" && !event.key) throw new Refusal(`metric needs a key. ${expected(type)}`)
  if (!CONTENT[type].some((field) => field in event)) throw new Refusal(`This ${type} is empty. ${expected(type)}`)
  for (const key of [...STAMPS, "type"]) given.delete(key)
  if (given.get("value") === 0) given.delete("value") // The filler for a number.
  if (given.size) repairs.push(`kept ${some([...given.keys()].map(quote), 4)}, which ${type} does not use`)
  return { event, extra: Object.fromEntries(given), repairs }
}

function expected(type: EventType): string {
  return `Its fields are ${FIELDS[type].join(", ")}.`
}

function readType(given: unknown): EventType {
  const type = typeof given === "string" && (Object.hasOwn(FIELDS, given) ? (given as EventType) : typeNamed(given))
  if (type) return type
  const fault = given === undefined ? "The type is missing" : `There is no type ${quote(given)}`
  throw new Refusal(`${fault}. The types are ${EVENT_TYPES.join(", ")}.`)
}

function readField(type: EventType, field: Field, given: unknown, repairs: string[]): Partial<AgentEvent> {
  if (field === "value") {
    const measure = readMeasure(given)
    if (!measure) throw new Refusal(`value takes a number such as 1234.5, not ${quote(given)}.`)
    return measure
  }
  const value = readValue(type, field, given, repairs)
  checkDepth(value)
  return isFiller(value) ? {} : { [field]: value }
}

function readValue(type: EventType, field: Field, given: unknown, repairs: string[]): unknown {
  if (field === "params") return readObject(given, field)
  if (field === "alternatives") return readList(given)
  if (field === "metrics") {
    const metrics = readObject(given, field)
    checkDepth(metrics)
    return readMetrics(metrics)
  }
  const text = readText(given)
  if (field === "better") return choose(text, direction(text), "lower or higher", repairs)
  if (field === "status" && type === "approach") {
    return choose(text, approachStatus(text), "active, succeeded, failed, abandoned or paused", repairs)
  }
  // An outcome that we cannot read must not make an experiment the best.
  if (field === "status" && type === "experiment_end") return choose(text, outcome(text) ?? "partial", "", repairs)
  return field.endsWith("_id") && /^(null|none)$/i.test(text) ? undefined : text
}

function choose(sent: string, word: string | undefined, choices: string, repairs: string[]): string | undefined {
  if (!word) repairs.push(`left out ${quote(sent)}, which is not ${choices}`)
  else if (word !== sent) repairs.push(`read ${quote(sent)} as ${word}`)
  return word
}
