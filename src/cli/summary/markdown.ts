// An account as Markdown, for a pull request or a note. Secrets are masked, and it names no folder of this machine.
import type { Account } from "../../app/account/account.ts"
import { headline, type Item, isOneSessions, type Section, sections } from "../../app/account/outline.ts"
import { mask } from "../../common/secrets.ts"
import { plain } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { isRunning } from "../../sessions/session.ts"

const LAST_WORDS_LINES = 30
/** A longer list of files or commits is folded. */
const MOST_UNFOLDED = 10
/** GitHub takes a description of at most 65,536 characters. */
const MOST_FOLDED = 300
const CODE_OR_SYNTAX = /(?<!`)`[^`]+`(?!`)|[\\`*_[\]<>|~&]/g
/** At the start of a line: a heading, a list's item or a rule. */
const BLOCK_OPENING = /^(\d*)([#+=-]|(?<=\d)[.)])/

export function accountMarkdown(account: Account): string[] {
  const { title, file, sessions } = account
  const states = sessions.flatMap(({ session }) => session?.state ?? [])
  const state = states.some(isRunning) ? "**still running**" : states.at(-1) === "interrupted" ? "**interrupted**" : []
  // They close one conversation, and would pass for the end of the whole plan.
  const lastWords = isOneSessions(account) ? quoted(mask(sessions[0]?.lastWords ?? "")) : []
  return [
    `## ${inline(plain(mask(title)) || "(untitled)")}`,
    "",
    [file ? code(plain(file)) : [], headline(account).map(inline), state].flat().join(" · "),
    ...sections(account, mask)
      .filter(({ kind }) => kind !== "paths")
      .flatMap(sectionLines),
    ...(lastWords.length > 0 ? headed("The agent's last words", lastWords) : []),
  ]
}

function sectionLines({ title, kind, items, remarks = [] }: Section): string[] {
  const isLong = (kind === "files" || kind === "commits") && items.length > MOST_UNFOLDED
  if (!isLong && kind !== "sessions") {
    return headed(title, [...remarks.flatMap((remark) => [block(remark), ""]), ...items.flatMap(itemLines)])
  }
  const more = items.length > MOST_FOLDED ? [`- and ${items.length - MOST_FOLDED} more`] : []
  return folded(count(items.length, kind.slice(0, -1)), [...items.slice(0, MOST_FOLDED).flatMap(itemLines), ...more])
}

function headed(title: string, lines: readonly string[]): string[] {
  return ["", `### ${title}`, "", ...lines]
}

function folded(title: string, lines: readonly string[]): string[] {
  return ["", `<details><summary>${title}</summary>`, "", ...lines, "", "</details>"]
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
