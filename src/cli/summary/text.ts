// An account as lines for the terminal.
import type { Account } from "../../app/account/account.ts"
import { fileOwners, headline, type Item, isOneSessions, type Section, sections } from "../../app/account/outline.ts"
import { pad, plain, width, wrap } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { paint } from "../output.ts"
import { TONE_STYLES } from "../render/plan.ts"
import { age, stateStyle, stateText, whereText } from "../render/session-words.ts"
import { byFolder } from "./folders.ts"

const INDENT = "  "
/** Text keeps this much room beside a name, and before its figures move to a line of their own. */
const NARROWEST = 24
/** A longer name does not push the other items' texts aside. */
const WIDEST_NAME = 44
const LAST_WORDS_LINES = 12
/** Of a list of files, commits or sessions. */
const MOST_LINES = 10

/** `columns` may be Infinity. */
export function accountLines(account: Account, columns: number): string[] {
  const room = Math.max(NARROWEST, columns - INDENT.length)
  const section = (title: string, lines: string[], urgent?: boolean) =>
    lines.length > 0
      ? ["", paint("bold", urgent ? paint("yellow", title) : title), ...lines.map((line) => (INDENT + line).trimEnd())]
      : []
  const body = (each: Section) => [
    ...(each.remarks ?? []).flatMap((remark) => wrap(remark, room)).map((line) => paint("dim", line)),
    ...itemsLines(folded(each, account), room),
  ]
  return [
    ...wrap(plain(account.title) || "(untitled)", columns).map((line) => paint("bold", line)),
    ...aboutLines(account, Math.max(NARROWEST, columns)),
    ...wrap(headline(account).join(" · "), columns),
    ...sections(account).flatMap((each) => section(each.title, body(each), each.kind === "urgent")),
    ...section("The agent's last words", quoted(account.sessions.at(-1)?.lastWords ?? "", room)),
  ]
}

function aboutLines(account: Account, columns: number): string[] {
  const { file, title, sessions } = account
  const [last] = sessions.toSorted((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt))
  const session = isOneSessions(account) ? last?.session : undefined
  const state = session ? stateText(session) : ""
  const facts = [
    state,
    file !== title && file && plain(file),
    whereText(account),
    !session && count(sessions.length, "session"),
    last && `${age(last.updatedAt)} ago`,
    session && plain(session.id),
  ]
  const [first = "", ...rest] = wrap(facts.filter(Boolean).join(" · "), columns)
  const lead = session ? paint(stateStyle(session), state) : ""
  return [lead + paint("dim", first.slice(state.length)), ...rest.map((line) => paint("dim", line))]
}

/** Files go by their folders. Of commits and sessions the latest stay. */
function folded({ kind, items }: Section, account: Account): Item[] {
  if (!kind || kind === "urgent" || items.length <= MOST_LINES) return items
  if (kind === "files") return byFolder(fileOwners(account), MOST_LINES)
  const shown = items.slice(1 - MOST_LINES)
  return [{ text: `${items.length - shown.length} earlier, and then:` }, ...shown]
}

function itemsLines(listed: readonly Item[], columns: number): string[] {
  const items = listed.map((item) => ({ ...item, aside: [item.aside, item.by].filter(Boolean).join(" · ") }))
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
    items.map(({ aside }) => aside),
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
