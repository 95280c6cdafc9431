// A task's row, and the head of a plan, as lines. The sidebar and the panel both use these.
import type { PlanView } from "../../app/plans/plan-update.ts"
import { plain, truncate, width, wrap } from "../../common/text.ts"
import { isUnnamedGroup } from "../../plan/model/groups.ts"
import type { Progress } from "../../plan/model/progress.ts"
import { isOpen } from "../../plan/model/task.ts"
import type { TaskRow } from "../../plan/present/row.ts"
import { bold, type Line, line, muted, type Piece, progressBar, spread, toned } from "../kit/line.ts"

/** However deep a task lies and however long its id, its text keeps this much room. */
const NARROWEST = 14
const BAR_COLUMNS = 10

export interface RowLayout {
  columns: number
  /** The most lines for the label, and again for the remark. */
  mostLines: number
  /** Shown at the right edge. */
  tag?: string
  /** Shown below the label. */
  remark?: string
  onBoxClick?: () => void
}

export function markerPiece({ marker }: TaskRow): Piece {
  return toned(marker.tone, marker.box)
}

/** The words that tell a check's pass from a claim, where there is no colour. */
export function standingTag({ standing }: TaskRow): string | undefined {
  return standing === "proven" ? "proven" : standing === "passed_earlier" ? "✓ earlier" : undefined
}

/** Long text wraps under itself. */
export function taskLines(row: TaskRow, { columns, mostLines, tag = "", remark, onBoxClick }: RowLayout): Line[] {
  const { task, depth, marker } = row
  const id = isUnnamedGroup(task) ? "" : `${truncate(plain(task.id), Math.max(4, Math.floor(columns / 3)))} `
  const fixed = width(`${marker.box} ${id}`)
  const indent = " ".repeat(Math.max(0, Math.min(2 * depth, columns - fixed - NARROWEST)))
  const hanging = " ".repeat(fixed + indent.length)
  const room = columns - hanging.length
  const tone = isOpen(task) ? "text" : "muted"
  const [first = "", ...rest] = wrap(plain(row.label), room - (tag ? width(tag) + 1 : 0), mostLines)
  const remarks = remark ? wrap(plain(remark), room, mostLines) : []
  const remarkTone = marker.tone === "error" || row.doubts ? marker.tone : "muted"
  const box = { ...markerPiece(row), onClick: onBoxClick }
  return [
    spread(
      line(box, ` ${indent}`, muted(id), task.group && isOpen(task) ? bold(first) : toned(tone, first)),
      line(muted(tag)),
      columns,
    ),
    ...rest.map((text) => line(hanging, toned(tone, text))),
    ...remarks.map((text) => line(hanging, toned(remarkTone, text))),
  ]
}

/** The count that follows a title. A plan with work in progress in an idle session is paused. */
export function planCount({ done, total, active }: Progress, busy: boolean): Piece[] {
  return [muted(` ${done}/${total}`), muted(active && !busy ? " · paused" : "")]
}

export function planBar({ done, total }: Progress): Line {
  return line(...progressBar(done, total, BAR_COLUMNS))
}

/** The file that the plan is kept in, and where the plan was continued. */
export function sourceLines({ file, continuedIn }: Partial<PlanView> = {}, columns: number): Line[] {
  const path = fitPath(plain(file ?? ""), columns)
  const continued = continuedIn ? wrap(`Continued in "${plain(continuedIn)}"`, columns, 2) : []
  return [...(path ? [path] : []), ...continued].map((text) => line(muted(text)))
}

/** Many plans are called tasks.md, so a path that is too long keeps the start of its last folder. */
function fitPath(path: string, columns: number): string {
  if (width(path) <= columns) return path
  const [name = "", folder] = path.split("/").reverse()
  const room = columns - width(name) - 1
  return folder && room > 3 ? `${truncate(folder, room)}/${name}` : truncate(name, columns)
}

export function warningLines(warning: string | undefined, columns: number): Line[] {
  return warning ? wrap(plain(warning), columns, 6).map((text) => line(toned("warning", text))) : []
}
