// Runs a program in a real pseudo-terminal, with a headless xterm as its screen.
import { Terminal } from "@xterm/headless"
import { until } from "./until.ts"

export const KEYS = {
  enter: "\r",
  escape: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  focus: "\x1b[I",
  blur: "\x1b[O",
}

export function openTerminal(command, { cwd, env, cols = 160, rows = 40 }) {
  const screen = new Terminal({ cols, rows, allowProposedApi: true })
  const decoder = new TextDecoder()
  let raw = ""
  const child = Bun.spawn(command, {
    cwd,
    env: { TERM: "xterm-256color", COLORTERM: "truecolor", ...env },
    terminal: {
      cols,
      rows,
      data(_terminal, bytes) {
        raw += decoder.decode(bytes, { stream: true })
        screen.write(bytes)
      },
    },
  })
  const type = (keys) => void child.terminal.write(keys)
  screen.onData((answer) => child.terminal.closed || type(answer))

  const line = (row) => screen.buffer.active.getLine(screen.buffer.active.viewportY + row)
  const lines = () => Array.from({ length: screen.rows }, (_, row) => line(row).translateToString(true, 0, screen.cols))
  const text = () => lines().join("\n")
  const has = (wanted) => (typeof wanted === "string" ? text().includes(wanted) : wanted.test(text()))
  // A frame arrives in pieces, and half of one can mix two sessions.
  const isDrawn = () => !screen.modes.synchronizedOutputMode
  const shows = (wanted) =>
    until(
      () => isDrawn() && has(wanted) && text(),
      () => `${wanted} on this screen:\n${text()}`,
    )

  async function locate(wanted) {
    await shows(wanted)
    const row = lines().findLastIndex((content) => content.includes(wanted))
    return { row, col: Bun.stringWidth(lines()[row].split(wanted)[0]) }
  }

  return {
    pid: child.pid,
    exited: child.exited,
    screen,
    lines,
    text,
    type,
    shows,
    /** Everything that the program wrote, escape sequences included. */
    raw: () => raw,
    hides: (unwanted) =>
      until(
        () => isDrawn() && !has(unwanted),
        () => `${unwanted} to leave this screen:\n${text()}`,
      ),
    async click(wanted) {
      const { row, col } = await locate(wanted)
      type(`\x1b[<0;${col + 1};${row + 1}M\x1b[<0;${col + 1};${row + 1}m`)
    },
    async colourOf(wanted) {
      const { row, col } = await locate(wanted)
      return line(row).getCell(col).getFgColor()
    },
    resize(newCols, newRows = rows) {
      screen.resize(newCols, newRows)
      child.terminal.resize(newCols, newRows)
      child.kill("SIGWINCH")
    },
    async close() {
      child.kill("SIGKILL")
      await child.exited
      child.terminal.close()
    },
  }
}
