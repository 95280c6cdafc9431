// What our panels share. A panel shows one page at a time: a head, a body that scrolls, and a footer of keys.

import { draw, type Size } from "./draw.ts"
import { box, type Element } from "./elements.ts"
import { type Line, line, muted, widthOf } from "./line.ts"
import { createSignal } from "./runtime.ts"
import type { PanelFrame, Screen } from "./screen.ts"
import { type List, listOfLines, viewport } from "./viewport.ts"

export interface Key {
  /** Key names as the host's keymap takes them, each with what it does. Commas separate alternatives. */
  bind: Record<string, () => void>
  /** How the footer shows it. `keys` has a word for each binding, in their order, and a click on one runs it. */
  hint?: [keys: string, action: string]
}

export interface Page {
  keys: readonly Key[]
  head(columns: number): Line[]
  body(columns: number): Line[] | List
  /** Lines that stay below the body. `size` is the room that the two share. */
  belowBody?(size: Size): Line[]
  /** The wheel was turned by one step, down or up. Without this, it scrolls. */
  wheel?(step: 1 | -1): void
}

export interface PanelControls {
  /** The keys of a page that only scrolls. */
  scrollKeys: Key[]
  show(page: Page): void
  /** Reactive. Only for pages other than the main one. */
  isShown(page: Page): boolean
}

const WHEEL_LINES = 3
const PAGE_LINES = 10

/** The first page is the main one. Escape leads back to it, and from there closes the panel. */
export function drawPanel(
  screen: Screen,
  frame: PanelFrame,
  makePages: (controls: PanelControls) => [Page, ...Page[]],
): Element {
  /** Each page's first item in view. Layout corrects it, so it is no signal; `scrolled` asks for a new layout. */
  const tops = new Map<Page, number>()
  const [scrolled, setScrolled] = createSignal(undefined, { equals: false })
  const [opened, setOpened] = createSignal<Page>()
  const page = (): Page => opened() ?? pages[0]

  function scroll(lines: number): void {
    tops.set(page(), (tops.get(page()) ?? 0) + lines)
    setScrolled()
  }
  function show(next: Page): void {
    if (next !== pages[0]) tops.delete(next)
    setOpened(next)
  }
  const pages = makePages({ scrollKeys: movementKeys("scroll", scroll), show, isShown: (each) => opened() === each })
  const keysOf = (each: Page): Key[] => [
    ...each.keys,
    each === pages[0]
      ? { hint: ["esc", "close"], bind: { escape: frame.close } }
      : { hint: ["esc", "back"], bind: { escape: () => show(pages[0]) } },
  ]
  const bindings = new Map(pages.map((each) => [each, bindingsOf(keysOf(each))]))
  const names = new Set([...bindings.values()].flatMap((byName) => [...byName.keys()]))
  frame.bind([...names].map((name) => [name, () => bindings.get(page())?.get(name)?.()]))

  function layOut({ columns, rows, guessed }: Size): Line[] {
    if (guessed) return [line()] // Else the footer would jump, and a click could miss it.
    scrolled()
    const head = page().head(columns)
    const foot = hintLines(keysOf(page()), columns)
    const free = rows - head.length - foot.length - 2
    const below = page().belowBody?.({ columns, rows: free }) ?? []
    const room = Math.max(1, free - below.length)
    const body = page().body(columns)
    const { top, lines, moreBelow } = viewport(
      Array.isArray(body) ? listOfLines(body) : body,
      room,
      tops.get(page()) ?? 0,
    )
    tops.set(page(), top)
    const shown = Array.from({ length: room }, (_, index) => lines[index] ?? line())
    return [...head, line(top > 0 && muted("↑ more")), ...shown, line(moreBelow && muted("↓ more")), ...below, ...foot]
  }

  return box({
    flexGrow: 1,
    flexBasis: 0,
    paddingX: 2,
    paddingY: 1,
    onMouseScroll(event) {
      const step = event.scroll?.direction === "up" ? -1 : 1
      const { wheel = () => scroll(step * WHEEL_LINES) } = page()
      wheel(step)
    },
    children: draw(screen, layOut, { flexGrow: 1, flexBasis: 0, overflow: "hidden" }),
  })
}

/** Arrows, j and k, Page Up and Down, Home and End. */
export function movementKeys(action: string, move: (by: number) => void): Key[] {
  const by = (amount: number) => () => move(amount)
  return [
    { hint: ["↑ ↓", action], bind: { "up,k": by(-1), "down,j": by(1) } },
    { bind: { pageup: by(-PAGE_LINES), pagedown: by(PAGE_LINES), home: by(-Infinity), end: by(Infinity) } },
  ]
}

function bindingsOf(keys: readonly Key[]): Map<string, () => void> {
  const bindings = keys.flatMap(({ bind }) => Object.entries(bind))
  return new Map(bindings.flatMap(([names, run]) => names.split(",").map((name) => [name, run] as const)))
}

/** The same keys, left out of the footer. */
export function unhinted(keys: readonly Key[]): Key[] {
  return keys.map(({ bind }) => ({ bind }))
}

/** A line for each key that has a hint, with the keys' names padded to `width`. */
export function hints(keys: readonly Key[], width = 0): Line[] {
  return keys.flatMap(({ hint, bind }) => {
    if (!hint) return []
    const runs = Object.values(bind)
    const names = hint[0].split(" ").map((name, index) => ({ text: `${name} `, onClick: runs[index] }))
    const gap = " ".repeat(Math.max(0, width - hint[0].length))
    return line(...names, { ...muted(gap + hint[1]), onClick: runs.at(-1) })
  })
}

function hintLines(keys: readonly Key[], columns: number): Line[] {
  const lines: Line[] = []
  for (const next of hints(keys)) {
    const last = lines.at(-1)
    if (last && widthOf(last) + 2 + widthOf(next) <= columns) last.pieces.push({ text: "  " }, ...next.pieces)
    else lines.push(next)
  }
  return lines
}
