// Reads a table's column of numbers. Whether `1,234` is about one or about a thousand follows from its neighbours.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { type Measure, readMeasure } from "../journal/values.ts"

/** The last separator is a decimal one if it cannot be grouping thousands. */
const DECIMAL_COMMA = /^[-+−]?(?:0?,\d|\d{4,},\d|[\d.]+,(?!\d{3}\b)\d+(?!,)|\d+\.\d{3},\d)/
const DECIMAL_POINT = /^[-+−]?(?:0?\.\d|\d{4,}\.\d|[\d,]+\.(?!\d{3}\b)\d+(?!\.)|\d+,\d{3}[.,]\d)/
const EITHER = /^[-+−]?[1-9]\d{0,2},\d{3}(?![\d.,])/
const GROUPING_SPACE = /(?<=\d)[\s'’_](?=\d{3}(?!\d))/g

/** `commaSeparated` files come from places that write a decimal point. */
export function readNumbers(heading: string, given: string[], commaSeparated: boolean): (Measure | undefined)[] {
  // A leading apostrophe is how a spreadsheet marks a cell as text.
  const cells = given.map((cell) => cell.normalize("NFKC").replace(/^'/, "").replace(GROUPING_SPACE, ""))
  const [withComma, withPoint] = [DECIMAL_COMMA, DECIMAL_POINT].map((kind) => cells.find((cell) => kind.test(cell)))
  const unclear = !withComma && !withPoint && !commaSeparated && cells.find((cell) => EITHER.test(cell))
  const read = (cell: string) => {
    const decimalComma = DECIMAL_COMMA.test(cell) || (withComma && !DECIMAL_POINT.test(cell))
    return readMeasure(decimalComma ? cell.replaceAll(".", "").replace(",", ".") : cell.replace(/,(?=\d{3}\b)/g, ""))
  }
  const mixed = withComma && withPoint && cells.find((cell) => /^[-+−]?[1-9]\d{0,2}[.,]\d{3}(?![\d.,])/.test(cell))
  const ambiguous = unclear || mixed
  if (ambiguous && read(ambiguous))
    throw new Refusal(
      `${quote(ambiguous)} in the column ${quote(heading)} could have a decimal mark or a thousands separator. Write that column with decimal points and no separators.`,
    )
  return cells.map(read)
}
