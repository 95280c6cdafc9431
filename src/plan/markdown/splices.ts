// The two changes that are ever made to a person's file: a mark is replaced, or lines are added.
import { plain } from "../../common/text.ts"
import type { Status, Task } from "../model/task.ts"
import { childrenByParent, withDescendants } from "../model/tree.ts"
import { LINE_END } from "./checklist.ts"
import type { PlanDocument } from "./document.ts"
import { escapeText } from "./inline.ts"
import { commentText, splitID } from "./labels.ts"
import { findBox, type Mark, markFor } from "./marks.ts"
import { quoteOf, unquoted } from "./quotes.ts"
import type { Spot } from "./reading.ts"

/** The text from `start` to `end` gives way to `text`. */
export interface Splice {
  start: number
  end: number
  text: string
}

export function spliced(text: string, splices: readonly Splice[]): string {
  const ordered = splices.toSorted((a, b) => a.start - b.start)
  const parts = ordered.map((splice, n) => text.slice(ordered[n - 1]?.end ?? 0, splice.start) + splice.text)
  return parts.join("") + text.slice(ordered.at(-1)?.end ?? 0)
}

/** Works out the splices for one document. Its ids are the document's, except those of new tasks. */
export class Splicer {
  private readonly marks: Mark[]
  private readonly ends: RegExpExecArray[]

  constructor(private readonly document: PlanDocument) {
    this.marks = [...document.spots.values()].flatMap(({ mark }) => mark ?? [])
    this.ends = [...document.text.matchAll(new RegExp(LINE_END, "g"))]
  }

  /** Gives a task's box the mark for a status, or else an empty one. Undefined if there is nothing to change. */
  mark(id: string, wanted: Status): (Splice & { was: Status; status: Status }) | undefined {
    const old = this.document.spots.get(id)?.mark
    if (!old || old.status === wanted) return undefined
    const { text, status } = markFor(wanted, old.style, this.marks)
    const start = this.startOf(old.line) + old.column
    return status === old.status ? undefined : { start, end: start + old.text.length, text, was: old.status, status }
  }

  /** Adds `tasks`, with what `added` has below them, at the end of a parent's tasks and in the style of the last one. */
  add(parent: string | null, tasks: readonly Task[], added: readonly Task[]): Splice {
    const { spots, lines } = this.document
    const siblings = this.siblingsBelow(parent)
    const last = siblings.at(-1) ?? parent ?? ""
    const [model, before] = [spots.get(last), spots.get(siblings.at(-2) ?? "")]
    if (!model) throw new Error(`The file has no task ${last}.`)

    const children = childrenByParent(added)
    const write = (list: readonly Task[], depth: number): string[] =>
      list.flatMap((task, index) => [
        ...this.linesFor(task, model, depth, index + 1),
        ...write(children.get(task.id) ?? [], depth + 1),
      ])
    const gap = before ? lines.slice(before.lastLine + 1, model.line).map(unquoted) : []
    const line = isTodo(model) ? model.lastLine : this.lastLineOf(last, gap.some(plain))
    const lineEnd = (this.ends[line] ?? this.ends[0])?.[0] ?? "\n"
    const fresh = [
      ...(gap.length > 0 ? [quoteOf(lines[model.line] ?? "").trimEnd()] : []),
      ...write(tasks, siblings.length > 0 ? 0 : 1),
    ]
    const start = this.startOf(line) + (lines[line]?.length ?? 0)
    return { start, end: start, text: fresh.map((text) => lineEnd + text).join("") }
  }

  private siblingsBelow(parent: string | null): string[] {
    const children = this.document.tasks.filter(({ parent_id }) => parent_id === parent)
    const boxes = children.filter(({ group }) => !group)
    const last = children.at(-1)
    // A task that names no section joins the last one.
    return last?.group && (parent === null || boxes.length === 0)
      ? this.siblingsBelow(last.id)
      : boxes.map(({ id }) => id)
  }

  /** Where prose or code follows each task without being indented, the last task's runs to the end of its section. */
  private lastLineOf(id: string, hasProse: boolean): number {
    const { tasks, spots, lines, structure } = this.document
    let last = Math.max(...[...withDescendants(tasks, [id])].map((each) => spots.get(each)?.lastLine ?? 0))
    const isQuoted = quoteOf(lines[spots.get(id)?.line ?? 0] ?? "") !== ""
    const starts = new Set([...structure.headings.keys(), ...[...spots.values()].map(({ line }) => line)])
    for (let line = last + 1; line < lines.length && !starts.has(line); line++) {
      const text = plain(lines[line] ?? "")
      const isHidden = structure.hidden.has(line)
      if (isQuoted && !quoteOf(text)) break
      if (text === "---" || (text && !hasProse && !isHidden)) break
      if (text) last = line
    }
    return last
  }

  /** `number` counts on from the model's, where the bullets are numbers. */
  private linesFor({ id, summary, status }: Task, model: Spot, depth: number, number: number): string[] {
    const source = this.document.lines[model.line] ?? ""
    const quote = quoteOf(source)
    const line = source.slice(quote.length)
    const style = model.mark?.style ?? "box"
    const { text: mark } = markFor(status, style, this.marks)
    if (isTodo(model)) {
      const indent = /^\s*/.exec(line)?.[0]
      const quoted = (text: string) => JSON.stringify(plain(text))
      const fields = [`- id: ${/^\w[\w.-]*$/.test(id) ? id : quoted(id)}`, `  content: ${quoted(summary)}`]
      return [...fields, `  status: ${markFor(status, "cursor", this.marks).text}`].map((field) => indent + field)
    }
    const lead = line.slice(0, findBox(line)?.start ?? line.search(/(?<=\S\s)/))
    const step = lead.includes("\t") ? "\t" : " ".repeat(Math.max(2, lead.trimStart().length))
    const bullet = lead.replace(/\d+(?=[.)]\s*$)/, (own) => String((depth > 0 ? 0 : Number(own)) + number))
    const label = /^\d+$/.test(id) ? `${id}. ` : `${id} `
    const isLabelled = model.idIn === "text" && splitID(`${label}x`)?.id === id
    const comment = model.idIn === "comment" ? commentText({ id }) : ""
    const box = style === "symbol" ? mark : `[${mark}]`
    return [`${quote}${step.repeat(depth)}${bullet}${box} ${isLabelled ? label : ""}${escapeText(summary)}${comment}`]
  }

  private startOf(line: number): number {
    const before = this.ends[line - 1]
    return before ? before.index + before[0].length : 0
  }
}

/** Whether it is an entry of Cursor's front matter. */
function isTodo({ idIn, mark }: Spot): boolean {
  return idIn === "field" || mark?.style === "cursor"
}
