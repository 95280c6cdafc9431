// Runs the live board: it owns the terminal, follows the sessions and takes keys.
import { emitKeypressEvents, type Key } from "node:readline"
import { messageOf } from "../../common/errors.ts"
import { watchFolder } from "../../common/watch.ts"
import { planFolder } from "../../plan/paths.ts"
import { type Query, tallyAll } from "../../sessions/list.ts"
import { resume } from "../../sessions/resume.ts"
import { type SessionEvent, watch } from "../../sessions/watch/watch.ts"
import { runOpenCode } from "../commands/resume.ts"
import { Alerts } from "./alerts.ts"
import { Board, type Input } from "./board.ts"
import { actionsFor } from "./keys.ts"
import { SelectedFacts } from "./plan-facts.ts"
import { boardLines } from "./view.ts"

// Save the title; then the alternate screen, no cursor, no wrapping, and pasted text marked as such.
const ENTER_SCREEN = "\x1b[22;0t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h"
const LEAVE_SCREEN = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t"
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const
/** Many events come at once while sessions work. */
const FRAME_MS = 30
const MOVES = new Map(
  Object.entries({ up: -1, k: -1, down: 1, j: 1, pageup: -10, pagedown: 10, home: -Infinity, end: Infinity }),
)

/** Resolves when the person quits. */
export async function runBoard(query: Query): Promise<void> {
  const { stdin, stdout } = process
  const board = new Board(query, new SelectedFacts(drawSoon))
  const alerts = new Alerts()
  const closed = new AbortController()
  let frame: NodeJS.Timeout | undefined
  let tick: NodeJS.Timeout | undefined
  let pasting = false

  function draw(): void {
    if (closed.signal.aborted) return
    const size = { columns: stdout.columns || 80, rows: stdout.rows || 24 }
    const lines = boardLines(board, actionsFor(board, perform), size)
    const sessions = board.all()
    stdout.write(lines.map((line, row) => `\x1b[${row + 1}H\x1b[2K${line}`).join("") + alerts.sequences(sessions))
    const times = sessions.map(({ attention, updatedAt }) => attention?.since ?? updatedAt)
    clearTimeout(tick)
    tick = setTimeout(draw, times.some((time) => Date.now() - Date.parse(time) < 60_000) ? 1000 : 30_000)
  }

  function drawSoon(): void {
    frame ??= setTimeout(() => {
      frame = undefined
      draw()
    }, FRAME_MS)
  }

  function showFailure(error: unknown): void {
    board.notice = { text: messageOf(error), failed: true }
  }

  function perform(step: () => Promise<string>): void {
    board.notice = { text: "Asking OpenCode…" }
    const show = (text: string) => {
      board.notice = { text }
    }
    void step().then(show, showFailure).then(draw)
  }

  function open(id: string): void {
    const resumed = resume(id, query)
    leaveScreen()
    try {
      const code = runOpenCode(resumed)
      if (code !== 0) throw new Error(`OpenCode exited with code ${code}. Quit the board to read what it printed.`)
    } finally {
      enterScreen()
    }
  }

  function type(input: Input, text: string, { name, ctrl }: Key): void {
    const submits = input.confirms ? text === "y" : name === "return" && input.text.trim() !== ""
    if (pasting) input.text += input.confirms ? "" : text.replace("\r", "\n")
    else if (submits || input.confirms || name === "escape") {
      board.input = undefined
      if (submits) input.submit(input.text)
    } else if (name === "backspace") input.text = [...input.text].slice(0, -1).join("")
    else if (ctrl && name === "u") input.text = ""
    else if (!/\p{Cc}/u.test(text)) input.text += text
  }

  function command(text: string, { name = "" }: Key): void {
    const session = board.selected()
    const key = name === "space" ? name : text
    if (name === "q" || name === "escape") closed.abort()
    else if (name === "return" && session) open(session.id)
    else if (MOVES.has(name)) board.move(MOVES.get(name) ?? 0)
    else
      actionsFor(board, perform)
        .find(({ key: own, keys = [own] }) => keys.includes(key))
        ?.run(key)
  }

  function press(text: string | undefined, key: Key): void {
    if (key.name?.startsWith("paste-")) pasting = key.name === "paste-start"
    else if (key.ctrl && (key.name === "c" || key.name === "d")) closed.abort()
    else {
      board.notice = undefined
      try {
        // The letters of a paste are no commands: an `a` among them must not allow anything.
        if (board.input) type(board.input, text ?? "", key)
        else if (!pasting) command(text ?? "", key)
      } catch (error) {
        showFailure(error)
      }
    }
    // Not at once: lines that are scrolled past within a frame were never there to be read.
    drawSoon()
  }

  function take(event: SessionEvent): void {
    board.take(event)
    drawSoon()
  }

  // The header also counts the sessions that the limit leaves out.
  const { attention, working } = tallyAll(query).counts
  const stops = [
    watch(take, { ...query, limit: query.limit && Math.max(query.limit, attention + working) }),
    // A task's summary or note can change without a change to its session.
    watchFolder(planFolder(), drawSoon),
  ]
  enterScreen()
  process.once("exit", leaveScreen) // Also after a crash, or the shell would be left unusable.
  stdout.on("resize", () => {
    board.resized()
    draw()
  })
  emitKeypressEvents(stdin)
  stdin.on("keypress", press)
  for (const signal of SIGNALS) process.once(signal, () => closed.abort())
  await new Promise((quit) => closed.signal.addEventListener("abort", quit))
  for (const stop of stops) stop()
  clearTimeout(frame)
  clearTimeout(tick)
  stdin.pause()
}

function enterScreen(): void {
  process.stdin.setRawMode(true).resume()
  process.stdout.write(ENTER_SCREEN)
}

function leaveScreen(): void {
  process.stdout.write(LEAVE_SCREEN)
  process.stdin.setRawMode(false).pause()
}
