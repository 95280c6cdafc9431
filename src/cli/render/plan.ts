// A plan as lines for the terminal, laid out like the sidebar.
import { plain, width, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import type { Task } from "../../plan/model/task.ts"
import { isProven, type Marker, obstacle, type PlanFacts, planRows, type TaskRow } from "../../plan/present/row.ts"
import { paint, type Style } from "../output.ts"

export const TONE_STYLES: Record<Marker["tone"], Style> = {
  muted: "dim",
  warning: "yellow",
  error: "red",
  success: "green",
}

/** Text keeps this much room, however deep its task lies. */
const NARROWEST = 20

/** Long rows wrap under their own text. `columns` may be Infinity. */
export function planLines(tasks: readonly Task[], columns: number, facts?: PlanFacts): string[] {
  return planRows(tasks, facts).rows.flatMap((row) => rowLines(row, columns))
}

function rowLines(row: TaskRow, columns: number): string[] {
  const { task, depth, marker, label } = row
  const style = TONE_STYLES[marker.tone]
  const indent = " ".repeat(1 + 2 * depth)
  const id = plain(task.id)
  const hanging = " ".repeat(marker.box.length + indent.length + width(id) + 1)
  const wrapped = (text: string) => wrap(plain(text), Math.max(NARROWEST, columns - hanging.length))

  const [first, ...rest] = wrapped(task.priority ? `${label} (${task.priority})` : label)
  const reason = obstacle(row, Number.POSITIVE_INFINITY)
  const checkWords = isProven(row) ? "proven by" : "check"
  const check = task.check && row.check?.state !== "running" && `${checkWords}: ${spelledOutLine(task.check)}`
  return [
    `${paint(style, marker.box)}${indent}${paint("dim", id)} ${first}`.trimEnd(),
    ...rest.map((text) => hanging + text),
    ...(reason ? wrapped(reason) : []).map((text) => hanging + paint(style, text)),
    ...(check ? wrapped(check) : []).map((text) => hanging + paint("dim", text)),
  ]
}
