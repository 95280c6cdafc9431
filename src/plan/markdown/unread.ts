// Finds what looks like a task and was not read as one.
import { Refusal } from "../../common/errors.ts"
import type { PlanDocument } from "./document.ts"
import { readItem } from "./entries.ts"
import { indentOf } from "./quotes.ts"
import type { Spot } from "./reading.ts"
import type { Structure } from "./structure.ts"
import { type ReadingWarning, warningText } from "./warnings.ts"

/** Not an index, a link or a reference: `a[x]`, `[x](url)`, `[x]: url`. */
const BOX = /(?<![\w\\\])])\[[ xX✓✔~/!-]\](?![([]|: +\S*[/.])|[☐□⬜☑☒🔲]|<input[^<>]{1,200}checkbox/u
const CODE_OR_COMMENT = /(?<!`)`+[^`]+`+|<!--[^<>]*-->/g
const HOW_TO = 'Write a task a line, such as "- [ ] Add tests".'
const TAG = /^\s*<task[\s>]/i
const TABLE_RULE = /^[\s|:-]*$/
const TASK_COLUMN = /\b(?:tasks?|steps?|to-?do)\b/i
const STATUS_COLUMN = /\b(?:status|state|done)\b/i

export function findUnread(
  lines: readonly string[],
  { hidden, doubtful }: Structure,
  spots: Iterable<Spot>,
): ReadingWarning[] {
  const marks = new Map([...spots].flatMap(({ mark }) => (mark ? [[mark.line, mark]] : [])))
  const hasTodos = [...marks.values()].some(({ style }) => style === "cursor")
  const warnings: ReadingWarning[] = []
  for (const [line, text] of lines.entries()) {
    if (hidden.has(line)) {
      if (doubtful.has(line) && BOX.test(text) && readItem(text.replace(/^[\s>]+/, ""))?.mark)
        warnings.push({ kind: "hidden", line })
      continue
    }
    const rest = text.slice((marks.get(line)?.column ?? -1) + 1)
    if (BOX.test(rest) && BOX.test(rest.replace(CODE_OR_COMMENT, "")))
      warnings.push({ kind: hasTodos ? "beside_todos" : "box", line })
    else if (TAG.test(text)) warnings.push({ kind: "tag", line })
    else if (startsTable(lines, line) && TASK_COLUMN.test(text) && STATUS_COLUMN.test(text))
      warnings.push({ kind: "table", line })
  }
  return warnings
}

function startsTable(lines: readonly string[], line: number): boolean {
  const below = lines[line + 1] ?? ""
  return below.includes("|") && below.includes("-") && TABLE_RULE.test(below)
}

export function hasBoxes({ spots }: PlanDocument): boolean {
  return [...spots.values()].some(({ mark }) => mark)
}

export function noBoxes(name: string, { warnings }: PlanDocument): Refusal {
  const advice = warningText("it", warnings) ?? HOW_TO
  return new Refusal(`${name} has no boxes to tick. ${advice}`)
}

/** Without boxes, bullets are tasks only in a file that has nothing else but headings and a line above each list. */
export function requireChecklist(name: string, document: PlanDocument): void {
  if (hasBoxes(document)) return
  if (document.warnings.some((warning) => !("id" in warning))) throw noBoxes(name, document)
  if (document.tasks.length === 0) throw new Refusal(`${name} holds no list. ${HOW_TO}`)
  const { lines, structure, spots } = document
  const shown = [...lines.keys()].filter(
    (line) => /[\p{L}\p{N}]/u.test(lines[line] ?? "") && !structure.hidden.has(line),
  )
  const starts = new Set([...spots.values()].map(({ line }) => line))
  const stray = shown.find((line, index) => {
    const text = lines[line] ?? ""
    if (structure.headings.has(line) || indentOf(text) > 0 || readItem(text)) return false
    return /^[<|]/.test(text) || !starts.has(shown[index + 1] ?? -1)
  })
  if (stray === undefined) return
  throw new Refusal(`${name} is no checklist: it has no boxes, and line ${stray + 1} is not part of a list. ${HOW_TO}`)
}
