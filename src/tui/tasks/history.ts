// The panel's history page: every change of the plan, the latest first.
import type { HistoryView } from "../../app/views.ts"
import { plain, wrap } from "../../common/text.ts"
import type { HistoryLine } from "../../plan/present/describe.ts"
import { type Line, line, muted } from "../kit/line.ts"
import type { List } from "../kit/viewport.ts"

export function historyBody(history: HistoryView | undefined, columns: number): List | Line[] {
  if (!history) return []
  const changes = history.changes.toReversed()
  if (changes.length === 0) return [line(muted("Nothing has changed yet."))]
  return {
    length: changes.length,
    linesOf: (index) => changes.slice(index, index + 1).flatMap((change) => changeLines(change, columns)),
  }
}

function changeLines({ at, by, text }: HistoryLine, columns: number): Line[] {
  const date = new Date(at)
  const today = date.toDateString() === new Date().toDateString()
  const when = today ? date.toTimeString().slice(0, 5) : date.toDateString().slice(4, 10)
  const lead = `${when.padEnd(7)}${by.padEnd(8)}`
  return wrap(plain(text), columns - lead.length, 3).map((part, index) =>
    line(muted(index ? " ".repeat(lead.length) : lead), part),
  )
}
