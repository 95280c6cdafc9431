// The live board: it owns the terminal, follows the sessions and takes keys.
import { emitKeypressEvents, type Key } from "node:readline"
import { messageOf } from "../../common/errors.ts"
import { watchFolder } from "../../common/watch.ts"
import { planFolder } from "../../plan/store/plan-file.ts"
import { byUrgency, type Query } from "../../sessions/list.ts"
import { resume } from "../../sessions/resume.ts"
import type { Session } from "../../sessions/session.ts"
import type { SessionEvent } from "../../sessions/watch/tracker.ts"
import { watch } from "../../sessions/watch/watch.ts"
import { boardLines } from "../render/board.ts"
import { runOpenCode } from "./resume.ts"

// The alternate screen, without a cursor and without wrapping.
const ENTER_SCREEN = "\x1b[?1049h\x1b[?25l\x1b[?7l"
const LEAVE_SCREEN = "\x1b[?7h\x1b[?25h\x1b[?1049l"
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const
const MOVES: Record<string, number> = {
  up: -1,
  k: -1,
  down: 1,
  j: 1,
  pageup: -10,
  pagedown: 10,
  home: -Infinity,
  end: Infinity,
}

/** Resolves when the person quits. */
export async function runBoard(query: Query): Promise<void> {
  const { stdin, stdout } = process
  const known = new Map<string, Session>()
  const unreadable = new Map<string, string>()
  let selectedID: string | undefined
  let notice: string | undefined
  let timer: NodeJS.Timeout | undefined

  function arrange(): { sessions: Session[]; selected: number } {
    const sessions = byUrgency([...known.values()]).slice(0, query.limit || undefined)
    // The selection stays on its session as rows move, so that Enter never opens another by surprise.
    const selected = Math.max(
      0,
      sessions.findIndex(({ id }) => id === selectedID),
    )
    selectedID = sessions[selected]?.id
    return { sessions, selected }
  }

  function draw(): void {
    const board = arrange()
    const notices = [...unreadable.values(), ...(notice ? [notice] : [])]
    const lines = boardLines({ ...board, notices }, { columns: stdout.columns || 80, rows: stdout.rows || 24 })
    stdout.write(lines.map((line, row) => `\x1b[${row + 1}H\x1b[2K${line}`).join(""))
    const countsSeconds = board.sessions.some(({ updatedAt }) => Date.now() - Date.parse(updatedAt) < 60_000)
    drawIn(countsSeconds ? 1000 : 30_000)
  }

  function drawIn(ms: number): void {
    clearTimeout(timer)
    timer = setTimeout(draw, ms)
  }

  function take(event: SessionEvent): void {
    if (event.type === "snapshot") for (const session of event.sessions) known.set(session.id, session)
    else if (event.type === "removed") known.delete(event.id)
    else if (event.type === "unreadable") unreadable.set(event.file, event.message)
    else if (event.type === "readable") unreadable.delete(event.file)
    else known.set(event.session.id, event.session)
    drawIn(0)
  }

  function open(id: string): void {
    try {
      const resumed = resume(id, query)
      leaveScreen()
      try {
        const code = runOpenCode(resumed)
        if (code !== 0) notice = `OpenCode exited with code ${code}. Quit the board to read what it printed.`
      } finally {
        enterScreen()
      }
    } catch (error) {
      notice = messageOf(error)
    }
  }

  function press(name: string): void {
    const { sessions, selected } = arrange()
    notice = undefined
    if (name === "return" && selectedID) open(selectedID)
    else selectedID = sessions[Math.max(0, Math.min(selected + (MOVES[name] ?? 0), sessions.length - 1))]?.id
    draw()
  }

  // A task's summary or note can change without a change to its session.
  const stops = [watch(take, query), watchFolder(planFolder(), () => drawIn(0))]
  enterScreen()
  process.once("exit", leaveScreen) // Also after a crash, or the shell would be left unusable.
  stdout.on("resize", draw)
  emitKeypressEvents(stdin)
  await new Promise<void>((quit) => {
    for (const signal of SIGNALS) process.once(signal, () => quit())
    stdin.on("keypress", (_, { name = "", ctrl }: Key) => {
      if (name === "q" || name === "escape" || (ctrl && (name === "c" || name === "d"))) quit()
      else press(name)
    })
  })
  for (const stop of stops) stop()
  clearTimeout(timer)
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
