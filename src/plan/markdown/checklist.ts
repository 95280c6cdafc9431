// A bare checklist, such as a model sends in a tool's input: every list item is a task, with or without a box.
import { plain } from "../../common/text.ts"
import { LIMITS, tooMany } from "../model/limits.ts"
import { patched, type Status, type Task } from "../model/task.ts"
import { type OutlineEntry, readEntries, readItem } from "./entries.ts"
import { unescapeText } from "./inline.ts"

export const LINE_END = /\r\n|[\n\r\u2028]/

/** Whether a text is more than one task's summary: it has a checkbox, or several list items. */
export function isChecklist(text: string): boolean {
  const tasks = fromMarkdown(text.slice(0, LIMITS.characters))
  return tasks.length > 1 || (tasks.length === 1 && readItem(plain(text.slice(0, 80)))?.mark !== undefined)
}

/** Each list item as a task: numbered in order, nested by indentation, with its whole text as the summary. */
export function fromMarkdown(markdown: string): Task[] {
  const tasks = new Map<OutlineEntry, Task>()
  for (const entry of readEntries(markdown.split(LINE_END))) {
    const { status, summary } = readItemText(entry)
    if (entry.level || !summary) continue
    const parent_id = entry.parent && tasks.get(entry.parent)?.id
    const note = unescapeText(entry.note.join(" "))
    tasks.set(entry, patched(undefined, { id: `T${tasks.size + 1}`, parent_id, status, summary, note }))
  }
  if (tasks.size > LIMITS.tasks) throw tooMany()
  return [...tasks.values()]
}

export function readItemText({ mark, text }: Pick<OutlineEntry, "mark" | "text">): { status: Status; summary: string } {
  const status = mark?.status ?? "pending"
  const struck = /^~~([^~]+)~~$/.exec(text)?.[1]
  return { status: struck && status !== "done" ? "cancelled" : status, summary: unescapeText(struck ?? text) }
}
