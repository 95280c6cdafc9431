// What a person can see in their file and the plan does not have as they may expect, and the words for it.

import { groupBy } from "../../common/group-by.ts"
import { clip, some } from "../../common/words.ts"
import { shownID } from "../model/task.ts"

/** `line` counts from 0. */
export type ReadingWarning = { line: number } & (
  | { kind: "box" | "hidden" | "beside_todos" | "table" | "tag" }
  | { kind: "mark"; mark: string }
  | { kind: "missing" | "circular"; id: string; dependency: string }
)

const MOST_NAMED = 5

/** One sentence or two for each kind. `name` is what they call the file. */
export function warningText(name: string, warnings: readonly ReadingWarning[]): string | undefined {
  const kinds = [...groupBy(warnings, ({ kind }) => kind).values()]
  return kinds.length > 0 ? `In ${name}, ${kinds.map(sentences).join(" Also, ")}` : undefined
}

function sentences(alike: readonly ReadingWarning[]): string {
  const named = (items: string[]) => some([...new Set(items)], MOST_NAMED)
  const numbers = new Set(alike.map(({ line }) => String(line + 1)))
  const isOne = numbers.size === 1
  const lines = `${isOne ? "line" : "lines"} ${named([...numbers])}`
  const boxes = isOne ? `the box in ${lines} is no task` : `the boxes in ${lines} are no tasks`
  const marks = named(alike.flatMap((each) => ("mark" in each ? `[${clip(each.mark, 20)}]` : [])))
  const links = named(
    alike.flatMap((each) => ("id" in each ? `${shownID(each.id)} on ${shownID(each.dependency)}` : [])),
  )
  const howTo = 'Start a task\'s line with "- [ ]".'
  switch (alike[0]?.kind) {
    case "hidden":
      return `${boxes}: a code fence or comment above is nested or never closed. Close it, or make the outer fence longer.`
    case "beside_todos":
      return `${boxes}: only the front matter's todos count, each once.`
    case "table":
      return `tasks in a table (${lines}) are not read. ${howTo}`
    case "tag":
      return `<task> tags (${lines}) are not read. ${howTo}`
    case "mark":
      return `an unknown mark counts as open: ${marks} in ${lines}.`
    case "missing":
      return `a dependency on a task that is not there is left out: ${links}.`
    case "circular":
      return `a dependency that closes a circle is left out: ${links}.`
    default:
      return `${boxes}. ${howTo}`
  }
}
