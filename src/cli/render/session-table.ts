// Sessions as a table that fits the terminal: text is cut first, then whole columns go.
import { basename } from "node:path"
import { bar, pad, plain, truncate, width } from "../../common/text.ts"
import { duration } from "../../common/words.ts"
import type { Session, State } from "../../sessions/session.ts"
import { paint, type Style } from "../output.ts"

const GAP = "  "
const BAR = 8
/** An id starts with its time and ends at random, so its end tells it from the others. */
const ID_END = 6

export const LOOKS: Record<State, { mark: string; style: Style }> = {
  waiting: { mark: "◆", style: "yellow" },
  working: { mark: "●", style: "green" },
  error: { mark: "✗", style: "red" },
  interrupted: { mark: "■", style: "magenta" },
  idle: { mark: "○", style: "dim" },
}

export const UNCONFIRMED = "? is a guess: no running Logbook plugin confirms it. See `logbook doctor`."

interface Column {
  heading: string
  text(session: Session): string
  /** The order in which columns go when room runs out. Without it, the column stays. */
  goes?: number
  /** How far its text may be cut. */
  least?: number
  right?: boolean
  paint?(cell: string, session: Session): string
}

const dim = (cell: string) => paint("dim", cell)

function allColumns(room: number): Column[] {
  const piped = room === Number.POSITIVE_INFINITY
  return [
    { heading: "STATE", text: stateText, paint: (cell, { state }) => paint(LOOKS[state].style, cell) },
    { heading: "ID", text: ({ id }) => plain(piped ? id : id.slice(-ID_END)), goes: 4, paint: dim },
    { heading: "TITLE", text: (session) => (session.parentID ? "↳ " : "") + titleOf(session), least: 24 },
    { heading: "PROJECT", text: projectOf, least: 12, goes: 3, paint: (cell) => paint("cyan", cell) },
    {
      heading: "PLAN",
      text: planText,
      goes: 5,
      paint: (cell) => cell.replace(/━+/, (done) => paint("green", done)).replace(/─+/, dim),
    },
    { heading: "ACTIVE TASK", text: ({ plan }) => plain(plan?.current ?? ""), least: 18, goes: 2 },
    { heading: "COST", text: ({ cost }) => (cost > 0 ? dollars(cost) : ""), right: true, goes: 1, paint: dim },
    { heading: "AGE", text: ({ updatedAt }) => age(updatedAt), right: true, goes: 6, paint: dim },
  ]
}

/** The heading, then one line a session. `room` may be Infinity. The columns suit all sessions, whichever are shown. */
export function sessionTable(sessions: readonly Session[], room: number, shown = sessions): string[] {
  const measured = allColumns(room).map((column) => {
    const widest = sessions.reduce((most, session) => Math.max(most, width(column.text(session))), 0)
    return { ...column, width: widest && Math.max(widest, column.heading.length) }
  })
  const columns = fitted(
    measured.filter((column) => column.width > 0),
    room,
  )
  const line = (cell: (column: (typeof columns)[number]) => string) => columns.map(cell).join(GAP).trimEnd()
  const rows = shown.map((session) =>
    line((column) => {
      const cell = aligned(column.text(session), column)
      return column.paint?.(cell, session) ?? cell
    }),
  )
  return [dim(line((column) => aligned(column.heading, column))), ...rows]
}

function fitted<Sized extends Column & { width: number }>(columns: Sized[], room: number): Sized[] {
  const least = (column: Sized) => Math.min(column.width, column.least ?? column.width)
  const spare = room - columns.reduce((sum, column) => sum + least(column) + GAP.length, -GAP.length)
  const [leaving] = columns.filter(({ goes }) => goes).sort((a, b) => Number(a.goes) - Number(b.goes))
  if (spare < 0 && leaving)
    return fitted(
      columns.filter((column) => column !== leaving),
      room,
    )

  // Those that want least are served first, and leave the rest of their share to the others.
  const wanting = columns.filter((column) => column.least).sort((a, b) => a.width - least(a) - (b.width - least(b)))
  let left = spare
  const widths = new Map<Sized, number>()
  for (const [served, column] of wanting.entries()) {
    const extra = Math.min(column.width - least(column), Math.floor(left / (wanting.length - served)))
    widths.set(column, Math.max(0, least(column) + extra))
    left -= extra
  }
  return columns.map((column) => ({ ...column, width: widths.get(column) ?? column.width }))
}

function aligned(text: string, column: { width: number; right?: boolean }): string {
  return column.right ? text.padStart(column.width) : pad(truncate(text, column.width), column.width)
}

export function stateWord({ state, confirmed }: Session): string {
  return confirmed ? state : `${state}?`
}

export function stateText(session: Session): string {
  return `${LOOKS[session.state].mark} ${stateWord(session)}`
}

export function titleOf({ title }: Session): string {
  return plain(title) || "(untitled)"
}

export function projectOf({ directory }: Session): string {
  return plain(basename(directory) || directory)
}

function planText({ plan }: Session): string {
  return plan ? `${bar(plan.done, plan.total, BAR).join("")} ${plan.done}/${plan.total}` : ""
}

export function dollars(cost: number): string {
  return cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`
}

/** In its largest unit only. */
export function age(time: string): string {
  return duration(Date.now() - Date.parse(time)).replace(/ .*/, "")
}
