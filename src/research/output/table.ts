// Reads a table below a heading row, as Vitest, pytest-benchmark and wrk print. A cell is named `row_column`.
import { readValue } from "./line.ts"
import { asName, type Reading, type Value } from "./readings.ts"

const BARS = /[|│┃]/
const RULE = /^[-=+:|\s\u2500-\u257f]+$/
const GAP = /\t|\s{2}/
const NUMERIC = /^(?:[-+±]?\.?\d|nan$|-$)/i
/** pytest-benchmark's ratio to the best, a deviation, and Vitest's remarks. */
const ASIDES = / \((?:[\d.]+|>1000\.0|inf)\)|(?<=\d) ± [\d.]+| +(?:fastest|slowest)$/g
const TIME_COLUMN = /^(?:min|max|mean|median|stddev|iqr|p\d+)$/i
const OPS: Record<string, number> = { "Kops/s": 1e3, "Mops/s": 1e6 }

interface Heading {
  name: string
  unit?: string
}

/** Is given an output line by line. */
export class TableReader {
  private headings: Heading[] = []
  /** It tells apart tables that have rows of the same name. */
  private title = ""

  /** Undefined for a line that is no row. `title` is the latest line that held no number. */
  read(line: string, title: string): Reading[] | undefined {
    if (RULE.test(line)) return undefined
    const row = this.headings.length > 0 ? this.readRow(line.replace(ASIDES, "")) : undefined
    if (row) return row
    this.headings = readHeadings(line)
    if (this.headings.length > 0) this.title = asName(title.replace(/\S*\d\S*/g, ""))
    return undefined
  }

  private readRow(line: string): Reading[] | undefined {
    const { headings, title } = this
    const cells = BARS.test(line) ? cellsOf(line) : alignedCells(line, headings.length)
    if (cells?.length !== headings.length) return undefined
    // A row that starts with a number is a step, such as an epoch, and the last one counts.
    const row = readValue(cells[0] ?? "") === undefined ? asName(cells[0] ?? "") : undefined
    if (row !== undefined && cells.length === 2) return undefined // A list of names and values
    const readings = headings.flatMap(({ name, unit }, index): Reading[] => {
      const value = withUnit(readValue(cells[index]?.replace("±", "") ?? ""), unit)
      if (value === undefined) return []
      return [row ? { name: `${row}_${name}`, value, of: title, aliases: [row, name] } : { name, value, of: title }]
    })
    return readings.length > 0 ? readings : undefined
  }
}

function readHeadings(line: string): Heading[] {
  const cells = cellsOf(line)
  if (cells.length < 2 || cells.some((cell) => NUMERIC.test(cell) || /[:=] *[-\d]/.test(cell))) return []
  const timeUnit = /\(time in (\w+)\)/.exec(line)?.[1] ?? (cells.includes("hz") ? "ms" : undefined)
  return cells.map((cell) => {
    const [, name = cell, unit] = /^(.+?) ?[([]([\p{L}%/]+)[)\]]$/u.exec(cell) ?? []
    return {
      name: asName(name.replace("+/-", "within")),
      unit: unit ?? (TIME_COLUMN.test(name) ? timeUnit : undefined),
    }
  })
}

function cellsOf(line: string): string[] {
  const cells = BARS.test(line) ? line.replace(/^[|│┃]|[|│┃]$/g, "").split(BARS) : line.split(GAP).filter(Boolean)
  return cells.map((cell) => cell.trim())
}

/** Wide numbers leave only one space between them, and a name may have spaces in it. */
function alignedCells(line: string, columns: number): string[] | undefined {
  const words = line.split(/\s+/)
  const fromRight = [words.slice(0, 1 - columns).join(" "), ...words.slice(1 - columns)]
  return [cellsOf(line), fromRight].find(
    ([first, ...rest]) =>
      first && !/[:=]$/.test(first) && rest.length === columns - 1 && rest.every((cell) => NUMERIC.test(cell)),
  )
}

function withUnit(value: Value | undefined, unit: string | undefined): Value | undefined {
  if (typeof value !== "object" || value.unit || !unit) return value
  const factor = OPS[unit]
  return typeof factor === "number"
    ? { value: Number((value.value * factor).toPrecision(15)), unit: "ops/s" }
    : { ...value, unit }
}
