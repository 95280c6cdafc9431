// One task, or the head of a plan, as lines.
import { plain, truncate, width, wrap } from "../../common/text.ts"
import { some } from "../../common/words.ts"
import { progress } from "../../plan/model/progress.ts"
import { isOpen, label, MARKERS, type Status, type Task } from "../../plan/model/task.ts"
import type { Branch } from "../../plan/model/tree.ts"
import { type Line, line, muted, type Piece, progressBar, spread, type Tone, toned } from "../kit/line.ts"

const TONES: Record<Status, Tone> = {
  pending: "muted",
  in_progress: "warning",
  blocked: "error",
  done: "success",
  cancelled: "muted",
}

/** However deep a task lies and however long its id, its text keeps this much room. */
const NARROWEST = 14
const BAR = 10

export interface Layout {
  columns: number
  /** The most lines for the text, and again for the remark. */
  most: number
  /** Shown at the right edge. */
  tag?: string
  /** Shown below the text. */
  remark?: string
}

export function marker({ status }: Task): Piece {
  return toned(TONES[status], MARKERS[status])
}

/** Long text wraps under itself. */
export function taskLines({ task, depth }: Branch, { columns, most, tag = "", remark }: Layout): Line[] {
  const id = truncate(plain(task.id), Math.max(4, Math.floor(columns / 3)))
  const fixed = `${MARKERS[task.status]} `.length + width(id) + 1
  const indent = " ".repeat(Math.max(0, Math.min(2 * depth, columns - fixed - NARROWEST)))
  const hanging = " ".repeat(fixed + indent.length)
  const room = columns - hanging.length
  const tone = isOpen(task) ? "text" : "muted"
  const [first = "", ...rest] = wrap(plain(label(task)), room - (tag ? width(tag) + 1 : 0), most)
  const remarks = remark ? wrap(plain(remark), room, most) : []
  return [
    spread(line(marker(task), ` ${indent}`, muted(`${id} `), toned(tone, first)), line(muted(tag)), columns),
    ...rest.map((text) => line(hanging, toned(tone, text))),
    ...remarks.map((text) => line(hanging, toned(task.status === "blocked" ? "error" : "muted", text))),
  ]
}

export function waitsFor(ids: readonly string[] | undefined): string | undefined {
  return ids && `waits for ${some(ids, 4)}`
}

/** The count that follows a title. A plan with work in progress in an idle session is paused. */
export function standing(tasks: readonly Task[], busy: boolean): Piece[] {
  const { done, total, active } = progress(tasks)
  return [muted(` ${done}/${total}`), muted(active && !busy ? " · paused" : "")]
}

/** Cancelled tasks need no more work, so they count towards a full bar. */
export function planBar(tasks: readonly Task[]): Piece[] {
  return progressBar(tasks.filter((task) => !isOpen(task)).length, tasks.length, BAR)
}

export function warningLines(warning: string | undefined, columns: number): Line[] {
  return warning ? wrap(plain(warning), columns, 6).map((text) => line(toned("warning", text))) : []
}
