// What the board looks like: the sessions above; below, what the selected one needs, and its plan.

import { readPlanWithClaims } from "../../app/plans/read.ts"
import { messageOf } from "../../common/errors.ts"
import { plain, truncate, width, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import { count, dollars } from "../../common/words.ts"
import { progress } from "../../plan/model/progress.ts"
import { outline } from "../../plan/model/tree.ts"
import { tally } from "../../sessions/list.ts"
import type { Session } from "../../sessions/session.ts"
import { paint, type Style } from "../output.ts"
import { planLines } from "../render/plan.ts"
import { attentionLines, lastWordsLines, requestLines } from "../render/request.ts"
import { boardTable } from "../render/session-table.ts"
import { budgetLine, costOf, tallyText, titleOf, UNCONFIRMED, whereText } from "../render/session-words.ts"
import type { Board, Input, RequestOnScreen } from "./board.ts"
import type { Action } from "./keys.ts"
import type { SelectedFacts } from "./plan-facts.ts"

const MARGIN = "  "
/** The header, the table's headings, a blank line and the rule. */
const FIXED_ROWS = 4
const LAST_WORDS_ROWS = 6

interface Size {
  columns: number
  rows: number
}

/** Exactly as many lines as the screen has rows. It notes in `board.reading` which lines of the request they show. */
export function boardLines(board: Board, actions: readonly Action[], { columns, rows }: Size): string[] {
  const room = columns - MARGIN.length - 1
  const note = (style: Style, text: string) => wrap(plain(text), room, 3).map((line) => paint(style, line))
  const { notice, input } = board
  const footer = [
    ...[...board.unreadable.values()].flatMap((message) => note("red", message)),
    ...(notice ? note(notice.failed ? "red" : "green", notice.text) : []),
    ...(board.selected()?.confirmed === false ? note("dim", UNCONFIRMED) : []),
    ...(input ? inputLines(input, room) : keyLines(actions, room)),
  ].map((line) => MARGIN + line)
  const height = Math.max(0, rows - footer.length)
  const lines = [MARGIN + header(board, room), ...body(board, room, height - FIXED_ROWS)]
  return [...Array.from({ length: height }, (_, row) => lines[row] ?? ""), ...footer].slice(0, rows)
}

function header(board: Board, columns: number): string {
  const counts = `${paint("bold", "Logbook")}  ${tallyText(tally(board.all()))}`
  const listed = board.listed()
  // A listed subagent's cost is within its parent's.
  const tops = listed.filter(({ parentID }) => !listed.some(({ id }) => id === parentID))
  const cost = tops.reduce((sum, session) => sum + costOf(session), 0)
  const total = `${dollars(cost)} in ${count(tops.length, "session")}`
  const gap = columns - width(counts + total)
  return cost > 0 && gap > 1 ? counts + " ".repeat(gap) + paint("dim", total) : counts
}

/** The table takes up to half of the rows. Of the rest, the plan gets what the request leaves. */
function body(board: Board, room: number, rows: number): string[] {
  const session = board.selected()
  if (!session) return ["", MARGIN + truncate("No sessions yet. They show here as they start.", room)]
  const sessions = board.listed()
  const selected = sessions.indexOf(session)
  const tableRows = Math.max(1, Math.min(sessions.length, Math.ceil(rows / 2)))
  const first = windowStart(selected, tableRows, sessions.length)
  const [headings, ...table] = boardTable(sessions, room, sessions.slice(first, first + tableRows))
  const position = sessions.length > tableRows ? `${selected + 1} of ${sessions.length}` : ""

  const below = Math.max(0, rows - tableRows)
  const needs = board.reading
    ? requestPane(board.reading, room, below)
    : standingPane(board, session, room, below).slice(0, below)
  const gap = needs.length > 0 ? [""] : []
  const planRows = below - needs.length - gap.length
  return [
    MARGIN + headings,
    ...table.map((line, row) => (first + row === selected ? paint("bold", "❯ ") : MARGIN) + line),
    "",
    rule(
      titleOf(session),
      [truncate(whereText(session), room / 3), position].filter(Boolean).join(" · "),
      room + MARGIN.length,
    ),
    ...[...needs, ...gap, ...(planRows > 1 ? planPane(session, board.facts, room, planRows) : [])].map(
      (line) => MARGIN + line,
    ),
  ]
}

/** What a session that asks nothing needs, has spent of its budget, waits for and said last. */
function standingPane({ lastWords, awaits }: Board, session: Session, columns: number, rows: number): string[] {
  const { attention, budget } = session
  const note = (style: Style, text: string) => paint(style, truncate(text, columns))
  const most = Math.min(LAST_WORDS_ROWS, Math.floor(rows / 3))
  const words = lastWords ? lastWordsLines(lastWords, columns, most) : []
  return [
    ...attentionLines(session, columns, words),
    ...(budget && attention?.kind !== "budget"
      ? [note(budget.unpriced ? "red" : "dim", `Budget: ${budgetLine(budget)}`)]
      : []),
    ...(awaits ? [note("dim", `It waits for a background command: ${spelledOutLine(awaits)}`)] : []),
    ...(words.length > 0 && attention?.kind !== "unfinished" ? [note("dim", "Its last words:"), ...words] : []),
  ]
}

/** Of several questions it shows the one whose turn it is. */
function requestPane(reading: RequestOnScreen, columns: number, rows: number): string[] {
  const { request, answers } = reading
  const { questions = [] } = request
  const current = { ...request, questions: request.questions?.slice(answers.length, answers.length + 1) }
  const counter = questions.length > 1 ? [paint("dim", `Question ${answers.length + 1} of ${questions.length}`)] : []
  const lines = [...counter, ...requestLines(current, columns)]
  const fits = lines.length <= rows
  reading.total = lines.length
  reading.shown = fits ? lines.length : Math.max(0, rows - 1)
  reading.top = Math.min(reading.top, reading.seen, reading.total - reading.shown)
  const end = reading.top + reading.shown
  reading.seen = Math.max(reading.seen, end)
  const rest = `Lines ${reading.top + 1} to ${end} of ${reading.total}. Space reads on.`
  return fits ? lines : [...lines.slice(reading.top, end), paint("yellow", truncate(rest, columns))]
}

function keyLines(actions: readonly Action[], columns: number): string[] {
  const always = [
    { key: "↑↓", label: "move" },
    { key: "enter", label: "open" },
    { key: "q", label: "quit" },
  ]
  const lines: string[] = []
  for (const { key, label } of [...actions, ...always]) {
    if (!label) continue
    const hint = `${paint("bold", key)} ${paint("dim", label)}`
    const joined = `${lines.at(-1)}  ${hint}`
    if (lines.length > 0 && width(joined) <= columns) lines[lines.length - 1] = joined
    else lines.push(hint)
  }
  return lines
}

function inputLines({ prompt, text, confirms }: Input, columns: number): string[] {
  if (confirms) return wrap(prompt, columns, 3).map((line) => paint("bold", line))
  const typed = wrap(`${prompt} ${spelledOutLine(`${text}█`)}`, columns).slice(-3)
  return [...typed, paint("dim", truncate("enter send  esc cancel", columns))]
}

function rule(title: string, position: string, columns: number): string {
  const end = position ? ` ${position} ─` : ""
  const shown = truncate(title, columns - width(end) - 4)
  return `${paint("dim", "─")} ${paint("bold", shown)} ${paint("dim", "─".repeat(Math.max(0, columns - width(shown + end) - 3)) + end)}`
}

/** A plan that is too long is shown around its active task. */
function planPane(session: Session, selected: SelectedFacts, columns: number, rows: number): string[] {
  try {
    const plan = readPlanWithClaims(session.id)
    const { tasks, warning } = plan
    const warnings = warning ? [paint("red", truncate(plain(warning), columns))] : []
    const facts = selected.of(session, plan)
    const lines = tasks.length > 0 ? planLines(tasks, columns, facts) : [paint("dim", "No plan.")]
    if (warnings.length + lines.length <= rows) return [...warnings, ...lines]

    const { active, next } = progress(tasks)
    const ordered = outline(tasks).map(({ task }) => task)
    const focus = ordered.findIndex(({ id }) => id === (active ?? next)?.id)
    const above = planLines(ordered.slice(0, Math.max(0, focus)), columns, facts)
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
