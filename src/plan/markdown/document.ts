// A Markdown file's text as a plan, with the place of each task in that text.
import { Refusal } from "../../common/errors.ts"
import { count } from "../../common/words.ts"
import { LIMITS } from "../model/limits.ts"
import type { Task } from "../model/task.ts"
import { LINE_END } from "./checklist.ts"
import { readCursorTodos } from "./cursor.ts"
import { readEntries } from "./entries.ts"
import { readListTasks } from "./list-tasks.ts"
import type { Reading } from "./reading.ts"
import { readStructure } from "./structure.ts"

const MOST_LINES = 50_000

export interface PlanDocument extends Reading {
  text: string
  lines: readonly string[]
}

export async function readDocument(text: string): Promise<PlanDocument> {
  // Text that was pasted from a page has no-break spaces. Plain ones leave every column where it is.
  const lines = text.replaceAll("\u00a0", " ").split(LINE_END, MOST_LINES + 1)
  if (lines.length > MOST_LINES) {
    const most = `A plan holds at most ${count(LIMITS.tasks, "task")}`
    throw new Refusal(`The file has over ${count(MOST_LINES, "line")}. ${most}: keep just the checklist in it.`)
  }
  const structure = await readStructure(lines)
  const todos = await readCursorTodos(structure.frontMatter)
  return { text, lines, ...(todos ?? readListTasks(readEntries(lines, structure), lines)) }
}

export function requireTasks(name: string, tasks: readonly Task[]): void {
  if (tasks.length === 0) throw new Refusal(`${name} holds no list. Write a task a line, such as "- [ ] Add tests".`)
}
