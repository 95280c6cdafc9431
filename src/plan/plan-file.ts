// The plan file: a JSON array that people may edit by hand.
import { readFileSync, statSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { unescape as decodeName } from "node:querystring"
import type { ParseError } from "jsonc-parser"
import { errorCode, fileError, messageOf } from "../common/errors.ts"
import { decodeText, fileName, stateFolder } from "../common/files.ts"
import { isFields } from "../common/loose.ts"
import { readDrafts } from "./draft.ts"
import { identify, parentOf } from "./edit.ts"
import { Repairs } from "./repairs.ts"
import { patched, type Task } from "./task.ts"
import { mend } from "./tree.ts"

const LARGEST_MB = 64

/** Without `tasks` the file is unreadable, and the warning says why. */
export interface Reading {
  tasks?: Task[]
  warning?: string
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
  const stem = join(planFolder(env), fileName(sessionID))
  return { plan: `${stem}.json`, history: `${stem}.history.jsonl`, context: `${stem}.context.jsonl` }
}

/** A missing file is an empty plan. Tasks typed without an id get theirs from `known`, so that they keep it. */
export function readPlanFile(file: string, known: () => readonly Task[]): Reading {
  try {
    if (statSync(file).size > LARGEST_MB * 2 ** 20) return unreadable(`it is over ${LARGEST_MB} MB`)
    return parsePlan(decodeText(readFileSync(file)), known)
  } catch (error) {
    const missing = errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR"
    return missing ? { tasks: [] } : { warning: fileError(`read ${file}`, error).message }
  }
}

export function parsePlan(text: string, known: () => readonly Task[]): Reading {
  try {
    const value = parseJSON(text)
    const items = isFields(value) ? value.tasks : value
    if (!Array.isArray(items)) return unreadable("it is not a list of tasks")
    const repairs = new Repairs()
    const drafts = readDrafts(items, "the file", repairs, Number.POSITIVE_INFINITY)
    if (drafts.length < items.length) return unreadable("an item has no id or summary")
    const identified = new Set(drafts.flatMap(({ id }) => id ?? [])).size === drafts.length
    const ids = identify(drafts, identified ? [] : known(), repairs)
    const tasks = mend(
      [...ids].map(([draft, id]) => patched(undefined, { id, ...draft.fields, ...parentOf(draft, ids) })),
      repairs,
    )
    const [repair] = repairs.changes
    return { tasks, warning: repair && `In the plan file: ${repair}.` }
  } catch (error) {
    return unreadable(messageOf(error))
  }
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
    const errors: ParseError[] = []
    const value: unknown = jsonc.parse(text, errors, { allowTrailingComma: true })
    if (!errors[0]) return value
    const problem = jsonc.printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&")
    throw new Error(`${problem.toLowerCase()} in line ${text.slice(0, errors[0].offset).split("\n").length}`)
  }
}
