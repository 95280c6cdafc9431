// The plan file: a JSON array that people may edit by hand.
import { statSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { unescape as decodeName } from "node:querystring"
import type { JSONVisitor } from "jsonc-parser"
import { fileError, messageOf } from "../../common/errors.ts"
import { fileName, fingerprint, readText, stateFolder } from "../../common/files.ts"
import { isFields, quote } from "../../common/loose.ts"
import { count } from "../../common/words.ts"
import { identify, parentOf } from "../edit/apply.ts"
import { readDrafts } from "../input/draft.ts"
import { Repairs } from "../model/repairs.ts"
import { patched, type Task } from "../model/task.ts"
import { mend } from "../model/tree.ts"
import { readStoredTasks } from "./decode.ts"

/** Well past what a call may write, so that another tool's large plan opens and can be cut down. */
const LARGEST = { megabytes: 64, tasks: 20_000 }

/** Without `tasks` the file is unreadable, and the warning says why. */
export interface Reading {
  tasks?: Task[]
  warning?: string
  /** Both are unset while there is no file. */
  fingerprint?: string
  savedAt?: number
}

export function planFolder(env?: NodeJS.ProcessEnv): string {
  return stateFolder("opencode-tasks", env)
}

/** The session that a file in the plan folder belongs to, if any. */
export function sessionOfFile(name: string): string[] {
  const stem = /^(.+)\.(?:json|history\.jsonl|context\.jsonl)$/.exec(name)?.[1]
  return stem ? [decodeName(stem)] : []
}

export function planFiles(sessionID: string, env?: NodeJS.ProcessEnv): Record<"plan" | "history" | "context", string> {
  const path = (ending: string) => join(planFolder(env), fileName(sessionID) + ending)
  return { plan: path(".json"), history: path(".history.jsonl"), context: path(".context.jsonl") }
}

/**
 * A missing file is an empty plan, and an unchanged one gives `last` again. Tasks typed without an id get theirs from
 * `known`, so that they keep it.
 */
export function readPlanFile(file: string, known: () => readonly Task[], last?: Reading): Reading {
  try {
    const current = fingerprint(file)
    if (current === undefined) return { tasks: [] }
    if (current === last?.fingerprint) return last
    const text = readText(file, LARGEST.megabytes)
    const reading = text === undefined ? unreadable(`it is over ${LARGEST.megabytes} MB`) : parsePlan(text, known)
    return { ...reading, fingerprint: current, savedAt: statSync(file).mtimeMs }
  } catch (error) {
    return { warning: fileError(`read ${file}`, error).message }
  }
}

function parsePlan(text: string, known: () => readonly Task[]): Reading {
  try {
    const value = parseJSON(text)
    const items = isFields(value) ? value.tasks : value
    if (!Array.isArray(items)) return unreadable("it is not a list of tasks")
    if (items.length > LARGEST.tasks) return unreadable(`it has over ${count(LARGEST.tasks, "task")}`)
    const repairs = new Repairs()
    const tasks = mend(readStoredTasks(items) ?? readTyped(items, known, repairs), repairs)
    const [repair] = repairs.changes
    return { tasks, warning: repair && `In the plan file: ${repair}.` }
  } catch (error) {
    return unreadable(messageOf(error))
  }
}

/** Tasks as a person typed them, read as forgivingly as a model's. */
function readTyped(items: unknown[], known: () => readonly Task[], repairs: Repairs): Task[] {
  const drafts = readDrafts(items, "the file", repairs, LARGEST.tasks)
  if (drafts.filter(({ within }) => !within).length < items.length) throw new Error("an item has no id or summary")
  for (const { id, fields } of drafts) if (!fields.summary) repairs.add(`${quote(id)} has no summary`)
  const identified = new Set(drafts.flatMap(({ id }) => id ?? [])).size === drafts.length
  const ids = identify(drafts, identified ? [] : known(), repairs)
  return [...ids].map(([draft, id]) => patched(undefined, { id, ...draft.fields, ...parentOf(draft, ids) }))
}

function unreadable(reason: string): Reading {
  return { warning: `The plan file is unreadable (${reason}). This is the last good plan; mend or delete the file.` }
}

function parseJSON(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    // Only a hand edit gets here, so the lenient parser is not loaded before.
    const jsonc: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser")
    const options = { allowTrailingComma: true }
    const onError: JSONVisitor["onError"] = (code, _offset, _length, line) => {
      const problem = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, " $&")
      throw new Error(`${problem.toLowerCase()} in line ${line + 1}`)
    }
    jsonc.visit(text, { onError }, options)
    return jsonc.parse(text, [], options)
  }
}
