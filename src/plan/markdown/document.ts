// A Markdown file's text as a plan, with the place of each task in that text.
import { Refusal } from "../../common/errors.ts"
import { count } from "../../common/words.ts"
import { LIMITS } from "../model/limits.ts"
import { LINE_END } from "./checklist.ts"
import { readCursorTodos } from "./cursor.ts"
import { readEntries } from "./entries.ts"
import { readListTasks } from "./list-tasks.ts"
import type { Reading } from "./reading.ts"
import { readStructure, type Structure } from "./structure.ts"
import { findUnread } from "./unread.ts"

const MOST_LINES = 50_000
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/

export interface PlanDocument extends Reading {
  text: string
  lines: readonly string[]
  structure: Structure
}

/** `name` is what a refusal calls the file. */
export function readDocument(text: string, name = "The file"): PlanDocument {
  // Text that was pasted from a page has no-break spaces. Plain ones leave every column where it is.
  const lines = text.replaceAll("\u00a0", " ").split(LINE_END, MOST_LINES + 1)
  if (lines.length > MOST_LINES) {
    const most = `A plan holds at most ${count(LIMITS.tasks, "task")}`
    throw new Refusal(`${name} has over ${count(MOST_LINES, "line")}. ${most}: keep just the checklist in it.`)
  }
  const structure = readStructure(lines)
  const isExample = (line: string, index: number) =>
    structure.hidden.has(index) && !structure.frontMatter.includes(line)
  const conflict = lines.findIndex((line, index) => CONFLICT_MARKER.test(line) && !isExample(line, index))
  if (conflict >= 0) throw new Refusal(`${name} has a merge conflict in line ${conflict + 1}. Resolve it first.`)
  const reading = readCursorTodos(structure.frontMatter, name) ?? readListTasks(readEntries(lines, structure), lines)
  const warnings = [...findUnread(lines, structure, reading.spots.values()), ...reading.warnings]
  return { text, lines, structure, ...reading, warnings }
}
