// Finds the numbers in a command's output: `loss 0.31`, `time: 12 ms`, `acc=0.9`, `METRIC loss=0.31`, a last line of JSON.
import { stripVTControlCharacters } from "node:util"
import { isFields } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import { isTooDeep, type Measure, readMeasure, readMetrics } from "../journal/values.ts"
import { isKnownUnit } from "../notebook/units.ts"

/** A value that should be a number and is none, such as `nan` or `1,234`, stays text. */
export type Found = Measure | string
type Pair = [name: string, value: Found]

const LONGEST_LINE = 2000
const LONGEST_JSON = 1 << 18
const MOST_NAME_WORDS = 4
const NAME = /^[\p{L}_][\p{L}\p{N}_./@%-]{0,59}$/u
const NOT_A_NUMBER = /^[-+]?(?:nan|inf|infinity|\d{1,3}(?:,\d+)+\p{L}*)$/iu
/** What parts the items of a line, as in `epoch 3 | loss: 0.31, acc: 0.9`. */
const BETWEEN_ITEMS = /[,;](?!\d)|[|()[\]{}]| - /
const DECORATION = /^[^\p{L}\p{N}_]+/u

/** Of several values for a name the last counts, but a `METRIC` line or the JSON comes before any other line. */
export function* readOutput(output: string): Steps<Map<string, Found>> {
  const plain = new Map<string, Found>()
  const marked = new Map<string, Found>()
  let last = ""
  for (const [raw] of output.matchAll(/[^\r\n]+/g)) {
    const line = raw.length > LONGEST_JSON ? "…" : stripVTControlCharacters(raw).trim()
    last = line || last
    const isMarked = /^METRIC\s/.test(line)
    const pairs = line.length > LONGEST_LINE ? [] : readLine(isMarked ? line.slice("METRIC".length) : line)
    for (const pair of pairs) (isMarked ? marked : plain).set(...pair)
    yield
  }
  for (const pair of readJSON(last)) marked.set(...pair)
  for (const [name, value] of plain) if (!marked.has(name)) marked.set(name, value)
  return marked
}

function readJSON(line: string): Pair[] {
  let value: unknown
  try {
    value = JSON.parse(line)
  } catch {
    return []
  }
  if (!isFields(value) || isTooDeep(value)) return []
  return Object.entries(readMetrics(value)).flatMap(([name, given]): Pair[] => {
    const measure = readMeasure(given)
    return measure && name.length <= 100 ? [[name, measure]] : []
  })
}

function readLine(line: string): Pair[] {
  // Python prints a dictionary with quotes around its keys. In JSON that is not the last line, nesting would be lost.
  const unquoted = line.startsWith("{'") && !line.includes("{", 1) ? line.replaceAll("'", "") : line
  return unquoted.split(BETWEEN_ITEMS).flatMap((item) => readItem(item.replace(DECORATION, "")))
}

/** Pairs that have a `:` or an `=` count anywhere. Those without count only if the item has no other words. */
function readItem(item: string): Pair[] {
  const words = item
    .replace(/^([\p{L}_][\p{L}\p{N}_]*):(?=[-\d.])/u, "$1: ")
    .replace(/\s*(=|:(?=\s))\s*/g, " $1 ")
    .replace(/\.\s*$/, "")
    .split(/\s+/)
    .filter(Boolean)
  const all: Pair[] = []
  const signed: Pair[] = []
  let isProse = false
  let start = 0
  for (let at = 1; at < words.length; at++) {
    const sign = isSign(words[at - 1]) ? words[at - 1] : undefined
    const [value, length] = readValue(words, at, sign !== undefined)
    if (value === undefined) continue
    const before = words.slice(start, sign ? at - 1 : at)
    const label = before.slice(before.findLastIndex(isSign) + 1)
    const name = sign === ":" && label.length <= MOST_NAME_WORDS ? label.join("_") : label.at(-1)
    if (name && NAME.test(name)) for (const list of sign ? [all, signed] : [all]) list.push([name, value])
    isProse ||= !sign && label.length !== 1
    at += length - 1
    start = at + 1
  }
  return isProse || start < words.length ? signed : all
}

/** The value that starts at a word, and how many words it takes. */
function readValue(words: string[], at: number, isSigned: boolean): [Found | undefined, number] {
  const [word = "", next = ""] = words.slice(at, at + 2)
  // An unknown word after a number is its unit only at the end of `name: 12 frames`; "Ran 5 tests" is no measurement.
  const isUnit = !isSign(words[at + 2]) && (isKnownUnit(next) || (isSigned && at + 2 === words.length))
  const withUnit = isUnit ? readMeasure(`${word} ${next}`) : undefined
  if (withUnit) return [withUnit, 2]
  return NOT_A_NUMBER.test(word) ? [word, isUnit ? 2 : 1] : [readMeasure(word), 1]
}

function isSign(word: string | undefined): boolean {
  return word === ":" || word === "="
}
