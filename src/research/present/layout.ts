// Breaks a page's row into lines. It is apart from page.ts, since the server half never measures text.
import { plain, width, wrap } from "../../common/text.ts"
import type { Row } from "./page.ts"

const NARROWEST = 10

/** Joined in this order, the parts make one line. They are safe for a terminal. */
export interface RowLine {
  lead: string
  text: string
  detail: string
}

export function layOut(row: Row, columns: number): RowLine[] {
  const indent = "  ".repeat(row.depth)
  const room = Math.max(NARROWEST, columns - indent.length - 2)
  const [text, detail] = [plain(row.text), plain(row.detail)]
  const lines = (whole: string) => (whole ? wrap(whole, room) : [])
  const parts =
    text && detail && width(`${text}  ${detail}`) <= room
      ? [{ text, detail: `  ${detail}` }]
      : [...lines(text).map((text) => ({ text, detail: "" })), ...lines(detail).map((detail) => ({ text: "", detail }))]
  return parts.map((part, index) => ({ lead: `${indent}${index === 0 ? row.mark : " "} `, ...part }))
}
