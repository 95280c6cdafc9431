// Where a block of fenced code ends. Plans often show a Markdown file, code blocks and all, within a fence of the same
// length. CommonMark ends the outer block at the first inner one's end, and takes the tasks that follow for code.
import { indentOf, quoteOf } from "./quotes.ts"

const FENCE = /^((?:[ \t>]*> ?)?)([ \t]*(?:(?:[-*+]|\d{1,4}[.)]) +)?)(`{3,}(?!.*`)|~{3,})(.*)$/

interface Fence {
  /** How deep it is quoted. */
  depth: number
  indent: number
  signs: string
  /** It has a language or a bullet, so it cannot close a block. */
  opens: boolean
}

export interface CodeBlock {
  lastLine: number
  /** `nested` blocks have a fence inside that is as long as their own. */
  kind: "plain" | "nested" | "unclosed"
}

export class Fences {
  /** False once a search has reached the end of the file, so that no second one does. */
  private mayNest = true

  constructor(private readonly lines: readonly string[]) {}

  /** The block that opens in this line, if one does. */
  blockAt(first: number): CodeBlock | undefined {
    const opening = readFence(this.lines[first] ?? "")
    if (!opening) return undefined
    const block = this.search(first, opening)
    if (block.kind !== "unclosed" || !this.mayNest) return block
    this.mayNest = block.lastLine < this.lines.length - 1
    return this.search(first, opening, false)
  }

  private search(first: number, opening: Fence, nests = this.mayNest): CodeBlock {
    let kind: CodeBlock["kind"] = "plain"
    for (let line = first + 1, open = 1; line < this.lines.length; line++) {
      const text = this.lines[line] ?? ""
      if (opening.depth > 0 && !quoteOf(text)) return { lastLine: line - 1, kind: "unclosed" }
      const fence = readFence(text)
      if (fence?.depth !== opening.depth || !fence.signs.startsWith(opening.signs)) continue
      if (fence.indent >= opening.indent + 4) continue
      if (fence.opens) kind = "nested"
      open += fence.opens ? Number(nests) : -1
      if (open === 0) return { lastLine: line, kind }
    }
    return { lastLine: this.lines.length - 1, kind: "unclosed" }
  }
}

function readFence(line: string): Fence | undefined {
  if (!line.includes("```") && !line.includes("~~~")) return undefined
  const [, quote = "", lead = "", signs, info = ""] = FENCE.exec(line.slice(0, 200)) ?? []
  if (!signs) return undefined
  const indent = indentOf(lead.replace(/\S/g, " "))
  return { depth: quote.split(">").length - 1, indent, signs, opens: Boolean(info.trim() || lead.trim()) }
}
