// Splits a table's text into a header and rows, as scripts and spreadsheets write it.
import { dsvFormat } from "d3-dsv"
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"

const DELIMITERS = ["\t", ";", ",", "|"]
/** How many of the first lines are searched for the header, which a title or comments may precede. */
const HEAD_LINES = 30
/** A tab-separated field that starts with a quotation mark but is not quoted, such as `"fast" path`. */
const STRAY_QUOTE = /(?<=^|\t)"(?!(?:(?:[^"\t]|"")*|(?:[^"\r\n]|"")*)" *(?:\t|$))[^\t\r\n]*/gm

export interface TableRow {
  /** From 1, as a spreadsheet counts. */
  number: number
  cells: string[]
}

export interface Table {
  header: string[]
  rows: TableRow[]
  delimiter: string
}

export function splitTable(text: string): Table {
  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== "")
  const delimiter = delimiterOf(lines.slice(0, HEAD_LINES))
  const quoted = delimiter === "\t" ? text.replace(STRAY_QUOTE, (field) => `"${field.replaceAll('"', '""')}"`) : text
  const all = dsvFormat(delimiter)
    .parseRows(quoted, (cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean))

  const header = headerOf(all.slice(0, HEAD_LINES))
  const rows = all.filter(
    ({ number, cells }) => number > header.number && !isComment(cells) && cells.join() !== header.cells.join(),
  )
  // After a quotation mark that is never closed, the following rows would vanish into one cell.
  const isRow = (line: string) => line.split(delimiter).length >= header.cells.length
  const laterLines = (cell: string) => cell.split(/[\r\n]/).slice(1)
  const unclosed = rows.find(({ cells }) => cells.flatMap(laterLines).some(isRow))
  if (unclosed) throw new Refusal(`Row ${unclosed.number} opens a quotation mark and does not close it. Mend that row.`)
  return { header: header.cells, rows, delimiter }
}

export function isFilled(cell: string): boolean {
  return !/^(|-+|—|n\/?a|nan|none|null|-?inf)$/i.test(cell)
}

function isComment([first = "", ...rest]: string[]): boolean {
  return first.startsWith("#") && !rest.some(Boolean)
}

/** The first that most lines have. Tabs come first, since descriptions and numbers are full of the others. */
function delimiterOf(lines: string[]): string {
  const counts = DELIMITERS.map((each) => lines.filter((line) => line.includes(each)).length)
  const most = Math.max(...counts)
  const delimiter = DELIMITERS[counts.findIndex((count) => count > 0 && count >= most * 0.6)]
  if (delimiter) return delimiter
  throw new Refusal("It is neither lines of JSON nor a table. Separate the columns with tabs, commas or semicolons.")
}

/** The fullest row of names above the first row that has a number. */
function headerOf(rows: TableRow[]): TableRow {
  const filled = ({ cells }: TableRow) => cells.filter(Boolean).length
  const widest = Math.max(...rows.map(filled))
  const hasNumber = ({ cells }: TableRow) =>
    cells.some((cell) => /^[-+−]?[\p{Nd}.,．]*\p{Nd}(e[-+]?\d+)?\s?(%|\p{L}{1,3})?$/iu.test(cell))
  const firstData = rows.findIndex((row) => filled(row) > widest / 2 && hasNumber(row))
  const above = (firstData < 0 ? rows : rows.slice(0, firstData)).filter((row) => filled(row) > Math.max(1, widest / 2))
  const [header] = above.toSorted((a, b) => filled(b) - filled(a))
  if (header) return header
  throw new Refusal(
    `The table has no header: it starts with ${quote(rows[0]?.cells.join(" ") ?? "")}. Add a first line that names the columns, such as commit, loss, status and description, and pass --metric loss --better lower.`,
  )
}
