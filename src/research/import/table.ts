// Reads a results.tsv: a header, and a row for each run with its numbers and, mostly, a commit, status and description.

import { Refusal } from "../../common/errors.ts"
import { quote, spelling, vocabulary } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import type { Better } from "../journal/event.ts"
import type { Measure } from "../journal/values.ts"
import { isFilled, splitTable, type TableRow } from "./cells.ts"
import { type Choice, type ForeignLog, type ForeignRun, type ImportedStatus, readCommit, readTime } from "./log.ts"
import { readNumbers } from "./numbers.ts"
import { verdictColumn, verdictOf } from "./verdicts.ts"

const MOST_COLUMNS = 1000
/** With fewer kept runs than this, a steady trend among them may be chance. */
const FEWEST_FOR_TREND = 3
const NAME_TELLS: [RegExp, Better][] = [
  [/(^|[^a-z])(bpb|loss|perplexity|latency)([^a-z]|$)/i, "lower"],
  [/(^|[^a-z])(acc|accuracy|throughput)([^a-z]|$)/i, "higher"],
]

/** The columns that are not metrics. */
const roleOf = vocabulary({
  commit: "sha hash commit_hash git_commit revision",
  status: "outcome verdict decision",
  description: "name notes note summary change idea",
  timestamp: "date datetime",
  bookkeeping: "id run iteration iter experiment exp index round no delta delta_pct",
})

interface NumberColumn {
  key: string
  /** For each row. */
  values: (Measure | undefined)[]
}

export function readResultsTable(text: string, choice: Choice): ForeignLog {
  const { header, rows: all, delimiter } = splitTable(text)
  if (header.length > MOST_COLUMNS) throw new Refusal(`The table has over ${MOST_COLUMNS} columns. Keep fewer.`)
  const roles = header.map((heading) => (spelling(heading) ? roleOf(heading) : "bookkeeping"))
  const cell = ({ cells }: TableRow, role: ReturnType<typeof roleOf>) => cells[roles.indexOf(role)] ?? ""
  const skipped = new Map<TableRow, string>()
  const verdicts = new Map<TableRow, ImportedStatus>()
  for (const row of all) {
    // Separators in a description that ends the row do no harm. Anywhere else they shift the columns.
    if (roles.at(-1) === "description") row.cells.push(row.cells.splice(header.length - 1).join(delimiter))
    if (row.cells.slice(header.length).some(Boolean)) skipped.set(row, "it has more cells than the header")
    else if (/^(total|sum|average|mean):?$/i.test(row.cells[0] ?? "")) skipped.set(row, "it sums up the others")
  }
  const whole = all.filter((row) => !skipped.has(row))
  const wanted = (heading: string) => choice.metric !== undefined && spelling(heading) === spelling(choice.metric)
  const judging = header.flatMap((heading, index) => {
    const isStatus = roles[index] === "status"
    const cells = whole.map(({ cells }) => cells[index] ?? "")
    return (!wanted(heading) && (isStatus || !roles[index]) && verdictColumn({ index, heading }, cells, isStatus)) || []
  })
  for (const row of whole) {
    const judged = verdictOf(row.cells, judging)
    if ("verdict" in judged) verdicts.set(row, judged.verdict)
    else skipped.set(row, judged.unclear)
  }

  const rows = [...verdicts.keys()]
  if (rows.length === 0) return { series: [], skipped: reasons(skipped) }
  const columns = header.flatMap((heading, index) => {
    const cells = rows.map(({ cells }) => cells[index] ?? "")
    const hasOtherUse = roles[index] || judging.some((column) => column.index === index)
    return hasOtherUse && !wanted(heading) ? [] : (numberColumn(heading, cells, delimiter) ?? [])
  })
  // Runs that merely passed need not improve on each other.
  const wereChosen = roles.includes("status") || [...verdicts.values()].includes("discard")
  const kept = wereChosen ? rows.flatMap((row, at) => (verdicts.get(row) === "keep" ? at : [])) : []
  const main = chooseMetric(columns, kept, choice.metric)
  const better = choice.better ?? trendOf(main, kept) ?? directionByName(main)
  if (!better)
    throw new Refusal(`The table does not show which way ${main.key} improves. Pass --better lower or --better higher.`)

  const runs = [...verdicts].flatMap(([row, verdict], at): ForeignRun[] => {
    if (!main.values[at] && (verdict === "keep" || verdict === "discard")) {
      skipped.set(row, `it has no number for ${main.key}`)
      return []
    }
    const metrics = [main, ...columns.filter((column) => column !== main)].flatMap(({ key, values }) => {
      const { value, unit } = values[at] ?? {}
      return value === undefined ? [] : [[key, unit ? `${value} ${unit}` : value] as const]
    })
    const commit = readCommit(cell(row, "commit"))
    const name = cell(row, "description") || cell(row, "commit") || `Run ${at + 1}`
    return [{ name, verdict, metrics: Object.fromEntries(metrics), commit, at: readTime(cell(row, "timestamp")) }]
  })
  const series = runs.length > 0 ? [{ metric: main.key, better, runs }] : []
  return { series, skipped: reasons(skipped), lacksVerdicts: judging.length === 0 }
}

