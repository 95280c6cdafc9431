// Asks a Markdown parser where a file's headings, code, comments and front matter are. It loads on first use.
import { loadLibrary } from "../../common/library.ts"
import type { Structure } from "./entries.ts"

/** Lists are read by `readEntries`, at any indentation, and the text within a line is not needed here. */
const UNUSED = [
  ...["list", "blockQuote", "codeIndented", "definition"],
  ...["attention", "autolink", "codeText", "htmlText", "labelStartImage", "labelStartLink", "labelEnd"],
  ...["characterEscape", "characterReference"],
]

const OPENS_OR_CLOSES = /^\s*(?:[#<]|```|~~~|[-=]+\s*$)|-->|<\//
const LONGEST_SHOWN = 1000

export function readStructure(lines: readonly string[]): Structure & { frontMatter: string } {
  const { fromMarkdown } = loadLibrary<typeof import("mdast-util-from-markdown")>("mdast-util-from-markdown")
  const { frontmatter } = loadLibrary<typeof import("micromark-extension-frontmatter")>(
    "micromark-extension-frontmatter",
  )
  const { frontmatterFromMarkdown } = loadLibrary<typeof import("mdast-util-frontmatter")>("mdast-util-frontmatter")
  // A list between two rules is no front matter.
  const hasFields = /^[\w-]+:/.test(lines[1] ?? "")
  const shown = linesThatMatter(lines)
  const text = shown.map((line) => shorten(lines[line] ?? "")).join("\n")
  const lineOf = (point?: { line: number }) => shown[(point?.line ?? 1) - 1] ?? 0
  const { children } = fromMarkdown(text, {
    extensions: [{ disable: { null: UNUSED } }, ...(hasFields ? [frontmatter()] : [])],
    mdastExtensions: [frontmatterFromMarkdown()],
  })

  const hidden = new Set<number>()
  const headings = new Map<number, { level: number; text: string }>()
  for (const node of children) {
    const first = lineOf(node.position?.start)
    const last = lineOf(node.position?.end)
    const isComment = node.type === "html" && node.value.trimStart().startsWith("<!--")
    if (isComment || node.type === "code" || node.type === "yaml") {
      for (let line = first; line <= last; line++) hidden.add(line)
    } else if (node.type === "heading" && last - first <= 1) {
      const words = node.children.map((child) => ("value" in child ? child.value : "")).join("")
      headings.set(first, { level: node.depth, text: words })
      if (last > first) hidden.add(last)
    }
  }
  const end = children[0]?.type === "yaml" ? lineOf(children[0].position?.end) : 0
  return { hidden, headings, frontMatter: lines.slice(1, end).join("\n") }
}

/**
 * The parser is slow, and the host's thread serves every session. So it is shown only the lines that can open or close
 * a block, the two above each (for an underlined heading), the first blank one below (which ends HTML), and both ends.
 */
function linesThatMatter(lines: readonly string[]): number[] {
  const matters = lines.map((line) => OPENS_OR_CLOSES.test(line))
  let awaitsBlank = false
  return [...lines.keys()].filter((index) => {
    const isEnd = index === 0 || index === lines.length - 1
    const isAwaited = awaitsBlank && !lines[index]?.trim()
    awaitsBlank = Boolean(matters[index]) || (awaitsBlank && !isAwaited)
    return isEnd || isAwaited || matters.slice(index, index + 3).includes(true)
  })
}

/** The end is kept, as it may close a comment. */
function shorten(line: string): string {
  return line.length > LONGEST_SHOWN ? `${line.slice(0, LONGEST_SHOWN / 2)}…${line.slice(-LONGEST_SHOWN / 2)}` : line
}
