// What the live board looks like: the sessions above, the selected one's plan below.
import { messageOf } from "../../common/errors.ts"
import { plain, truncate, width, wrap } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { progress } from "../../plan/model/progress.ts"
import { outline } from "../../plan/model/tree.ts"
import { readPlan } from "../../plan/store/peek.ts"
import type { Session, State } from "../../sessions/session.ts"
import { paint, type Style } from "../output.ts"
import { planLines } from "./plan.ts"
import { LOOKS, sessionTable, titleOf, UNCONFIRMED } from "./session-table.ts"

const MARGIN = "  "
const COUNTED: State[] = ["waiting", "working", "error"]
/** The summary, the headings, a blank line and the rule. */
const FIXED_ROWS = 4

export interface Board {
  sessions: readonly Session[]
  selected: number
  /** What went wrong, shown above the keys. */
  notices: string[]
}

interface Size {
  columns: number
  rows: number
}

/** Exactly as many lines as the screen has rows. */
export function boardLines(board: Board, { columns, rows }: Size): string[] {
  const room = columns - MARGIN.length - 1
  const note = (style: Style, text: string) => wrap(plain(text), room, 3).map((line) => MARGIN + paint(style, line))
  const footer = [
    ...board.notices.flatMap((notice) => note("red", notice)),
    ...(board.sessions[board.selected]?.confirmed === false ? note("dim", UNCONFIRMED) : []),
    ...note("dim", "↑↓ move · enter resume · q quit"),
  ]
  const height = Math.max(0, rows - footer.length)
  const lines = [MARGIN + summary(board.sessions), ...body(board, room, height - FIXED_ROWS)]
  return [...Array.from({ length: height }, (_, row) => lines[row] ?? ""), ...footer].slice(0, rows)
}

/** The table takes up to half of the rows, and the plan the rest. */
function body({ sessions, selected }: Board, room: number, rows: number): string[] {
  const session = sessions[selected]
  if (!session) return ["", MARGIN + truncate("No sessions yet. They show here as they start.", room)]
  const tableRows = Math.max(1, Math.min(sessions.length, Math.ceil(rows / 2)))
  const first = windowStart(selected, tableRows, sessions.length)
  const [headings, ...table] = sessionTable(sessions, room, sessions.slice(first, first + tableRows))
  const place = sessions.length > tableRows ? `${selected + 1} of ${sessions.length}` : ""
  return [
    MARGIN + headings,
    ...table.map((line, row) => (first + row === selected ? paint("bold", "❯ ") : MARGIN) + line),
    "",
    rule(titleOf(session), place, room + MARGIN.length),
    ...planPane(session, room, rows - tableRows).map((line) => MARGIN + line),
  ]
}

function summary(sessions: readonly Session[]): string {
  const counts = COUNTED.flatMap((state) => {
    const amount = sessions.filter((session) => session.state === state).length
    return amount ? paint(LOOKS[state].style, `${amount} ${state === "error" ? "failed" : state}`) : []
  })
  const told = counts.length > 0 ? counts.join(paint("dim", " · ")) : paint("dim", count(sessions.length, "session"))
  return `${paint("bold", "Logbook")}  ${told}`
}

function rule(title: string, place: string, columns: number): string {
  const end = place ? ` ${place} ─` : ""
  const shown = truncate(title, columns - width(end) - 4)
  return `${paint("dim", "─")} ${paint("bold", shown)} ${paint("dim", "─".repeat(Math.max(0, columns - width(shown + end) - 3)) + end)}`
}

/** A plan that is too long is shown around its active task. */
function planPane({ id }: Session, columns: number, rows: number): string[] {
  try {
    const { tasks, warning } = readPlan(id)
    const warnings = warning ? [paint("red", truncate(plain(warning), columns))] : []
    const lines = tasks.length > 0 ? planLines(tasks, columns) : [paint("dim", "No plan.")]
    if (warnings.length + lines.length <= rows) return [...warnings, ...lines]

    const { active, next } = progress(tasks)
    const ordered = outline(tasks).map(({ task }) => task)
    const above = planLines(
      ordered.slice(
        0,
        Math.max(
          0,
          ordered.findIndex(({ id }) => id === (active ?? next)?.id),
        ),
      ),
      columns,
    )
    const shown = Math.max(0, rows - warnings.length - 1)
    const first = windowStart(above.length, shown, lines.length)
    const hidden = `… ${first} lines above, ${lines.length - first - shown} below`
    return [...warnings, ...lines.slice(first, first + shown), paint("dim", truncate(hidden, columns))]
  } catch (error) {
    return [paint("red", truncate(plain(messageOf(error)), columns))]
  }
}

function windowStart(focus: number, size: number, total: number): number {
  return Math.max(0, Math.min(focus - Math.floor(size / 2), total - size))
}
