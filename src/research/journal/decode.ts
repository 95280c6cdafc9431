// Turns a stored line into an event. What it makes of a line must never change, so it shares no rule with the repair of
// a model's input in `input/`, only the format's own spellings.
import * as v from "valibot"
import { Refusal } from "../../common/errors.ts"
import { asText, type Fields, quote } from "../../common/loose.ts"
import {
  type AgentEvent,
  COMPARISONS,
  type EventType,
  type Field,
  fieldsOf,
  type JournalEntry,
  type OwnFields,
  whatIsMissing,
} from "./event.ts"
import { approachStatusNamed, byKey, directionNamed, keyHolding, outcomeNamed, readType } from "./spellings.ts"
import {
  checkDepth,
  isFiller,
  readList,
  readMeasure,
  readMetrics,
  readObject,
  readReference,
  readTextValue,
} from "./values.ts"

const finite = v.pipe(v.number(), v.finite())
const commit = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/))
const limit = v.object({ metric: v.string(), is: v.picklist(COMPARISONS), value: finite, unit: v.optional(v.string()) })

/** Taken only in exactly this shape: in a line of another tool, such a key may mean something else. */
const EXACT_FIELDS = new Map(
  Object.entries({
    command: v.string(),
    asked_id: v.string(),
    measured: v.boolean(),
    runs: v.pipe(v.number(), v.integer(), v.minValue(1)),
    ranges: v.record(v.string(), v.strictTuple([finite, finite])),
    samples: v.record(v.string(), v.array(finite)),
    snapshot: commit,
    wrote: v.array(v.string()),
    edited: v.array(v.string()),
    start_snapshot: commit,
    code_id: v.string(),
    dirty: v.boolean(),
    branch: v.string(),
    discarded: v.boolean(),
    limits: v.array(limit),
    new_series: v.boolean(),
  } satisfies Record<keyof OwnFields | "command", v.GenericSchema>),
)

export function isOwnField(key: string): boolean {
  return key !== "command" && EXACT_FIELDS.has(key)
}

/** Undefined for a line that the notebook has no use for. Throws a `Refusal` for one that cannot be read. */
export function decodeEvent(line: Fields): JournalEntry["event"] | undefined {
  const automatic = asText(line.type)?.toLowerCase()
  if (automatic === "status" || automatic === "progress") return undefined
  if (automatic === "session_start" || automatic === "session_end") return { type: automatic }
  checkDepth(line)
  const given = byKey(line)
  const type = readType(given.get("type"))
  const event: AgentEvent & Fields = { type }
  for (const field of fieldsOf(type)) {
    const key = keyHolding(given, type, field)
    if (!key) continue
    const value = decodeField(type, field, given.get(key))
    if (field === "value") Object.assign(event, value)
    else if (!isFiller(value)) Object.assign(event, { [field]: value })
    given.delete(key)
  }
  for (const [key, shape] of EXACT_FIELDS) if (key in line && v.is(shape, line[key])) event[key] = line[key]
  // Version 0.2 stored a goal as a `metric` with limits.
  if (type === "metric" && event.limits && event.better) event.type = "goal"
  const missing = whatIsMissing(event)
  if (missing) throw new Refusal(missing)
  return event
}

function decodeField(type: EventType, field: Field, stored: unknown): unknown {
  switch (field) {
    case "value": {
      const measure = readMeasure(stored)
      if (measure) return measure
      throw new Refusal(`Its value ${quote(stored)} is not a number.`)
    }
    case "params": {
      const params = readObject(stored, field)
      checkDepth(params)
      return params
    }
    case "metrics":
      return readMetrics(stored)
    case "alternatives":
      return readList(stored)
    case "better":
      return directionNamed(readTextValue(stored))
    case "status":
      if (type === "approach") return approachStatusNamed(readTextValue(stored))
      return type === "experiment_end" ? (outcomeNamed(readTextValue(stored)) ?? "partial") : readTextValue(stored)
    default:
      return field.endsWith("_id") ? readReference(stored) : readTextValue(stored)
  }
}
