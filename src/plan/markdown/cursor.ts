// Cursor's plans, whose tasks are the front matter's `todos`, and those of each of its `phases`.

import type { YAMLMap } from "yaml"
import { Refusal } from "../../common/errors.ts"
import { loadLibrary } from "../../common/library.ts"
import { plain } from "../../common/text.ts"
import { statusFor } from "../input/synonyms.ts"
import { groupIDSource } from "../model/groups.ts"
import { idSource, patched, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { droppedDependencies } from "./dependencies.ts"
import { type Reading, requireRoom, type Spot, shortened } from "./reading.ts"
import type { ReadingWarning } from "./warnings.ts"

/** Undefined if the front matter lists no todos. */
export function readCursorTodos(frontMatter: string, name: string): Reading | undefined {
  if (!/^[ -]*todos:/m.test(frontMatter)) return undefined
  const { isMap, isScalar, isSeq, LineCounter, parseDocument } = loadLibrary<typeof import("yaml")>("yaml")
  const lineCounter = new LineCounter()
  const document = parseDocument(frontMatter, { lineCounter, schema: "failsafe", prettyErrors: false })
  // The parser counts lines from 1, which makes up for the `---` above its text.
  const place = (offset = 0) => lineCounter.linePos(offset)
  const [error] = document.errors
  if (error) {
    const where = `line ${place(error.pos[0]).line + 1}`
    throw new Refusal(
      `${name} has front matter that is not valid YAML in ${where} (${plain(error.message)}). Mend that line.`,
    )
  }

  const textOf = (node: unknown) => (isScalar(node) ? shortened(plain(String(node.value ?? ""))) : "")
  const itemsOf = (node: unknown) => (isSeq(node) ? node.items : [])
  const mapsOf = (node: unknown) => itemsOf(node).filter(isMap)
  const linesOf = ({ range }: YAMLMap) => ({
    line: place(range?.[0]).line,
    lastLine: place((range?.[1] ?? 1) - 1).line,
  })
  const lists = [
    { phase: undefined, todos: mapsOf(document.get("todos", true)) },
    ...mapsOf(document.get("phases", true)).map((phase) => ({ phase, todos: mapsOf(phase.get("todos", true)) })),
  ]
  const ids = lists.flatMap(({ todos }) => todos.map((todo) => textOf(todo.get("id", true))))
  const [freshTask, freshGroup] = [idSource(ids), groupIDSource(new Set(ids))]
  const tasks = new Map<string, Task>()
  const spots = new Map<string, Spot>()
  const warnings: ReadingWarning[] = []

  function addTodo(todo: YAMLMap, parent_id: string | undefined): void {
    const [own = "", summary = ""] = ["id", "content"].map((key) => textOf(todo.get(key, true)))
    const lines = linesOf(todo)
    // Some plans list each todo twice: on its own, and in its phase.
    if (!summary || tasks.get(own)?.summary === summary)
      return void warnings.push({ kind: "beside_todos", line: lines.line })
    const id = own && !tasks.has(own) ? own : freshTask()
    const word = todo.get("status", true)
    const known = statusFor(textOf(word))
    const status = known ?? "pending"
    const [start = 0, end = 0] = word?.range ?? []
    const { line, col } = place(start)
    const text = frontMatter.slice(start, end)
    if (!known) warnings.push({ kind: "mark", line, mark: textOf(word) })
    const depends_on = itemsOf(todo.get("dependencies")).map(textOf)
    tasks.set(id, patched(undefined, { id, parent_id, summary, status, depends_on }))
    const mark = { style: "cursor", text, status, line, column: col - 1, isUnknown: !known } as const
    spots.set(id, { ...lines, mark: /^.+$/.test(text) ? mark : undefined, idIn: id === own ? "field" : undefined })
  }

  for (const { phase, todos } of lists) {
    const id = phase && freshGroup()
    if (phase && id) {
      tasks.set(id, patched(undefined, { id, summary: textOf(phase.get("name", true)) || "Phase", group: true }))
      spots.set(id, linesOf(phase))
    }
    const before = tasks.size
    for (const todo of todos) addTodo(todo, id)
    if (id && tasks.size === before) for (const each of [tasks, spots]) each.delete(id)
  }
  const stated = [...tasks.values()]
  if (stated.length === 0) return undefined
  requireRoom(stated)
  const repaired = repairTree(stated)
  return {
    tasks: repaired,
    spots,
    warnings: [...warnings, ...droppedDependencies(stated, repaired, spots)],
  }
}
