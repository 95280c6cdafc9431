// What a session needs, in full. No character of it is dropped or left for the terminal to obey.
import type { Answered } from "../../app/steer.ts"
import { spelledOut, spelledOutLine } from "../../common/unseen.ts"
import type { OpenRequest, Question } from "../../sessions/attention/request.ts"
import type { AttentionKind, Session } from "../../sessions/session.ts"
import { paint, type Style } from "../output.ts"
import { age, stateStyle } from "./session-words.ts"

/** Marks each line of a request, so that none of them can pass for a line of ours. */
const GUTTER = "│ "
const ASKS: Record<string, string> = { shell: "to run", bash: "to run", edit: "to edit" }
const PATCH_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" }
const DECIDED = { allow: "Allowed once", always: "Allowed from now on", deny: "Denied" }

const HEADINGS: Record<AttentionKind, string> = {
  permission: "It asks for a permission",
  question: "It asks",
  budget: "Its budget has stopped it",
  unfinished: "It has stopped with tasks open",
  blocked: "It has stopped on a blocked task",
  error: "Its turn has failed",
  crashed: "It has crashed",
  looping: "It may be stuck in a loop",
  retrying: "It waits to try the provider again",
}

/** `lastWords` are the lines of the agent's last words, of which the text of `unfinished` is only the end. */
export function attentionLines(session: Session, columns: number, lastWords: readonly string[] = []): string[] {
  const { attention } = session
  if (!attention) return []
  const heading = folded(`${HEADINGS[attention.kind]} (${age(attention.since)}):`, columns, stateStyle(session))
  return [
    ...heading,
    ...(attention.kind === "unfinished" && lastWords.length > 0 ? lastWords : quoted(attention.text, columns)),
  ]
}

/** The end of the agent's last words, in at most `most` lines. */
export function lastWordsLines(words: string, columns: number, most: number): string[] {
  const lines = quoted(words, columns)
  if (lines.length <= most) return lines
  return most > 1 ? [paint("dim", `${GUTTER}…`), ...lines.slice(1 - most)] : []
}

/** `columns` may be Infinity. */
export function requestLines(request: OpenRequest, columns: number): string[] {
  const { action = "", text, detail, always = [], questions, cut } = request
  if (questions) return questions.flatMap((question) => questionLines(question, columns))
  const detailStyle = (line: string) => (action === "edit" ? PATCH_STYLES[line.charAt(0)] : undefined)
  return [
    paint("yellow", `It asks ${ASKS[action] ?? "for this permission"}:`),
    ...quoted(text, columns, () => "bold"),
    ...(detail ? quoted(detail, columns, detailStyle) : []),
    ...(cut ? folded("The rest is too long to show. Open the session to read it.", columns, "red") : []),
    ...(always.length > 0 ? folded(`Always would allow: ${spelledOutLine(always.join(", "))}`, columns, "dim") : []),
  ]
}

function questionLines({ text, type, options }: Question, columns: number): string[] {
  const choices = options.map(
    ({ label, description }, index) =>
      `  ${index + 1}. ${label}${description && description !== label ? `: ${description}` : ""}`,
  )
  return [
    paint("yellow", type === "multiselect" ? "It asks, and takes several answers:" : "It asks:"),
    ...quoted(text, columns, () => "bold"),
    ...choices.flatMap((choice) => quoted(choice, columns)),
  ]
}

export function answeredLines({ request, answer }: Answered): string[] {
  const unlimited = Number.POSITIVE_INFINITY
  if (typeof answer !== "string") {
    return (request.questions ?? []).flatMap(({ key, text }) => [
      `Answered: ${spelledOutLine([answer[key]].flat().join(", "))}`,
      ...quoted(text, unlimited),
    ])
  }
  const patterns = answer === "always" ? ` (${spelledOutLine(request.always?.join(", ") ?? "")})` : ""
  const verb = request.kind === "question" ? "Dismissed" : DECIDED[answer]
  return [`${verb}${patterns}:`, ...quoted(request.text, unlimited)]
}

/** Someone else's text, whole, behind a gutter. */
function quoted(text: string, columns: number, styleOf?: (line: string) => Style | undefined): string[] {
  return spelledOut(text.replaceAll("\t", "    "))
    .split("\n")
    .flatMap((line) => folded(line, columns - GUTTER.length, styleOf?.(line)))
    .map((line) => paint("dim", GUTTER) + line)
}

/** Breaks a line after a space where it can. Unlike `wrap` it keeps every space, as they matter in a command. */
function folded(line: string, columns: number, style?: Style): string[] {
  const rows: string[] = []
  let row = ""
  let used = 0
  for (const character of line) {
    const size = mostColumns(character)
    if (used + size > columns && row) {
      const afterSpace = row.lastIndexOf(" ") + 1
      const end = afterSpace > row.length / 2 ? afterSpace : row.length
      rows.push(row.slice(0, end))
      row = row.slice(end)
      used = [...row].reduce((sum, each) => sum + mostColumns(each), 0)
    }
    row += character
    used += size
  }
  return [...rows, row].map((each) => (style ? paint(style, each) : each))
}

/** Terminals disagree on the width of many characters. Too low a guess would push a line's end off the screen. */
function mostColumns(character: string): number {
  return character < "\u0800" ? 1 : 2
}
