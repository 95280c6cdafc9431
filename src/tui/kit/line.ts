// Blocks and panels are laid out as plain lines, by pure functions. `draw.ts` puts those on the screen.
import { bar, truncate, width } from "../../common/text.ts"

export type Tone = "text" | "muted" | "success" | "warning" | "error"

/** A run of text in one style. Text from a person or a model must have been through `plain`. */
export interface Piece {
  text: string
  tone?: Tone
  bold?: boolean
  /** Takes the place of the line's. */
  onClick?: () => void
}

export interface Line {
  pieces: Piece[]
  selected?: boolean
  onClick?: () => void
}

type Part = Piece | string | false | undefined

export function toned(tone: Tone, text: string): Piece {
  return { text, tone }
}

export function muted(text: string): Piece {
  return toned("muted", text)
}

export function bold(text: string): Piece {
  return { text, bold: true }
}

export function line(...parts: Part[]): Line {
  return { pieces: parts.flatMap((part) => (typeof part === "string" ? { text: part } : part || [])) }
}

export function widthOf({ pieces }: Line): number {
  return pieces.reduce((sum, { text }) => sum + width(text), 0)
}

export function clickAt({ pieces, onClick }: Line, column: number): void {
  let end = 0
  const clicked = pieces.find(({ text }) => {
    end += width(text)
    return column < end
  })
  const run = clicked?.onClick ?? onClick
  run?.()
}

/** Cuts a line off with an ellipsis where it passes `columns`. */
export function cut(whole: Line, columns: number): Line {
  if (widthOf(whole) <= columns) return whole
  const pieces: Piece[] = []
  let room = columns
  for (const piece of whole.pieces) {
    if (width(piece.text) >= room)
      return { ...whole, pieces: [...pieces, { ...piece, text: truncate(`${piece.text}…`, room) }] }
    pieces.push(piece)
    room -= width(piece.text)
  }
  return whole
}

/** `right` at the right edge, with as much of `left` as fits beside it. */
export function spread(left: Line, right: Line, columns: number): Line {
  const room = columns - widthOf(right)
  if (room === columns) return cut(left, columns)
  const start = cut(left, room - 1)
  return {
    ...left,
    pieces: [...start.pieces, { text: " ".repeat(Math.max(0, room - widthOf(start))) }, ...right.pieces],
  }
}

export function progressBar(done: number, total: number, columns: number): Piece[] {
  const [filled, empty] = bar(done, total, columns)
  return [toned("success", filled), muted(empty)]
}

/** The start of a sidebar block's header. */
export function foldableTitle(title: string, folded: boolean): Piece[] {
  return [{ text: folded ? "▶ " : "▼ " }, bold(title)]
}
