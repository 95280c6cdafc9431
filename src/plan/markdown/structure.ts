// Finds a file's headings, code, comments and front matter, in one pass over its lines.
import { type CodeBlock, Fences } from "./fences.ts"
import { quoteOf, unquoted } from "./quotes.ts"

const HEADING = /^\s*(#{1,6})(?:\s|$)/
const UNDERLINE = /^\s*(?:(=+)|-+)\s*$/
const LONGEST_HEADING = 1000

/** Lines are known by their numbers, from 0. */
export interface Structure {
  /** Code, comments and front matter. */
  hidden: ReadonlySet<number>
  /** The hidden lines that their author may not have meant to hide. */
  doubtful: ReadonlySet<number>
  headings: ReadonlyMap<number, { level: number; text: string }>
  frontMatter: string
}

export function readStructure(lines: readonly string[]): Structure {
  const [hidden, doubtful] = [new Set<number>(), new Set<number>()]
  const headings = new Map<number, { level: number; text: string }>()
  const fences = new Fences(lines)
  const start = bodyStart(lines)
  for (let line = 0; line < start; line++) hidden.add(line)
  const startsBlock = (line: number) => !lines[line - 1]?.trim() || hidden.has(line - 1) || headings.has(line - 1)

  let isUnclosed = false
  for (let line = start; line < lines.length; line++) {
    const text = lines[line] ?? ""
    if (!text) continue
    const block = fences.blockAt(line) ?? commentAt(lines, line)
    // A quote ends what it leaves open, and our export quotes a note that may start with anything.
    if (block && !(block.kind === "unclosed" && quoteOf(text))) {
      isUnclosed ||= block.kind === "unclosed"
      for (let inner = line; inner <= block.lastLine; inner++) {
        hidden.add(inner)
        if (block.kind === "nested") doubtful.add(inner)
      }
      line = block.lastLine
      continue
    }
    const signs = HEADING.exec(text)
    const underline = !signs && text.trim() && startsBlock(line) && UNDERLINE.exec(lines[line + 1] ?? "")
    if (signs) headings.set(line, { level: signs[1]?.length ?? 1, text: headingText(text.slice(signs[0].length)) })
    if (underline && !UNDERLINE.test(text)) {
      headings.set(line, { level: underline[1] ? 1 : 2, text: headingText(text) })
      hidden.add(++line)
    }
  }
  // Any fence may be the one whose partner is missing.
  return {
    hidden,
    doubtful: isUnclosed ? hidden : doubtful,
    headings,
    frontMatter: lines.slice(1, Math.max(1, start - 1)).join("\n"),
  }
}

/** The first line after the front matter. A list between two rules is no front matter. */
function bodyStart(lines: readonly string[]): number {
  if (lines[0]?.trimEnd() !== "---" || !/^[\w-]+:/.test(lines[1] ?? "")) return 0
  return lines.findIndex((line, index) => index > 0 && line.trimEnd() === "---") + 1
}

function commentAt(lines: readonly string[], first: number): CodeBlock | undefined {
  const text = lines[first] ?? ""
  if (!text.includes("<!--") || !unquoted(text).trimStart().startsWith("<!--")) return undefined
  const isQuoted = Boolean(quoteOf(text))
  for (let line = first; line < lines.length && (!isQuoted || quoteOf(lines[line] ?? "")); line++) {
    if (!lines[line]?.includes("-->")) continue
    // What follows a comment in its last line can be seen.
    const lastLine = lines[line]?.trimEnd().endsWith("-->") ? line : line - 1
    return lastLine < first ? undefined : { lastLine, kind: "plain" }
  }
  return { lastLine: lines.length - 1, kind: "unclosed" }
}

function headingText(text: string): string {
  return text.slice(0, LONGEST_HEADING).trim().replace(/ #+$/, "")
}
