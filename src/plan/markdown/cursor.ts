// Cursor's plans, whose tasks are the list `todos` in the front matter.

import { Refusal } from "../../common/errors.ts"
import { loadLibrary } from "../../common/library.ts"
import { plain } from "../../common/text.ts"
import { statusFor } from "../input/synonyms.ts"
import { LIMITS, tooMany } from "../model/limits.ts"
import { idSource, patched, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { type Reading, type Spot, shortened } from "./reading.ts"

/** Undefined if the front matter lists no todos. */
export function readCursorTodos(frontMatter: string, name: string): Reading | undefined {
  if (!/^todos:/m.test(frontMatter)) return undefined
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
  const todos = itemsOf(document.get("todos", true)).filter(isMap)
  if (todos.length > LIMITS.tasks) throw tooMany()
  const fresh = idSource(todos.map((todo) => textOf(todo.get("id", true))))
  const tasks: Task[] = []
  const spots = new Map<string, Spot>()
  for (const todo of todos) {
    const [own, summary = ""] = ["id", "content"].map((key) => textOf(todo.get(key, true)))
    if (!summary) continue
    const id = own && !spots.has(own) ? own : fresh()
    const word = todo.get("status", true)
    const status = statusFor(textOf(word)) ?? "pending"
    const [start = 0, end = 0] = word?.range ?? []
    const { line, col } = place(start)
    const text = frontMatter.slice(start, end)
    tasks.push(patched(undefined, { id, summary, status, depends_on: itemsOf(todo.get("dependencies")).map(textOf) }))
    spots.set(id, {
      line: place(todo.range?.[0]).line,
      lastLine: place((todo.range?.[1] ?? 1) - 1).line,
      mark: /^.+$/.test(text) ? { style: "cursor", text, status, line, column: col - 1 } : undefined,
      idIn: id === own ? "field" : undefined,
    })
  }
  return tasks.length > 0 ? { tasks: repairTree(tasks), spots, asWritten: [] } : undefined
}
