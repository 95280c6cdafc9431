import type { RGBA as Colour, Renderable } from "@opentui/core"
import { box, type Element, span, text } from "./elements.ts"
import { clickAt, type Line, type Piece } from "./line.ts"
import { createMemo, createSignal, indexArray, RGBA, ScrollBoxRenderable } from "./runtime.ts"
import type { Screen } from "./screen.ts"

/** The sidebar's width, assumed until the first layout tells. */
const FIRST_SIZE: Size = { columns: 36, rows: 20, guessed: true }
const SELECTION_TINT = 0.14

export interface Size {
  columns: number
  rows: number
  guessed?: boolean
}

/** Draws what `layOut` gives for the room that there is, and again whenever that or what it reads changes. */
export function draw(screen: Screen, layOut: (size: Size) => Line[], props: Parameters<typeof box>[0] = {}): Element {
  const [size, setSize] = createSignal(FIRST_SIZE, {
    equals: (a, b) => a.columns === b.columns && a.rows === b.rows && a.guessed === b.guessed,
  })
  const lines = createMemo(() => layOut(size()))
  function measure(this: Renderable): void {
    // Not during the frame, which would miss the change.
    queueMicrotask(() => setSize({ columns: this.width, rows: rowsInView(this) }))
  }
  return box({
    flexShrink: 0,
    visible: () => lines().length > 0,
    onSizeChange: measure,
    // The room can change while our own size stays.
    renderBefore: () => measure,
    children: indexArray(lines, (current) => drawLine(screen, current)),
    ...props,
  })
}

/** Inside a box that scrolls, the rows that show from here down before anyone scrolls it. */
function rowsInView(node: Renderable): number {
  for (let above = node.parent; above; above = above.parent) {
    if (above instanceof ScrollBoxRenderable) return above.viewport.height - (node.y - above.content.y)
  }
  return node.height
}

/** A light theme's raised background is all but its plain one, so some of the text's colour is mixed in. */
function selectionColour(screen: Screen): Colour {
  const [raised, text] = [screen.colour("raised"), screen.colour("text")]
  const mixed = (channel: "r" | "g" | "b") => raised[channel] + (text[channel] - raised[channel]) * SELECTION_TINT
  return RGBA.fromValues(mixed("r"), mixed("g"), mixed("b"))
}

function drawLine(screen: Screen, current: () => Line): Element {
  // Muted text is hard to read on the selection's background.
  const toneOf = ({ tone = "text" }: Piece) => (tone === "muted" && current().selected ? "text" : tone)
  const spans = indexArray(
    () => current().pieces,
    (piece) =>
      span({
        style: () => ({ fg: screen.colour(toneOf(piece())), bold: piece().bold }),
        children: () => piece().text,
      }),
  )
  return box({
    height: 1,
    flexShrink: 0,
    backgroundColor: () => (current().selected ? selectionColour(screen) : "transparent"),
    onMouseUp(this: Renderable, { x }) {
      clickAt(current(), x - this.x)
    },
    children: text({ wrapMode: "none", selectable: false, children: spans }),
  })
}
