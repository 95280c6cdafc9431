// A plan as lines for the terminal, laid out like the sidebar.
import { plain, width, wrap } from "../../common/text.ts"
import { waiting } from "../../plan/model/progress.ts"
import { label, MARKERS, type Status, type Task } from "../../plan/model/task.ts"
import { outline } from "../../plan/model/tree.ts"
import { paint, type Style } from "../output.ts"

const COLOURS: Record<Status, Style> = {
  pending: "dim",
  in_progress: "yellow",
  blocked: "red",
  done: "green",
  cancelled: "dim",
}

/** Text keeps this much room, however deep its task lies. */
const NARROWEST = 20

/** Long rows wrap under their own text. `columns` may be Infinity. */
export function planLines(tasks: readonly Task[], columns: number): string[] {
  const waits = waiting(tasks)
  return outline(tasks).flatMap(({ task, depth }) => {
    const indent = " ".repeat(1 + 2 * depth)
    const id = plain(task.id)
    const hanging = " ".repeat(MARKERS[task.status].length + indent.length + width(id) + 1)
    const rows = (text: string) => wrap(plain(text), Math.max(NARROWEST, columns - hanging.length))

    const [first, ...rest] = rows(task.priority ? `${label(task)} (${task.priority})` : label(task))
    const awaited = waits.get(task.id)
    const reason = task.status === "blocked" ? task.note : awaited && `waits for ${awaited.join(", ")}`
    return [
      `${paint(COLOURS[task.status], MARKERS[task.status])}${indent}${paint("dim", id)} ${first}`.trimEnd(),
      ...rest.map((row) => hanging + row),
      ...(reason ? rows(reason) : []).map((row) => hanging + paint(COLOURS[task.status], row)),
    ]
  })
}
