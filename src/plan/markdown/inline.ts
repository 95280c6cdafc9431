// The text within a line: plain text into Markdown that renders as that text, and back.
import { plain } from "../../common/text.ts"

const CODE_SPAN = /(`[^`]+`)/
const BOLD = /(?<!\S)\*\*([^*\\\s/][^*\\]*)\*\*/g
const COMMENT = /(?<!\\)<!--[^<>]*-->/g

export function escapeText(text: string): string {
  return outsideCode(plain(text), (prose) => prose.replace(/[\\*[\]<~]|\b_|_\b/g, "\\$&"))
}

export function unescapeText(text: string): string {
  const unmarked = (prose: string) => prose.replace(COMMENT, "").replace(BOLD, "$1")
  return plain(outsideCode(text, (prose) => unmarked(prose).replace(/\\([\\*[\]<~_])/g, "$1")))
}

function outsideCode(text: string, change: (prose: string) => string): string {
  return text
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? part : change(part)))
    .join("")
}
