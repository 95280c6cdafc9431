// Chooses the lines of a panel's body that are in view.
import type { Line } from "./line.ts"

/** Items of one or more lines each. Only those in view are laid out, so a long list costs no more than a short one. */
export interface List {
  length: number
  linesOf(index: number): Line[]
  /** The item to keep in view. */
  selected?: number
}

export interface Viewport {
  /** The index of the first item in view. */
  top: number
  lines: Line[]
  moreBelow: boolean
}

export function listOfLines(lines: readonly Line[]): List {
  return { length: lines.length, linesOf: (index) => lines.slice(index, index + 1) }
}

/** At most `rows` lines, starting as near to the item `wantedTop` as the selection and the list's end allow. */
export function viewport({ length, linesOf, selected }: List, rows: number, wantedTop: number): Viewport {
  const laidOut = new Map<number, Line[]>()
  function item(index: number): Line[] {
    const lines = laidOut.get(index) ?? linesOf(index)
    laidOut.set(index, lines)
    return lines
  }
  function topWhenLast(last: number): number {
    let top = last
    for (let used = item(last).length; top > 0 && used + item(top - 1).length <= rows; ) used += item(--top).length
    return top
  }
  function from(top: number): Viewport {
    const lines: Line[] = []
    let next = top
    while (next < length && lines.length < rows) lines.push(...item(next++))
    return { top, lines: lines.slice(0, rows), moreBelow: next < length || lines.length > rows }
  }

  if (length === 0) return from(0)
  const [low, high] = selected === undefined ? [0, length - 1] : [topWhenLast(selected), selected]
  const view = from(clamp(wantedTop, low, high))
  return view.moreBelow ? view : from(topWhenLast(length - 1))
}

/** Where the bounds cross, `high` wins. */
export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high)
}
