// A summary as lines for the terminal.
import type { Summary } from "../../app/work/summary.ts"
import { headline, type Item, sections } from "../../app/work/summary-outline.ts"
import { pad, plain, width, wrap } from "../../common/text.ts"
import { paint } from "../output.ts"
import { TONE_STYLES } from "../render/plan.ts"
import { age, stateStyle, stateText, titleOf, whereText } from "../render/session-words.ts"

const INDENT = "  "
/** Text keeps this much room beside a name, and before its figures move to a line of their own. */
const NARROWEST = 24
/** A longer name does not push the other items' texts aside. */
const WIDEST_NAME = 44
const LAST_WORDS_LINES = 12

/** `columns` may be Infinity. */
export function summaryLines(summary: Summary, columns: number): string[] {
  const { session, lastWords } = summary
  const room = Math.max(NARROWEST, columns - INDENT.length)
  const state = stateText(session)
  const about = [state, whereText(session), `${age(session.updatedAt)} ago`, plain(session.id)].join(" · ")
  const [standing = "", ...moreStanding] = wrap(about, Math.max(NARROWEST, columns))
  const section = (title: string, lines: string[], urgent?: boolean) =>
    lines.length > 0
      ? ["", paint("bold", urgent ? paint("yellow", title) : title), ...lines.map((line) => (INDENT + line).trimEnd())]
      : []
  return [
    ...wrap(titleOf(session), columns).map((line) => paint("bold", line)),
    paint(stateStyle(session), state) + paint("dim", standing.slice(state.length)),
    ...moreStanding.map((line) => paint("dim", line)),
    ...wrap(headline(summary).join(" · "), columns),
    ...sections(summary).flatMap(({ title, items, urgent }) => section(title, itemsLines(items, room), urgent)),
    ...section("The agent's last words", quoted(lastWords ?? "", room)),
  ]
}

function itemsLines(items: readonly Item[], columns: number): string[] {
  const widest = (texts: string[], most: number) =>
    Math.max(0, ...texts.map((text) => width(text)).filter((size) => size <= most))
  const nameColumns = widest(
    items.map(({ name = "" }) => name),
    WIDEST_NAME,
  )
  const textColumns = widest(
    items.map(({ text }) => text),
    2 * WIDEST_NAME,
  )
  const asideColumns = widest(
    items.map(({ aside = "" }) => aside),
    columns,
  )
  return items.flatMap(({ marker, name, text, aside, details = [] }) => {
    const box = marker ? `${paint(TONE_STYLES[marker.tone], marker.box)} ` : ""
    const lead = name === undefined ? "" : `${box}${pad(name, nameColumns)}  `
    const hanging = " ".repeat(width(lead))
    const room = Math.max(NARROWEST, columns - hanging.length)
    const besideAside = room - asideColumns - 2
    const isBeside = aside && besideAside >= NARROWEST
    const [first = "", ...rest] = wrap(text, isBeside ? besideAside : room)
    const below = [...(aside && !isBeside ? [aside] : []), ...details].flatMap((detail) => wrap(detail, room))
    return [
      lead + (isBeside ? `${pad(first, Math.min(besideAside, textColumns))}  ${paint("dim", aside)}` : first),
      ...rest.map((line) => hanging + line),
      ...below.map((line) => hanging + paint("dim", line)),
    ]
  })
}

/** Marked as a quotation, so that the agent's words cannot pass for ours. */
function quoted(text: string, columns: number): string[] {
  const lines = text
    .split("\n")
    .map(plain)
    .filter(Boolean)
    .flatMap((line) => wrap(line, columns - 2))
  const shown = lines.length > LAST_WORDS_LINES ? [...lines.slice(0, LAST_WORDS_LINES - 1), "…"] : lines
  return shown.map((line) => `${paint("dim", "│")} ${line}`)
}
