// Finds the numbers in a command's output: in plain lines, tools' results, tables, JSON and a test runner's counts.
import { stripVTControlCharacters } from "node:util"
import { isFields, parseJSON, spelling } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import { CountsReader } from "../../proof/output/counts.ts"
import { readMeasure } from "../journal/values.ts"
import { readLine, readValue } from "./line.ts"
import { TEST_COUNT } from "./notations.ts"
import { type Found, type Reading, Readings } from "./readings.ts"
import { TableReader } from "./table.ts"
import { readToolLine } from "./tools.ts"

const LONGEST_LINE = 2000
const LONGEST_JSON_NAME = 100
const METRIC = /^METRIC\s/

/**
 * Of several values for a name the last counts, but a `METRIC` line or JSON at the very end comes before any other line.
 * `wanted` are the goal's metrics. They are also found where several words and no sign precede a number: `val loss 1.8`.
 */
export function* readRunOutput(output: string, wanted: readonly string[] = []): Steps<Map<string, Found>> {
  const spellings = new Set(wanted.map(spelling))
  const [readings, table, tests] = [new Readings(), new TableReader(), new CountsReader()]
  const marked = new Map<string, Reading>()
  let closingJSON: Reading[] = []
  /** Where a JSON object that is printed over several lines began. */
  let opening: number | undefined
  let title = ""
  let hasTestCount = false
  for (const { 0: raw, index } of output.matchAll(/[^\r\n]+/g)) {
    yield
    const line = stripVTControlCharacters(raw).trim()
    if (!line) continue
    if (raw === "{") opening = index
    closingJSON = yield* readJSON(raw === "}" && opening !== undefined ? output.slice(opening, index + 1) : line)
    if (raw === "}") opening = undefined
    for (const reading of closingJSON) readings.add(reading)
    if (closingJSON.length > 0 || line.length > LONGEST_LINE) continue

    if (METRIC.test(line)) {
      for (const { name, value } of readLine(line.replace(METRIC, ""), spellings, true))
        marked.set(name, { name, value })
      continue
    }
    tests.read(raw)
    hasTestCount ||= line.search(TEST_COUNT) >= 0
    const found = readToolLine(line, title) ?? table.read(line, title) ?? readLine(line, spellings)
    for (const reading of found) readings.add(reading)
    if (found.length === 0) title = line
  }

  const { passed = 0, failed = 0, skipped = 0 } = tests.counts ?? {}
  const hasRunnersCounts = passed + failed > 0
  for (const [name, value] of Object.entries({ passed, failed, ...(skipped > 0 && { skipped }) })) {
    // `2 passed` also says that none failed.
    if (hasRunnersCounts || (hasTestCount && !tests.counts && !readings.has(name)))
      readings.override({ name, value: { value } })
  }
  if (tests.counts && !hasRunnersCounts && hasTestCount) readings.override({ name: "failed", value: "no test ran" })
  const certain = [...marked.values(), ...closingJSON]
  for (const reading of certain) readings.override(reading)
  const found = yield* readings.named(wanted)
  // They come first, since only so many metrics are kept.
  return new Map([...certain.flatMap(({ name, value }) => (found.has(name) ? [[name, value] as const] : [])), ...found])
}

/** Nested numbers get dotted names. */
function* readJSON(text: string): Steps<Reading[]> {
  if (!/^\{\s*"/.test(text)) return []
  // A result that is not a number is `NaN` in Python's JSON, and `null` in JavaScript's.
  const parsed = parseJSON(text.replace(/(?<=": ?)(?:NaN|-?Infinity|null)(?=\s*[,}])/g, '"$&"'))
  const readings: Reading[] = []
  function* collect(given: unknown, name: string): Steps {
    yield
    if (name.length > LONGEST_JSON_NAME) return
    if (isFields(given)) {
      for (const key in given) if (key.trim()) yield* collect(given[key], name ? `${name}.${key.trim()}` : key.trim())
    }
    const value = typeof given === "string" ? readValue(given) : readMeasure(given)
    if (value !== undefined) readings.push({ name, value })
  }
  yield* collect(parsed, "")
  return readings
}
