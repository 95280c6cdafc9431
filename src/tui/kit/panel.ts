// What our panels share: a head, a body that scrolls, and keys that are bound and shown from one table.

import { draw, type Size } from "./draw.ts"
import { box, type Element } from "./elements.ts"
import { type Line, line, muted, widthOf } from "./line.ts"
import { createSignal } from "./runtime.ts"
import type { PanelFrame, Screen } from "./screen.ts"

export interface Key {
  /** The key names that the host's keymap takes, each with what it does. */
  bind: Record<string, () => void>
  /** How the footer shows it. Without, it is not shown. */
  hint?: [keys: string, action: string]
}

export interface Page {
  head: Line[]
  body: Line[]
  /** The keys that the footer shows. */
  keys: readonly Key[]
}

export interface Panel {
  /** All keys of all pages. */
  keys: readonly Key[]
  page(columns: number): Page
  /** The wheel was turned by one step, down or up. */
  wheel?(step: 1 | -1): void
}

const WHEEL_LINES = 3

/** A body with selected lines keeps those in view. Any other is scrolled through `scroll`. */
export function drawPanel(
  screen: Screen,
  frame: PanelFrame,
  make: (scroll: (lines: number) => void) => Panel,
): Element {
  const [top, setTop] = createSignal(0)
  let range = 0
  let followed = 0
  const scroll = (lines: number) => void setTop(clamp(top() + lines, 0, range))
  const panel = make(scroll)
  const close: Key = { bind: { escape: frame.close }, hint: ["esc", "close"] }
  frame.bind([...panel.keys, close].flatMap(({ bind }) => Object.entries(bind)))

  function layOut({ columns, rows }: Size): Line[] {
    const { head, body, keys } = panel.page(columns)
    const foot = hintLines([...keys, close], columns)
    const room = Math.max(1, rows - head.length - foot.length - 2)
    range = Math.max(0, body.length - room)
    const first = body.findIndex(({ selected }) => selected)
    if (first >= 0) followed = clamp(followed, body.findLastIndex(({ selected }) => selected) + 1 - room, first)
    const start = clamp(first >= 0 ? followed : top(), 0, range)
    const more = (arrow: string, lines: number) => line(lines > 0 && muted(`${arrow} more`))
    const shown = Array.from({ length: room }, (_, index) => body[start + index] ?? line())
    return [...head, more("↑", start), ...shown, more("↓", range - start), ...foot]
  }

  return box({
    flexGrow: 1,
    flexBasis: 0,
    paddingX: 2,
    paddingY: 1,
    onMouseScroll({ scroll: wheel }) {
      const step = wheel?.direction === "up" ? -1 : 1
      if (panel.wheel) panel.wheel(step)
      else scroll(step * WHEEL_LINES)
    },
    children: draw(screen, layOut, { flexGrow: 1, flexBasis: 0, overflow: "hidden" }),
  })
}

function hintLines(keys: readonly Key[], columns: number): Line[] {
  const lines: Line[] = []
  for (const [key, action] of keys.flatMap(({ hint }) => (hint ? [hint] : []))) {
    const hint = line(key, muted(` ${action}`))
    const last = lines.at(-1)
    if (last && widthOf(last) + 2 + widthOf(hint) <= columns) last.pieces.push({ text: "  " }, ...hint.pieces)
    else lines.push(hint)
  }
  return lines
}

/** Where the bounds cross, `high` wins. */
export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high)
}
