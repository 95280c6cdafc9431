// A plan as lines for the terminal, laid out like the sidebar.
import { plain, width, wrap } from "../../common/text.ts"
import { spelledOutLine } from "../../common/unseen.ts"
import type { Standing, Task } from "../../plan/model/task.ts"
import {
  checkOf,
  type Marker,
  obstacle,
  type PlanFacts,
  planRows,
  type TaskRow,
  whoseCheck,
} from "../../plan/present/row.ts"
import { paint, type Style } from "../output.ts"

export const TONE_STYLES: Record<Marker["tone"], Style> = {
  muted: "dim",
  warning: "yellow",
  error: "red",
  success: "green",
}

const CHECK_WORDS: Record<Standing, string> = {
  proven: "proven by",
  passed_earlier: "passed earlier",
  failing: "check",
  claimed: "check",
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
  const command = row.check?.isRunning ? undefined : checkOf(row)
  const check = command && `${CHECK_WORDS[row.standing ?? "claimed"]}: ${spelledOutLine(command)}${whoseCheck(row)}`
  return [
    `${paint(style, marker.box)}${indent}${paint("dim", id)} ${first}`.trimEnd(),
    ...rest.map((text) => hanging + text),
    ...(reason ? wrapped(reason) : []).map((text) => hanging + paint(style, text)),
    ...(check ? wrapped(check) : []).map((text) => hanging + paint("dim", text)),
  ]
}
