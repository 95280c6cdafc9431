// Text for terminals: made harmless, then measured and cut by display width.
import width from "fast-string-width"

export { width }

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const ESCAPES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g
const CONTROLS_AND_SPACE = /[\p{Cc}\s\u202a-\u202e\u2066-\u2069]+/gu
/** Made on first use, as that takes Node 15 ms. */
let graphemes: Intl.Segmenter | undefined

/** One line without escape sequences, control characters or overrides of the writing direction. */
export function plain(text: string): string {
  return text.replace(ESCAPES, "").replace(CONTROLS_AND_SPACE, " ").trim()
}

/** The longest start of `text` that fits in `columns`. */
function fit(text: string, columns: number): string {
  if (columns === Number.POSITIVE_INFINITY) return text
  graphemes ??= new Intl.Segmenter()
  let used = 0
  for (const { segment, index } of graphemes.segment(text)) {
    used += width(segment)
    if (used > columns) return text.slice(0, index)
  }
  return text
}

export function truncate(text: string, columns: number): string {
  if (fit(text, columns) === text) return text
  return columns < 1 ? "" : `${fit(text, columns - 1).trimEnd()}…`
}

export function pad(text: string, columns: number): string {
  return text + " ".repeat(Math.max(0, columns - width(text)))
}

/** Breaks at spaces where it can. The last allowed line ends in an ellipsis if text remains. */
export function wrap(text: string, columns: number, maxLines = Number.POSITIVE_INFINITY): string[] {
  const lines: string[] = []
  let rest = text
  while (lines.length < maxLines - 1) {
    const head = fit(rest, columns)
    if (head === rest || head === "") break
    const space = rest.lastIndexOf(" ", head.length)
    const end = space > head.length / 3 ? space : head.length
    lines.push(rest.slice(0, end))
    rest = rest.slice(end).trimStart()
  }
  return [...lines, truncate(rest, columns)]
}

/** The filled and the empty part of a progress bar. It is full only when all is done. */
export function bar(done: number, total: number, columns: number): [filled: string, empty: string] {
  const filled = done > 0 && columns > 0 ? Math.max(1, Math.floor((done / total) * columns)) : 0
  return ["━".repeat(filled), "─".repeat(Math.max(0, columns - filled))]
}
