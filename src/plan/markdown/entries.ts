// Reads lines into entries: headings and list items, each with its parent. Items nest by their indentation, as people
// write them. CommonMark's stricter rules would flatten many such lists, or take them for code.
import { plain } from "../../common/text.ts"
import { LIMITS, tooDeep, tooLong } from "../model/limits.ts"
import { findBox, type Mark } from "./marks.ts"
import { indentOf, quoteOf, unquoted } from "./quotes.ts"
import type { Structure } from "./structure.ts"

/** Room for the longest text, however it is escaped. */
const LONGEST_LINE = 10 * LIMITS.characters
const BULLET = /^(?:[-*+](?=[\s[])|[•◦▪–—]|\d{1,4}(?:\.\d{1,4})*[.)](?=[\s[]))\s*/u
const INLINE_DATA = /\bdata:[\w/+.-]{1,80};base64,[\w+/=]+/g
const CHECK = /^\W*check\W*:/i
const RULE = /^(?:[-*_]\s?){3,}$/

export interface OutlineEntry {
  /** The numbers, from 0, of its first line and of the last one that belongs to it or to an item below it. */
  line: number
  lastLine: number
  /** A heading's level. An item has none. */
  level?: number
  indent: number
  /** The `>` signs in front of it. */
  quote: string
  mark?: Mark
  /** Still in Markdown, like `note`. */
  text: string
  /** Indented text that is quoted or set apart. */
  note: string[]
  parent?: OutlineEntry
}

export function readEntries(lines: readonly string[], structure?: Structure): OutlineEntry[] {
  const entries: OutlineEntry[] = []
  let headings: OutlineEntry[] = []
  let items: OutlineEntry[] = []
  let apart = false
  for (const [line, source] of lines.entries()) {
    if (!source) {
      apart = true
      continue
    }
    const [quote, body] = [quoteOf(source), unquoted(source)]
    const indent = indentOf(body)
    const above = items.filter((open) => open.indent < indent)
    if (structure?.hidden.has(line)) {
      for (const open of body.trim() ? above : []) open.lastLine = line
      apart = true
      continue
    }
    const owner = above.at(-1)
    // A quote is prose or a note, until a box starts a list in it.
    const isProse = quote && !owner?.quote && (owner || body.trim()) && !startsWithBox(body)
    const content = plain((isProse ? source : body).replace(INLINE_DATA, "data:…").slice(0, LONGEST_LINE))
    const heading = structure?.headings.get(line)
    const item = readItem(content)
    const start = { line, lastLine: line, indent, quote }
    // In a file, long words are shortened. A command cannot be.
    const mustBeWhole = structure ? item && CHECK.test(item.text) : item || owner
    if (mustBeWhole && source.length > LONGEST_LINE) throw tooLong(`The text in line ${line + 1}`)

    if (item) {
      const entry = item.text ? [{ ...start, ...item, note: [], parent: owner ?? headings.at(-1) }] : []
      entries.push(...entry)
      items = [...above, ...entry]
      if (items.length > LIMITS.levels) throw tooDeep()
    } else if (heading && !owner) {
      headings = headings.filter(({ level = 0 }) => level < heading.level)
      const entry = { ...start, ...heading, note: [], parent: headings.at(-1) }
      entries.push(entry)
      headings.push(entry)
      items = []
    } else if (content) {
      if (owner) addText(owner, content, apart)
      else items = []
    }
    if (content) for (const open of above) open.lastLine = line
    apart = content === ""
  }
  return entries
}

export function readItem(line: string): Pick<OutlineEntry, "mark" | "text"> | undefined {
  if (RULE.test(line.slice(0, 80))) return undefined
  const rest = line.replace(BULLET, "")
  const box = findBox(rest)
  if (box?.start === 0 && !box.mark.isUnknown) return { mark: box.mark, text: rest.slice(box.end) }
  return rest === line ? undefined : { text: rest }
}

function startsWithBox(line: string): boolean {
  const start = plain(line.slice(0, 200))
  const box = BULLET.test(start) ? findBox(start.replace(BULLET, "")) : undefined
  return box?.start === 0 && box.mark.style !== "symbol"
}

function addText(entry: OutlineEntry, line: string, apart: boolean): void {
  if (entry.note.length > 0 || apart || line.startsWith(">")) entry.note.push(line.replace(/^>/, ""))
  else entry.text += ` ${line}`
}
