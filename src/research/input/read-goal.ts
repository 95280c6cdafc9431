// Reads a goal such as "min length, time < 2000".
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import type { Goal, Limit } from "../journal/event.ts"
import { directionNamed } from "../journal/spellings.ts"
import { readMeasure } from "../journal/values.ts"

const LONGEST = 500
const EXAMPLE =
  'Write one metric to lower or raise, then any limits, such as "min loss, time < 2000" or "max accuracy".'
const NAME = /^[\p{L}_][\p{L}\p{N}_./@%=-]*$/u
// A comma between digits is left in its number, which is then read or refused as any other.
const SEPARATOR = /(?:,(?!\d)|[;\n]|&&|\s(?:and|with|while|where|keeping|subject to|s\.t\.)(?=\s))/i
const LIMIT = /^(\S+?) ?(<=|>=|<|>|≤|≥) ?(.+)$/
const SIGNS: Record<string, Limit["is"]> = { "≤": "<=", "≥": ">=" }

export function readGoal(text: string): Goal {
  if (text.length > LONGEST) throw new Refusal(`A goal is at most ${LONGEST} characters. ${EXAMPLE}`)
  const [aim = "", ...limits] = text
    .replace(/\.$/, "")
    .split(SEPARATOR)
    .map((part) => part.trim().replace(/\s+/g, " "))
    .filter(Boolean)
  return { ...readAim(aim), limits: limits.map(readLimit) }
}

function readAim(text: string): Omit<Goal, "limits"> {
  const [first = "", second = "", ...more] = text.split(/[ :()]+/).filter(Boolean)
  // "min loss" comes before "loss lower", so that "max low" is about the metric "low".
  const [better, metric] = directionNamed(first) ? [directionNamed(first), second] : [directionNamed(second), first]
  if (better && NAME.test(metric) && more.length === 0) return { metric, better }
  throw new Refusal(`The goal cannot be read at ${quote(text)}. ${EXAMPLE}`)
}

function readLimit(text: string): Limit {
  const [, metric = "", sign = "", bound] = LIMIT.exec(text) ?? []
  const measure = readMeasure(bound)
  if (measure && NAME.test(metric)) return { metric, is: SIGNS[sign] ?? (sign as Limit["is"]), ...measure }
  throw new Refusal(`The goal cannot be read at ${quote(text)}. ${EXAMPLE}`)
}
