// Finds the numbers in a line of no known format: `loss 0.31`, `time: 12 ms`, `epoch 3, val acc=0.9`.
import { spelling } from "../../common/loose.ts"
import { readMeasure } from "../journal/values.ts"
import { isKnownUnit } from "../notebook/units.ts"
import { inPlainNotation } from "./notations.ts"
import type { Reading, Value } from "./readings.ts"

const MOST_NAME_WORDS = 4
const NAME = /^[\p{L}_][\p{L}\p{N}_./@%-]{0,59}$/u
const NOT_A_NUMBER = /^[-+]?(?:nan|inf|infinity|null|none|\d{1,3}(?:,\d+)+\p{L}*)$/iu
/** Either one number with spaces between its thousands, or a list. */
const SPACED_DIGITS = /^\d{1,3} \d{3}(?!\d)/
/** What separates the items of a line, as in `epoch 3 | loss: 0.31, acc: 0.9`. */
const BETWEEN_ITEMS = /[,;](?!\d)|[|()[\]{}]| - /
const DECORATION = /^[^\p{L}\p{N}_]+/u
const WORD = /^\p{L}[\p{L}_-]*$/u
/** Words that say when a number was printed, and not what it is of. */
const NO_SUBJECT = /^(?:final|done|finished|results?|info|epoch|step|iter|iteration|batch|run)$/i
const MOST_SUBJECT_WORDS = 3

/** With `isMarked`, the line holds nothing but results, so all the words before a sign are a name. */
export function readLine(line: string, wanted: ReadonlySet<string>, isMarked = false): Reading[] {
  // Python prints a dictionary with quotes around its keys. Of one that nests, inner keys could be mistaken for each other.
  const unquoted = line.startsWith("{'") && !line.includes("{", 1) ? line.replaceAll("'", "") : line
  const items = inPlainNotation(unquoted).split(BETWEEN_ITEMS)
  const readings: Reading[] = []
  // The latest words outside any pair say what the following numbers are of: `[val] loss=0.5 acc=0.9`.
  let subject: string[] = []
  let loose: string[] = []
  for (const part of items.flatMap((item) => readItem(wordsOf(item), wanted, isMarked))) {
    if (typeof part === "string") {
      if (WORD.test(part) && !NO_SUBJECT.test(part)) loose.push(part)
      continue
    }
    if (loose.length > 0) [subject, loose] = [loose, []]
    readings.push({ ...part, of: subject.slice(-MOST_SUBJECT_WORDS).join("_") })
  }
  return readings
}

/** A whole text as a value. */
export function readValue(text: string): Value | undefined {
  return readMeasure(text) ?? (NOT_A_NUMBER.test(text) ? text : undefined)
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

/**
 * An item's pairs, and the words outside them. A pair with a sign, or a wanted name of several words, counts anywhere. Any
 * other counts only if the item is nothing but pairs.
 */
function readItem(words: string[], wanted: ReadonlySet<string>, isMarked: boolean): (Reading | string)[] {
  const parts: ({ reading: Reading; isCertain: boolean } | string)[] = []
  let isProse = false
  let start = 0
  for (let at = 1; at < words.length; at++) {
    const sign = isSign(words[at - 1]) ? words[at - 1] : undefined
    if (readValue(words[at] ?? "") === undefined) continue
    const before = words.slice(start, sign ? at - 1 : at)
    const label = before.slice(before.findLastIndex(isSign) + 1)
    const isWanted = !sign && wanted.has(spelling(label.join("")))
    const isWhole = isWanted || ((sign === ":" || isMarked) && label.length <= MOST_NAME_WORDS)
    const nameWords = isWhole ? label : label.slice(-1)
    const name = nameWords.join("_")
    const [value, length] = valueAt(words, at, sign !== undefined, isWanted)
    parts.push(...before.slice(0, before.length - nameWords.length))
    const isCertain = sign !== undefined || (isWanted && label.length > 1)
    if (value !== undefined && NAME.test(name)) parts.push({ reading: { name, value }, isCertain })
    isProse ||= !sign && label.length !== 1
    at += length - 1
    start = at + 1
  }
  isProse ||= start < words.length
  return [...parts, ...words.slice(start)].flatMap((part): (Reading | string)[] => {
    if (typeof part === "string") return [part]
    return [part.isCertain || !isProse ? part.reading : part.reading.name]
  })
}

/** The value that starts at a word, and how many words it takes. */
function valueAt(words: string[], at: number, isSigned: boolean, isWanted: boolean): [Value | undefined, number] {
  const [word = "", next = "", following = ""] = words.slice(at, at + 3)
  if (isSigned && SPACED_DIGITS.test(`${word} ${next}`)) return [`${word} ${next}`, 2]
  // An unknown word is a unit at the end of `name: 12 frames`, or after the goal's metric. "Ran 5 tests" is no measurement.
  const mayBeUnit = isSigned ? following === "" : isWanted && readValue(following) === undefined
  const isUnit = !isSign(following) && (isKnownUnit(next) || mayBeUnit)
  const withUnit = isUnit && next ? readMeasure(`${word} ${next}`) : undefined
  if (withUnit) return [withUnit, 2]
  const value = readValue(word)
  return [value, typeof value === "string" && isUnit ? 2 : 1]
}

function isSign(word: string | undefined): boolean {
  return word === ":" || word === "="
}
