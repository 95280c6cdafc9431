// Reads the value of one field, in whatever shape it was written.
import { Refusal } from "../../common/errors.ts"
import { asText, type Fields, isBlank, isFields, quote, unstring } from "../../common/loose.ts"

export interface Measure {
  value: number
  unit?: string
}

/** Past this a value is an overflow, not a result, and sums of it would overflow too. */
const LARGEST = 1e300
// A comma is taken for a thousands separator only where it cannot be a decimal one.
const NUMBER = /^([-+]?(?:\d{1,3}(?:,\d{3}){2,}|\d{1,3},\d{3}(?=\.)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?)(.*)$/i
const UNIT = /^(?:[\p{L}%°][\p{L}%/²³]{0,15})?$/u

/** A number, also as text and with a unit: `0.5`, `"1e-3"`, `"12 ms"`. */
export function readMeasure(given: unknown): Measure | undefined {
  if (typeof given === "number") return Math.abs(given) <= LARGEST ? { value: given } : undefined
  if (typeof given !== "string" || given.length > 60) return undefined
  const [, digits, rest = ""] = NUMBER.exec(given.trim().replace("−", "-")) ?? []
  const value = Number(digits?.replaceAll(",", ""))
  const unit = rest.trim()
  return Math.abs(value) <= LARGEST && UNIT.test(unit) ? { value, ...(unit && { unit }) } : undefined
}

/** A field by a key that a model chose, which may be `constructor`. */
export function own(fields: Fields, key: string): unknown {
  return Object.hasOwn(fields, key) ? fields[key] : undefined
}

/** What a model sends for a field that it does not mean to set. */
export function isFiller(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isBlank)
  return isBlank(value) || (isFields(value) && Object.keys(value).length === 0)
}

/** A reference such as `parent_id`, for which "none" is no id. */
export function readReference(given: unknown): string | undefined {
  const text = readTextValue(given)
  return /^(null|none)$/i.test(text) ? undefined : text
}

export function readTextValue(given: unknown): string {
  if (Array.isArray(given)) return given.map(readTextValue).filter(Boolean).join("; ")
  return isBlank(given) ? "" : (asText(given) ?? JSON.stringify(given))
}

export function readList(given: unknown): string[] {
  const list = unstring(given, "alternatives")
  return (Array.isArray(list) ? list : [list]).map(readTextValue).filter(Boolean)
}

/** An object, also as JSON text, as `lr=0.1, depth=8` or as a list of keys with values. */
export function readObject(given: unknown, name: string): Fields {
  const value = unstring(given, name)
  if (isFiller(value)) return {}
  if (isFields(value)) return value
  const items: unknown[] = Array.isArray(value) ? value : String(value).split(/[,;\n]/)
  const pairs = items.filter((item) => !isBlank(item)).map(readPair)
  if (pairs.every((pair) => pair !== undefined)) return Object.fromEntries(pairs)
  if (name === "params") return { params: value }
  throw new Refusal(`${name} takes an object such as {"loss": 0.42}, not ${quote(value)}.`)
}

function readPair(item: unknown): [string, unknown] | undefined {
  if (isFields(item)) {
    const key = asText(item.key ?? item.name)
    return key && "value" in item ? [key, item.unit ? `${item.value} ${item.unit}` : item.value] : undefined
  }
  const [, key, value] = /^([^=:\s]+) ?[=:]([^=]+)$/.exec(String(item).trim()) ?? []
  return key && value ? [key, asParameter(value.trim())] : undefined
}

/** A number, if the text is only one. Text that a number would print differently stays text: "3.10" may be a version. */
export function asParameter(text: string): string | number {
  const isNumber = String(Number(text)) === text || /^-?(?:0?\.\d+|\d+(?:\.\d+)?e-\d+)$/i.test(text)
  return isNumber && Number.isFinite(Number(text)) ? Number(text) : text
}

/** Nested metrics get dotted keys. What is not a number stays as it was sent. */
export function readMetrics(given: unknown): Fields {
  const metrics = readObject(given, "metrics")
  const isPlain = (key: string) => typeof metrics[key] === "number" && key !== "" && key === key.trim()
  if (Object.keys(metrics).every(isPlain)) return metrics
  checkDepth(metrics)
  const flatten = (fields: Fields, prefix: string): [string, unknown][] =>
    Object.entries(fields).flatMap(([key, value]) => {
      if (isFields(value)) return flatten(value, `${prefix}${key}.`)
      return isBlank(value) || isBlank(key) ? [] : [[prefix + key.trim(), plainNumber(value)]]
    })
  return Object.fromEntries(flatten(metrics, ""))
}

function plainNumber(given: unknown): unknown {
  const measure = readMeasure(given)
  return measure && !measure.unit ? measure.value : given
}

export function checkDepth(value: unknown): void {
  if (isTooDeep(value)) throw new Refusal("An event nests at most 32 levels deep. Flatten it.")
}

/** Whether a value nests deeper than any real one, and deep enough to overflow the stack of what walks it. */
export function isTooDeep(value: unknown, levels = 32): boolean {
  if (typeof value !== "object" || value === null) return false
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1))
}
