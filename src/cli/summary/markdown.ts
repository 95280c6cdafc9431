// A summary as Markdown, to paste into a pull request or a note. It holds no path of the machine that it was made on.
import type { Summary } from "../../app/work/summary.ts"
import { headline, type Item, sections } from "../../app/work/summary-outline.ts"
import { plain } from "../../common/text.ts"
import { isRunning } from "../../sessions/session.ts"
import { titleOf } from "../render/session-words.ts"

const LAST_WORDS_LINES = 30
const CODE_OR_SYNTAX = /(?<!`)`[^`]+`(?!`)|[\\`*_[\]<>|~&]/g
/** At the start of a line: a heading, a list's item or a rule. */
const BLOCK_OPENING = /^(\d*)([#+=-]|(?<=\d)[.)])/

export function summaryMarkdown(summary: Summary): string[] {
  const { session, lastWords } = summary
  const state = isRunning(session.state)
    ? ["**still running**"]
    : session.state === "interrupted"
      ? ["**interrupted**"]
      : []
  const section = (title: string, lines: string[]) => (lines.length > 0 ? ["", `### ${title}`, "", ...lines] : [])
  return [
    `## ${inline(titleOf(session))}`,
    "",
    [...headline(summary).map(inline), ...state].join(" · "),
    ...sections(summary).flatMap(({ title, items }) => section(title, items.flatMap(itemLines))),
    ...section("The agent's last words", quoted(lastWords ?? "")),
  ]
}

/** A ticked box would make a claim look like proof, so the section alone tells a task's state. */
function itemLines({ marker, name, text, aside, details = [] }: Item): string[] {
  const lead = name && (marker ? `**${inline(name)}**` : code(name))
  const line = [lead, lead ? inline(text) : block(text), aside && `(${inline(aside)})`].filter(Boolean).join(" ")
  return [`- ${line}`, ...details.map((detail) => `  - ${block(detail)}`)]
}

/** Its Markdown is shown as text, so that the agent's words cannot pass for ours, or load an image. */
function quoted(text: string): string[] {
  const lines = text.split("\n").map(plain).filter(Boolean)
  const shown = lines.length > LAST_WORDS_LINES ? [...lines.slice(0, LAST_WORDS_LINES - 1), "…"] : lines
  return shown.map((line, index) => `> ${block(line)}${index < shown.length - 1 ? "  " : ""}`)
}

/** Code spans stay, and everything else is text. */
function inline(text: string): string {
  return text.replace(CODE_OR_SYNTAX, (match) => (match.length > 1 ? match : `\\${match}`))
}

function block(text: string): string {
  return inline(text).replace(BLOCK_OPENING, "$1\\$2")
}

function code(text: string): string {
  return text.includes("`") ? block(text.replaceAll("`", "'")) : `\`${text}\``
}
