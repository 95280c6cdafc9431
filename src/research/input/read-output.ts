// Finds the numbers in a command's output: `loss 0.31`, `time: 12 ms`, `acc=0.9`, `METRIC loss=0.31`, a JSON object.
import { stripVTControlCharacters } from "node:util"
import { isFields, parseJSON, spelling } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import { isTooDeep, type Measure, readMeasure, readMetrics } from "../journal/values.ts"
import { isKnownUnit } from "../notebook/units.ts"
import { inPlainNotation } from "./notations.ts"

/** A value that should be a number and is none, such as `nan` or `1,234`, stays text. */
export type Found = Measure | string
type Pair = [name: string, value: Found]

const LONGEST_LINE = 2000
const LONGEST_JSON = 1 << 18
const MOST_NAME_WORDS = 4
const NAME = /^[\p{L}_][\p{L}\p{N}_./@%-]{0,59}$/u
const NOT_A_NUMBER = /^[-+]?(?:nan|inf|infinity|null|none|\d{1,3}(?:,\d+)+\p{L}*)$/iu
/** Either one number with spaces between its thousands, or a list. */
const SPACED_DIGITS = /^\d{1,3} \d{3}(?!\d)/
/** What separates the items of a line, as in `epoch 3 | loss: 0.31, acc: 0.9`. */
const BETWEEN_ITEMS = /[,;](?!\d)|[|()[\]{}]| - /
const DECORATION = /^[^\p{L}\p{N}_]+/u

/**
 * Of several values for a name the last counts, but a `METRIC` line or JSON at the very end comes before any other line.
 * `wanted` are the goal's metrics. They are also found where several words and no sign precede a number: `val loss 1.8`.
 */
export function* readRunOutput(output: string, wanted: readonly string[] = []): Steps<Map<string, Found>> {
  const spellings = new Set(wanted.map(spelling))
  const plain = new Map<string, Found>()
  const marked = new Map<string, Found>()
  let closingJSON: Pair[] = []
  /** Where a JSON object that is printed over several lines began. */
  let opening: number | undefined
  for (const { 0: raw, index } of output.matchAll(/[^\r\n]+/g)) {
    yield
    const line = raw.length > LONGEST_JSON ? "…" : stripVTControlCharacters(raw).trim()
    if (!line) continue
    if (raw === "{") opening = index
    closingJSON = readJSON(raw === "}" && opening !== undefined ? output.slice(opening, index + 1) : line)
    if (raw === "}") opening = undefined
    const isMarked = /^METRIC\s/.test(line)
    const pairs = closingJSON.length > 0 ? closingJSON : readLine(line.replace(/^METRIC\s/, ""), spellings)
    for (const pair of pairs) (isMarked ? marked : plain).set(...pair)
  }
  for (const pair of closingJSON) marked.set(...pair)
  for (const [name, value] of plain) if (!marked.has(name)) marked.set(name, value)
  return marked
}

function readJSON(text: string): Pair[] {
  if (!/^\{\s*"/.test(text) || text.length > LONGEST_JSON) return []
  // A result that is not a number is `NaN` in Python's JSON, and `null` in JavaScript's.
  const value = parseJSON(text.replace(/(?<=": ?)(?:NaN|-?Infinity|null)(?=\s*[,}])/g, '"$&"'))
  if (!isFields(value) || isTooDeep(value)) return []
  return Object.entries(readMetrics(value)).flatMap(([name, given]): Pair[] => {
    const found = readMeasure(given) ?? (typeof given === "string" && NOT_A_NUMBER.test(given) && given)
    return found && name.length <= 100 ? [[name, found]] : []
  })
}

function readLine(line: string, wanted: ReadonlySet<string>): Pair[] {
  if (line.length > LONGEST_LINE) return []
  // Python prints a dictionary with quotes around its keys. Of one that nests, inner keys could be mistaken for each other.
  const unquoted = line.startsWith("{'") && !line.includes("{", 1) ? line.replaceAll("'", "") : line
  const items = inPlainNotation(unquoted).split(BETWEEN_ITEMS)
  return items.flatMap((item) => readItem(wordsOf(item), wanted))
}

/** A `:` or `=` after a name is a word of its own: a sign. */
function wordsOf(item: string): string[] {
  return item
    .replace(DECORATION, "")
    .replace(/^([\p{L}_][\p{L}\p{N}_]*):(?=[-\d.])/u, "$1: ")
    .replace(/\s*(=|:(?=\s))\s*/g, " $1 ")
    .replace(/\.\s*$/, "")
    .split(/\s+/)
    .filter(Boolean)
}

/** A pair with a sign or a wanted name counts anywhere. Any other counts only if the item is nothing but pairs. */
function readItem(words: string[], wanted: ReadonlySet<string>): Pair[] {
  const pairs: { pair: Pair; isCertain: boolean }[] = []
  let isProse = false
  let start = 0
  for (let at = 1; at < words.length; at++) {
    const sign = isSign(words[at - 1]) ? words[at - 1] : undefined
    const [value, length] = readValue(words, at, sign !== undefined)
    if (value === undefined) continue
    const before = words.slice(start, sign ? at - 1 : at)
    const label = before.slice(before.findLastIndex(isSign) + 1)
    const isWanted = label.length > 1 && wanted.has(spelling(label.join("")))
    const name = isWanted || (sign === ":" && label.length <= MOST_NAME_WORDS) ? label.join("_") : label.at(-1)
    if (name && NAME.test(name)) pairs.push({ pair: [name, value], isCertain: isWanted || sign !== undefined })
    isProse ||= !sign && label.length !== 1
    at += length - 1
    start = at + 1
  }
  isProse ||= start < words.length
  return pairs.filter(({ isCertain }) => isCertain || !isProse).map(({ pair }) => pair)
}

/** The value that starts at a word, and how many words it takes. */
function readValue(words: string[], at: number, isSigned: boolean): [Found | undefined, number] {
  const [word = "", next = ""] = words.slice(at, at + 2)
  if (isSigned && SPACED_DIGITS.test(`${word} ${next}`)) return [`${word} ${next}`, 2]
  // An unknown word after a number is its unit only at the end of `name: 12 frames`; "Ran 5 tests" is no measurement.
  const isUnit = !isSign(words[at + 2]) && (isKnownUnit(next) || (isSigned && at + 2 === words.length))
  const withUnit = isUnit ? readMeasure(`${word} ${next}`) : undefined
  if (withUnit) return [withUnit, 2]
  return NOT_A_NUMBER.test(word) ? [word, isUnit ? 2 : 1] : [readMeasure(word), 1]
}

function isSign(word: string | undefined): boolean {
  return word === ":" || word === "="
}
