// A plan as a Markdown checklist, and back. Lines are read by their indentation, as people write them: CommonMark's
// stricter nesting rules would flatten many such lists or take them for code.
import { fileError, Refusal } from "../../common/errors.ts"
import { readText } from "../../common/files.ts"
import { plain } from "../../common/text.ts"
import { statusFor } from "../input/synonyms.ts"
import { isTooLong, LIMITS, tooDeep, tooLong, tooMany } from "../model/limits.ts"
import { MARKERS, patched, type Status, type Task } from "../model/task.ts"
import { outline } from "../model/tree.ts"

const LARGEST_MB = 8
/** Room for the longest text, however it is escaped. The rest of a line is not looked at. */
const LONGEST_LINE = 10 * LIMITS.characters
const BULLET = /^(?:[-*+](?=[\s[])|[•◦▪–—]|\d{1,4}(?:\.\d{1,4})*[.)](?=[\s[]))\s*/u
const BOX = /^(?:\[\s{0,3}(\S{0,2})\s{0,3}\](?![(:])|([☐□⬜☑☒✅✓✔])\ufe0f?)\s*/u
const RULE = /^(?:[-*_]\s?){3,}$/
const CODE_SPAN = /(`[^`]+`)/
const BOLD = /(?<!\S)\*\*([^*\\\s/][^*\\]*)\*\*/g
const COMMENT = /(?<!\\)<!--[^<>]*-->/g

export function toMarkdown(tasks: readonly Task[]): string {
  const lines = outline(tasks).flatMap(({ task, depth }) => {
    const indent = "  ".repeat(depth)
    const item = `${indent}- ${MARKERS[task.status]} ${escapeText(task.summary) || escapeText(task.id)}\n`
    return task.note ? [item, `${indent}  > ${escapeText(task.note)}\n`] : item
  })
  return lines.join("")
}

export function readChecklist(file: string): Task[] {
  let text: string | undefined
  try {
    text = readText(file, LARGEST_MB)
  } catch (error) {
    throw new Refusal(fileError(`read ${file}`, error).message)
  }
  if (text === undefined) throw new Refusal(`${file} is over ${LARGEST_MB} MB. Import a file with just the checklist.`)
  const tasks = fromMarkdown(text)
  if (tasks.length === 0) throw new Refusal(`${file} holds no list. Write a task a line, such as "- [ ] Add tests".`)
  return tasks
}

/** Whether a text is more than one task's summary: it has a checkbox, or several list items. */
export function isChecklist(text: string): boolean {
  const tasks = fromMarkdown(text.slice(0, LIMITS.characters))
  return tasks.length > 1 || (tasks.length === 1 && readBox(text.trim().replace(BULLET, "")) !== undefined)
}

/** Every list item is a task. Indented text below one continues it, or is its note when quoted or set apart. */
export function fromMarkdown(markdown: string): Task[] {
  const tasks: Task[] = []
  const path: { indent: number; task: Task }[] = []
  let apart = false
  for (const [index, line] of listLines(markdown).entries()) {
    const content = plain(line.slice(0, LONGEST_LINE))
    const indent = line.slice(0, line.length - line.trimStart().length).replaceAll("\t", "    ").length
    const item = readItem(content)
    let task = path.findLast((step) => step.indent < indent)?.task
    if (item) while ((path.at(-1)?.indent ?? -1) >= indent) path.pop()
    if (item?.summary) {
      task = patched(undefined, { id: `T${tasks.length + 1}`, parent_id: task?.id, ...item })
      if (path.push({ indent, task }) > LIMITS.levels) throw tooDeep()
      if (tasks.push(task) > LIMITS.tasks) throw tooMany()
    } else if (content && !item) {
      if (task) addText(task, content, apart)
      else path.length = 0
    }
    const overlong = task && (line.length > LONGEST_LINE || isTooLong(task.summary) || isTooLong(task.note ?? ""))
    if (overlong) throw tooLong(`The text in line ${index + 1}`)
    apart = content === ""
  }
  return tasks
}

function addText(task: Task, line: string, apart: boolean): void {
  const text = unescapeText(line.replace(/^>/, ""))
  if (!text) return
  if (task.note) task.note += ` ${text}`
  else if (apart || line.startsWith(">")) task.note = text
  else task.summary += ` ${text}`
}

/** The lines of a text, with those of front matter, fenced code and comments left blank. */
function listLines(markdown: string): string[] {
  const lines = markdown.split(/\r\n|[\n\r\u2028]/)
  const frontMatter = lines[0]?.trim() === "---" && /^[\w-]+:/.test(lines[1] ?? "")
  let closing: string | undefined
  return lines.fill("", 0, frontMatter ? lines.indexOf("---", 1) + 1 : 0).map((line) => {
    const opening = closing ? undefined : /^(?:`{3,}|~{3,}|<!--)/.exec(line.trimStart())?.[0]
    const hidden = Boolean(closing ?? opening)
    if (opening) closing = opening === "<!--" ? "-->" : opening
    if (closing && line.trimStart().includes(closing, opening?.length)) closing = undefined
    return hidden ? "" : line
  })
}

function readItem(line: string): Pick<Task, "status" | "summary"> | undefined {
  if (RULE.test(line.slice(0, 80))) return undefined
  const rest = line.replace(BULLET, "")
  const box = readBox(rest)
  if (!box && rest === line) return undefined
  const { status = "pending", text = rest } = box ?? {}
  const struck = /^~~([^~]+)~~$/.exec(text)?.[1]
  return { status: struck && status !== "done" ? "cancelled" : status, summary: unescapeText(struck ?? text) }
}

function readBox(item: string): { status: Status; text: string } | undefined {
  const [box, mark = "", symbol] = BOX.exec(item) ?? []
  if (box === undefined) return undefined
  const status = symbol ? ("☐□⬜".includes(symbol) ? "pending" : "done") : statusFor(mark)
  return status && { status, text: item.slice(box.length) }
}

function outsideCode(text: string, change: (prose: string) => string): string {
  return text
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? part : change(part)))
    .join("")
}

function escapeText(text: string): string {
  return outsideCode(plain(text), (prose) => prose.replace(/[\\*[\]<~]|\b_|_\b/g, "\\$&"))
}

function unescapeText(text: string): string {
  const unmarked = (prose: string) => prose.replace(COMMENT, "").replace(BOLD, "$1")
  return plain(outsideCode(text, (prose) => unmarked(prose).replace(/\\([\\*[\]<~_])/g, "$1")))
}
