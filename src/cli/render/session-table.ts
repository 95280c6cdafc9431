// Sessions as a table that fits the terminal: text is cut first, then whole columns go.

import { basename } from "node:path"
import { bar, pad, plain, truncate, width } from "../../common/text.ts"
import { dollars } from "../../common/words.ts"
import { spentText } from "../../ledger/budget.ts"
import type { Session } from "../../sessions/session.ts"
import { shortID } from "../../sessions/session.ts"
import { paint } from "../output.ts"
import { age, attentionLine, costOf, stateStyle, stateText, titleOf, whereText } from "./session-words.ts"

const GAP = "  "
const BAR = 8
/** On a narrower board a plan is only its counts. */
const ROOM_FOR_BARS = 110

interface Column {
  heading: string
  text(session: Session): string
  /** The order in which columns go when room runs out. Without it, the column stays. */
  dropOrder?: number
  /** How far its text may be cut. */
  least?: number
  right?: boolean
  paint?(cell: string, session: Session): string
}

const dim = (cell: string) => paint("dim", cell)

const COLUMNS = {
  state: { heading: "STATE", text: stateText, paint: (cell, session) => paint(stateStyle(session), cell) },
  id: { heading: "ID", text: ({ id }) => plain(shortID(id)), paint: dim },
  title: { heading: "TITLE", text: (session) => leadOf(session) + titleOf(session) },
  project: { heading: "PROJECT", text: whereText, paint: (cell) => paint("cyan", cell) },
  plan: {
    heading: "PLAN",
    text: planText,
    paint: (cell) => cell.replace(/━+/, (done) => paint("green", done)).replace(/─+/, dim),
  },
  task: { heading: "ACTIVE TASK", text: ({ plan }) => plain(plan?.current ?? "") },
  now: {
    heading: "NOW",
    text: ({ attention, plan }) => (attention ? attentionLine(attention) : plain(plan?.current ?? "")),
    paint: (cell, { attention }) => (attention ? cell : dim(cell)),
  },
  cost: {
    heading: "COST",
    text: (session) => (costOf(session) > 0 ? dollars(costOf(session)) : ""),
    right: true,
    paint: dim,
  },
  budget: {
    heading: "BUDGET",
    text: ({ budget }) => (budget ? (budget.unpriced ? "no price" : spentText(budget.limit, budget.spent)) : ""),
    right: true,
    paint: (cell, { budget }) => (budget?.unpriced ? paint("red", cell) : dim(cell)),
  },
  age: {
    heading: "AGE",
    text: ({ attention, updatedAt }) => age(attention?.since ?? updatedAt),
    right: true,
    paint: dim,
  },
} satisfies Record<string, Column>

/** The headings, then a line for each session, and below it what the session needs. `room` may be Infinity. */
export function sessionTable(sessions: readonly Session[], room: number): string[] {
  const piped = room === Number.POSITIVE_INFINITY
  const columns: Column[] = [
    COLUMNS.state,
    { ...COLUMNS.id, dropOrder: 4, ...(piped && { text: ({ id }) => plain(id) }) },
    { ...COLUMNS.title, least: 24 },
    { ...COLUMNS.project, least: 12, dropOrder: 3 },
    { ...COLUMNS.plan, dropOrder: 5 },
    { ...COLUMNS.task, least: 18, dropOrder: 2 },
    { ...COLUMNS.cost, dropOrder: 1 },
    { ...COLUMNS.age, dropOrder: 6 },
  ]
  const [headings = "", ...rows] = table(columns, sessions, room)
  const withNeeds = rows.flatMap((row, index) => {
    const attention = sessions[index]?.attention
    return attention ? [row, `  ${dim("└")} ${truncate(attentionLine(attention), room - 4)}`] : row
  })
  return [headings, ...withNeeds]
}

/** The headings, then one line for each of `shown`. The columns suit all sessions, so they stay put in scrolling. */
export function boardTable(sessions: readonly Session[], room: number, shown: readonly Session[]): string[] {
  const columns: Column[] = [
    COLUMNS.state,
    { ...COLUMNS.id, dropOrder: 1 },
    { ...COLUMNS.title, least: 20 },
    { ...COLUMNS.project, least: 12, dropOrder: 3 },
    { ...COLUMNS.plan, dropOrder: 6, ...(room < ROOM_FOR_BARS && { text: planCounts }) },
    { ...COLUMNS.now, least: 16, dropOrder: 4 },
    { ...COLUMNS.cost, dropOrder: 5 },
    { ...COLUMNS.budget, dropOrder: 2 },
    { ...COLUMNS.age, dropOrder: 7 },
  ]
  return table(columns, sessions, room, shown)
}

function table(wanted: Column[], sessions: readonly Session[], room: number, shown = sessions): string[] {
  const measured = wanted.map((column) => {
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
  const [leaving] = columns
    .filter(({ dropOrder }) => dropOrder)
    .sort((a, b) => Number(a.dropOrder) - Number(b.dropOrder))
  if (spare < 0 && leaving)
    return fitted(
      columns.filter((column) => column !== leaving),
      room,
    )

  // The spare room is shared equally. Columns that need less than their share go first, and leave the rest.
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

function leadOf({ parentID, run }: Session): string {
  return parentID ? "↳ " : run ? `${plain(basename(run.file))} › ` : ""
}

function planText(session: Session): string {
  const { plan } = session
  return plan ? `${bar(plan.done, plan.total, BAR).join("")} ${planCounts(session)}` : ""
}

function planCounts({ plan }: Session): string {
  return plan ? `${plan.done}/${plan.total}` : ""
}
