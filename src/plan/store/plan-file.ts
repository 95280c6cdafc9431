// The plan file: a JSON array that people may edit by hand.

import { statSync } from "node:fs"
import type { JSONVisitor } from "jsonc-parser"
import { NotText } from "../../common/encoding.ts"
import { fileError, messageOf, Refusal } from "../../common/errors.ts"
import { fingerprint, readText } from "../../common/files.ts"
import { loadLibrary } from "../../common/library.ts"
import { isFields, quote } from "../../common/loose.ts"
import { count } from "../../common/words.ts"
import { identify, parentOf } from "../edit/apply.ts"
import { usedIDs } from "../history/identity.ts"
import { readDrafts } from "../input/draft.ts"
import { fieldFor } from "../input/synonyms.ts"
import { isKnownField } from "../model/fields.ts"
import { Repairs } from "../model/repairs.ts"
import { patched, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { decodeTasks } from "./decode.ts"
import type { HistoryFile } from "./history-file.ts"

/** Well past what a call may write, so that another tool's large plan opens and can be cut down. */
const LARGEST = { megabytes: 64, tasks: 20_000 }

type Recorded = Pick<HistoryFile, "tasks" | "changes">

/** Without `tasks` the file is unreadable, and the warning says why. */
export interface PlanFileContent {
  tasks?: Task[]
  warning?: string
  /** It may be a whole plan in another encoding, so it must not be replaced. */
  isNotText?: boolean
  /** It has text that `tasks` lacks: a comment, or something that was repaired. */
  holdsMore?: boolean
  /** Both are unset while there is no file. */
  fingerprint?: string
  savedAt?: number
}

/**
 * A missing file is an empty plan, and an unchanged one gives `last` again. Tasks typed without an id get theirs from
 * the history, so that they keep it.
 */
export function readPlanFile(file: string, history: () => Recorded, last?: PlanFileContent): PlanFileContent {
  try {
    const current = fingerprint(file)
    if (current === undefined) return { tasks: [] }
    if (current === last?.fingerprint) return last
    const text = readText(file, LARGEST.megabytes)
    const content = text === undefined ? unreadable(`it is over ${LARGEST.megabytes} MB`) : parsePlan(text, history)
    return { ...content, fingerprint: current, savedAt: statSync(file).mtimeMs }
  } catch (error) {
    return { warning: fileError(`read ${file}`, error).message, isNotText: error instanceof NotText }
  }
}

/** Refuses a plan that could not be read again. */
export function planFileText(tasks: readonly Task[]): string {
  const text = `${JSON.stringify(tasks, null, 2)}\n`
  if (Buffer.byteLength(text) <= LARGEST.megabytes * 2 ** 20) return text
  throw new Refusal(
    `The plan would be over ${LARGEST.megabytes} MB. Shorten its notes, or remove tasks or dependencies.`,
  )
}

function parsePlan(text: string, history: () => Recorded): PlanFileContent {
  try {
    const { value, hasComments } = parseLeniently(text)
    const items = isFields(value) ? value.tasks : value
    if (!Array.isArray(items)) return unreadable("it is not a list of tasks")
    if (items.length > LARGEST.tasks) return unreadable(`it has over ${count(LARGEST.tasks, "task")}`)
    const repairs = new Repairs()
    const tasks = repairTree(readStored(items) ?? readTyped(items, history, repairs), repairs)
    const [repair] = repairs.changes
    return {
      tasks,
      warning: repair && `In the plan file: ${repair}.`,
      ...((repair || hasComments) && { holdsMore: true }),
    }
  } catch (error) {
    return unreadable(messageOf(error))
  }
}

/** Undefined if someone has typed a task that is not whole, or another word for one of our fields. */
function readStored(items: unknown[]): Task[] | undefined {
  const tasks = decodeTasks(items)
  const isSynonym = (name: string) => !isKnownField(name) && fieldFor(name) !== undefined
  return tasks?.some((task) => Object.keys(task).some(isSynonym)) ? undefined : tasks
}

/** Tasks as a person typed them, read as forgivingly as a model's. */
function readTyped(items: unknown[], history: () => Recorded, repairs: Repairs): Task[] {
  const drafts = readDrafts(items, "the file", repairs, LARGEST.tasks)
  if (drafts.filter(({ within }) => !within).length < items.length) throw new Error("an item has no id or summary")
  for (const { id, fields, ignored = {} } of drafts) {
    if (!fields.summary) repairs.add(`${quote(id)} has no summary`)
    // In a task without a status, an unknown field may well be a mistyped one.
    for (const name of fields.status ? [] : Object.keys(ignored)) repairs.add(`${quote(name)} is not a field`)
  }
  const identified = new Set(drafts.flatMap(({ id }) => id ?? [])).size === drafts.length
  const recorded = identified ? undefined : history()
  const ids = identify(drafts, recorded?.tasks() ?? [], repairs, usedIDs(recorded?.changes ?? []))
  return [...ids].map(([draft, id]) => {
    const task = patched(undefined, { id, ...draft.fields, ...parentOf(draft, ids) })
    // Its other fields are kept, unless one of ours has a value that the history could not hold.
    return decodeTasks([{ ...task, ...draft.ignored }])?.[0] ?? task
  })
}

function unreadable(reason: string): PlanFileContent {
  return { warning: `The plan file is unreadable (${reason}). This is the last good plan; mend or delete the file.` }
}

function parseLeniently(text: string): { value: unknown; hasComments: boolean } {
  try {
    return { value: JSON.parse(text), hasComments: false }
  } catch {
    // Only a hand edit gets here, so the lenient parser is not loaded before.
    const jsonc = loadLibrary<typeof import("jsonc-parser")>("jsonc-parser")
    const options = { allowTrailingComma: true }
    const onError: JSONVisitor["onError"] = (code, _offset, _length, line) => {
      const problem = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, " $&")
      throw new Error(`${problem.toLowerCase()} in line ${line + 1}`)
    }
    jsonc.visit(text, { onError }, options)
    return { value: jsonc.parse(text, [], options), hasComments: jsonc.stripComments(text) !== text }
  }
}
