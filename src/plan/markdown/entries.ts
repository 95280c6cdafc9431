// Reads lines into entries: headings and list items, each with its parent. Items nest by their indentation, as people
// write them. CommonMark's stricter rules would flatten many such lists, or take them for code.
import { plain } from "../../common/text.ts"
import { LIMITS, tooDeep, tooLong } from "../model/limits.ts"
import { findBox, type Mark } from "./marks.ts"

/** Room for the longest text, however it is escaped. */
const LONGEST_LINE = 10 * LIMITS.characters
const BULLET = /^(?:[-*+](?=[\s[])|[•◦▪–—]|\d{1,4}(?:\.\d{1,4})*[.)](?=[\s[]))\s*/u
const RULE = /^(?:[-*_]\s?){3,}$/

export interface OutlineEntry {
  /** The numbers, from 0, of its first line and of the last one that belongs to it or to an item below it. */
  line: number
  lastLine: number
  /** A heading's level. An item has none. */
  level?: number
  indent: number
  mark?: Mark
  /** Still in Markdown, like `note`. */
  text: string
  /** Indented text that is quoted or set apart. */
  note: string[]
  parent?: OutlineEntry
}

/** What a Markdown parser knows of the lines, by their numbers. */
export interface Structure {
  /** Code, comments and front matter. */
  hidden: ReadonlySet<number>
  headings: ReadonlyMap<number, { level: number; text: string }>
}

export function readEntries(lines: readonly string[], structure?: Structure): OutlineEntry[] {
  const entries: OutlineEntry[] = []
  let headings: OutlineEntry[] = []
  let items: OutlineEntry[] = []
  let apart = false
  for (const [line, source] of lines.entries()) {
    const content = plain(source.slice(0, LONGEST_LINE))
    const indent = source.slice(0, source.length - source.trimStart().length).replaceAll("\t", "    ").length
    const heading = structure?.headings.get(line)
    const isHidden = structure?.hidden.has(line)
    const item = isHidden ? undefined : readItem(content)
    const above = items.filter((open) => open.indent < indent)
    const owner = above.at(-1)
    const start = { line, lastLine: line, indent }
    if ((item || owner) && !isHidden && source.length > LONGEST_LINE) throw tooLong(`The text in line ${line + 1}`)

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
    } else if (content && !isHidden) {
      if (owner) addText(owner, content, apart)
      else items = []
    }
    if (content) for (const open of above) open.lastLine = line
    apart = content === "" || Boolean(isHidden)
  }
  return entries
}

export function readItem(line: string): Pick<OutlineEntry, "mark" | "text"> | undefined {
  if (RULE.test(line.slice(0, 80))) return undefined
  const rest = line.replace(BULLET, "")
  const box = findBox(rest)
  if (box?.start === 0) return { mark: box.mark, text: rest.slice(box.end) }
  return rest === line ? undefined : { text: rest }
}

function addText(entry: OutlineEntry, line: string, apart: boolean): void {
  if (entry.note.length > 0 || apart || line.startsWith(">")) entry.note.push(line.replace(/^>/, ""))
  else entry.text += ` ${line}`
}
