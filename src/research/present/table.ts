// Lays out two experiments side by side. It is apart from side-by-side.ts, since the server half never measures text.
import { pad, plain, width, wrap } from "../../common/text.ts"
import type { SideBySide } from "./side-by-side.ts"

const GAP = "  "
const NARROWEST = 8

/** A cell that is too wide goes on in the next line. Where even that is too tight, each change has a line of its own. */
export function tableLines(rows: readonly SideBySide[], columns: number): string[] {
  const widest = (cell: keyof SideBySide) => Math.max(...rows.map((row) => width(plain(row[cell]))))
  const label = Math.min(widest("label"), Math.floor(columns / 4))
  const hasRoom = label + widest("from") + widest("to") + widest("change") + 3 * GAP.length <= columns
  const room = Math.max(NARROWEST, Math.floor((columns - label) / 2) - GAP.length)
  const widths = [label, ...[widest("from"), widest("to")].map((wanted) => (hasRoom ? wanted : Math.min(wanted, room)))]
  const joined = (cells: string[]) =>
    cells
      .map((cell, index) => pad(cell, widths[index] ?? width(cell)))
      .join(GAP)
      .trimEnd()
  return rows.flatMap((row) => {
    const [change, ...texts] = [plain(row.change), plain(row.label), plain(row.from), plain(row.to)]
    if (hasRoom) return joined([...texts, change])
    const cells = texts.map((text, index) => wrap(text, widths[index] ?? room))
    const height = Math.max(...cells.map(({ length }) => length))
    const lines = Array.from({ length: height }, (_, index) => joined(cells.map((cell) => cell[index] ?? "")))
    const below = change ? wrap(change, columns - label - GAP.length) : []
    return [...lines, ...below.map((text) => pad("", label) + GAP + text)]
  })
}