function reasons(skipped: Map<TableRow, string>): string[] {
  return [...skipped].sort(([a], [b]) => a.number - b.number).map(([{ number }, reason]) => `row ${number}: ${reason}`)
}

/** Undefined for a column that is mostly text. A heading such as `Build time (ms)` gives `Build_time`, in ms. */
function numberColumn(heading: string, cells: string[], delimiter: string): NumberColumn | undefined {
  if (cells.filter((cell) => /\p{Nd}/u.test(cell) && !/^\p{L}/u.test(cell)).length * 2 < cells.filter(isFilled).length)
    return undefined
  const [, name = heading, unit] = /^(.*\S) *\(([\p{L}%/]{1,12})\)$/u.exec(heading.slice(0, 200)) ?? []
  const values = readNumbers(heading, cells, delimiter === ",").map((each) => each && { unit, ...each })
  return values.some(Boolean) ? { key: name.replace(/\s+/g, "_"), values } : undefined
}

/** The one that was named; else the only column of numbers, the only one with a telling name, or the only one with a trend. */
function chooseMetric(columns: NumberColumn[], kept: number[], named: string | undefined): NumberColumn {
  if (columns.length === 0) throw new Refusal("The table has no column of numbers. Add the metric's values to it.")
  const twice = columns.find(({ key }, index) => columns.findIndex((other) => other.key === key) < index)
  if (twice) throw new Refusal(`Two columns are called ${quote(twice.key)}. Rename one.`)
  const candidates =
    named === undefined
      ? [columns, columns.filter(directionByName), columns.filter((column) => trendOf(column, kept))]
      : [columns.filter(({ key }) => spelling(key) === spelling(named.replace(/\(.*\)$/, "")))]
  const [chosen] = candidates.find(({ length }) => length === 1) ?? []
  if (chosen) return chosen
  const problem =
    named === undefined
      ? "It is not clear which column is the metric"
      : `No column of numbers is called ${quote(named)}`
  const keys = some(
    columns.map(({ key }) => key),
    12,
  )
  throw new Refusal(`${problem}. Pass --metric with one of: ${keys}; and --better lower or --better higher.`)
}

/** A run is kept because it improves on the one kept before it, so the kept runs show the direction. */
function trendOf({ values }: NumberColumn, kept: number[]): Better | undefined {
  const numbers = kept.flatMap((at) => values[at]?.value ?? [])
  const signs = new Set(numbers.slice(1).map((value, index) => Math.sign(value - (numbers[index] ?? value))))
  signs.delete(0)
  if (new Set(numbers).size < FEWEST_FOR_TREND || signs.size !== 1) return undefined
  return signs.has(1) ? "higher" : "lower"
}

function directionByName({ key }: NumberColumn): Better | undefined {
  return NAME_TELLS.find(([pattern]) => pattern.test(key))?.[1]
}
