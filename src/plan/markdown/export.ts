// A plan as a Markdown checklist that reads back the same.
import { plain } from "../../common/text.ts"
import { MARKERS, type Task } from "../model/task.ts"
import { outline } from "../model/tree.ts"
import { checkLines } from "./check-items.ts"
import { escapeText } from "./inline.ts"
import { commentText, splitID } from "./labels.ts"

export function toMarkdown(tasks: readonly Task[]): string {
  const branches = outline(tasks)
  // A reader numbers the items T1, T2 and so on by itself.
  const needsIDs = branches.some(
    ({ task }, index) => task.id !== `T${index + 1}` || task.depends_on || task.group || splitID(plain(task.summary)),
  )
  const lines = branches.flatMap(({ task, depth }) => {
    const summary = escapeText(task.summary) || escapeText(task.id)
    const comment = commentText(needsIDs ? task : { priority: task.priority, parallel: task.parallel })
    const item = `- ${task.group ? "" : `${MARKERS[task.status]} `}${summary}${comment}`
    return [item, ...detailLines(task).map((line) => `  ${line}`)].map((line) => `${"  ".repeat(depth)}${line}\n`)
  })
  return lines.join("")
}

/** The lines that go below a task's own, without their indentation. */
function detailLines({ note, check }: Task): string[] {
  return [...(note ? [`> ${escapeText(note)}`] : []), ...checkLines(check ?? "")]
}
