// A plan as a Markdown checklist, and back. Lines are read by their indentation, as people write them: CommonMark's
// stricter nesting rules would flatten many such lists or take them for code.
import { readFileSync, statSync } from "node:fs"
import { fileError, Refusal } from "../common/errors.ts"
import { decodeText } from "../common/files.ts"
import { plain } from "../common/text.ts"
import { tooMany } from "./draft.ts"
import { statusFor } from "./synonyms.ts"
import { LIMITS, MARKERS, patched, type Task } from "./task.ts"
import { outline } from "./tree.ts"

const LARGEST_MB = 8
const BULLET = /^(?:[-*+](?=[\s[])|[•◦▪–—]|\d{1,4}(?:\.\d{1,4})*[.)](?=[\s[]))\s*/u
const BOX = /^(?:\[\s{0,3}(\S{0,2})\s{0,3}\](?![(:])|([☐☑☒✅✓✔])\ufe0f?)\s*/u
const RULE = /^(?:[-*_]\s?){3,}$/
const CODE_SPAN = /(`[^`]+`)/

export function toMarkdown(tasks: readonly Task[]): string {
  const lines = outline(tasks).flatMap(({ task, depth }) => {
    const indent = "  ".repeat(depth)
    const item = `${indent}- ${MARKERS[task.status]} ${escapeText(task.summary)}\n`
    return task.note ? [item, `${indent}  > ${escapeText(task.note)}\n`] : item
  })
  return lines.join("")
}

export function readChecklist(file: string): Task[] {
  let bytes: Buffer | undefined
  try {
    const stats = statSync(file)
    if (stats.size <= LARGEST_MB * 2 ** 20 && !stats.isCharacterDevice()) bytes = readFileSync(file)
  } catch (error) {
    throw new Refusal(fileError(`read ${file}`, error).message)
  }
  if (!bytes) throw new Refusal(`${file} is over ${LARGEST_MB} MB. Import a file with just the checklist.`)
  const tasks = fromMarkdown(decodeText(bytes))
  if (tasks.length === 0) throw new Refusal(`${file} holds no list. Write a task a line, such as "- [ ] Add tests".`)
  return tasks
}

/** Every list item is a task. Indented text below one continues it, or is its note when quoted or set apart. */
export function fromMarkdown(markdown: string): Task[] {
  const tasks: Task[] = []
  const path: { indent: number; task: Task }[] = []
  let apart = false
  for (const line of listLines(markdown)) {
    const content = line.trim()
    const indent = line.slice(0, line.length - line.trimStart().length).replaceAll("\t", "    ").length
    const item = readItem(content)
    if (item?.summary) {
      while ((path.at(-1)?.indent ?? -1) >= indent) path.pop()
      const task = patched(undefined, { id: `T${tasks.length + 1}`, parent_id: path.at(-1)?.task.id, ...item })
      path.push({ indent, task })
      if (tasks.push(task) > LIMITS.tasks) throw tooMany(tasks.length)
    } else if (content && !item) {
      const task = path.findLast((step) => step.indent < indent)?.task
      const more = unescapeText(content.replace(/^>\s*/, ""))
      if (!task) path.length = 0
      else if (apart || task.note || content.startsWith(">")) task.note = `${task.note ?? ""} ${more}`.trim()
      else task.summary += ` ${more}`
    }
    apart = content === ""
  }
  return tasks
}

/** The lines that can belong to a list: no front matter, fenced code or comments. */
function listLines(markdown: string): string[] {
  const lines = markdown.split(/\r\n|[\n\r\u2028]/)
  const frontMatter = lines[0]?.trim() === "---" && /^[\w-]+:/.test(lines[1] ?? "")
  let closing: string | undefined
  return lines.slice(frontMatter ? lines.indexOf("---", 1) + 1 : 0).filter((line) => {
    const opening = closing ? undefined : /^(?:```|~~~|<!--)/.exec(line.trimStart())?.[0]
    const hidden = Boolean(closing ?? opening)
    if (opening) closing = opening === "<!--" ? "-->" : opening
    if (closing && line.trimStart().includes(closing, opening?.length)) closing = undefined
    return !hidden
  })
}

function readItem(line: string): Pick<Task, "status" | "summary"> | undefined {
  if (RULE.test(line.slice(0, 80))) return undefined
  const rest = line.replace(BULLET, "")
  const [box = "", mark, symbol] = BOX.exec(rest) ?? []
  const status = symbol ? (symbol === "☐" ? "pending" : "done") : mark === undefined ? undefined : statusFor(mark)
  if (!status && rest === line) return undefined
  const text = status ? rest.slice(box.length) : rest
  const struck = /^~~([^~]+)~~$/.exec(text)?.[1]
  return {
    status: struck && status !== "done" ? "cancelled" : (status ?? "pending"),
    summary: unescapeText(struck ?? text),
  }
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
  const bold = /(?<!\S)\*\*([^*\\\s/][^*\\]*)\*\*/g
  return outsideCode(plain(text), (prose) => prose.replace(bold, "$1").replace(/\\([\\*[\]<~_])/g, "$1"))
}
