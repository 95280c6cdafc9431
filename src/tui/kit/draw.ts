import type { Renderable } from "@opentui/core"
import { box, type Element, span, text } from "./elements.ts"
import type { Line } from "./line.ts"
import { createMemo, createSignal, indexArray, ScrollBoxRenderable } from "./runtime.ts"
import type { Screen } from "./screen.ts"

/** The sidebar's width, assumed until the first layout tells. */
const FIRST_SIZE = { columns: 36, rows: 20 }

export interface Size {
  columns: number
  rows: number
}

/** Draws what `layOut` gives for the room that there is, and again whenever that or what it reads changes. */
export function draw(screen: Screen, layOut: (size: Size) => Line[], props: Parameters<typeof box>[0] = {}): Element {
  const [size, setSize] = createSignal(FIRST_SIZE, { equals: (a, b) => a.columns === b.columns && a.rows === b.rows })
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

function drawLine(screen: Screen, current: () => Line): Element {
  const spans = indexArray(
    () => current().pieces,
    (piece) =>
      span({
        style: () => ({ fg: screen.colour(piece().tone ?? "text"), bold: piece().bold }),
        children: () => piece().text,
      }),
  )
  return box({
    height: 1,
    flexShrink: 0,
    backgroundColor: () => (current().selected ? screen.colour("selection") : "transparent"),
    onMouseUp: () => current().onClick?.(),
    children: text({ wrapMode: "none", selectable: false, children: spans }),
  })
}
