// Reads what a model sent to `research_run`.
import { Refusal } from "../../common/errors.ts"
import { type Fields, quote } from "../../common/loose.ts"
import { clip } from "../../common/words.ts"
import type { Goal } from "../journal/event.ts"
import { checkDepth, isFiller, readMeasure, readObject, readReference, readTextValue } from "../journal/values.ts"
import { readFields } from "./read-call.ts"
import { readGoal } from "./read-goal.ts"

const MOST_REPEATS = 20
const LONGEST_TIMEOUT_MS = 24 * 3_600_000

export interface RunCall {
  name: string
  command: string
  goal?: Goal
  params?: Fields
  approach_id?: string
  repeat: number
  /** In ms, as for the host's shell tool. */
  timeout?: number
}

export function readRun(input: unknown): RunCall {
  const fields = readFields(input, "Send an object with a name and a command")
  const command = typeof fields.command === "string" && fields.command.trim()
  if (!command) throw new Refusal(`command takes the shell command to measure, not ${quote(fields.command)}.`)
  const goal = readReference(fields.goal)
  const params = readObject(fields.params, "params")
  checkDepth({ params })
  return {
    name: readTextValue(fields.name) || readTextValue(fields.description) || clip(command, 80),
    command,
    goal: goal ? readGoal(goal) : undefined,
    params: isFiller(params) ? undefined : params,
    approach_id: readReference(fields.approach_id) || undefined,
    repeat: readWholeNumber(fields.repeat, "repeat", MOST_REPEATS) ?? 1,
    timeout: readWholeNumber(fields.timeout, "timeout (in ms)", LONGEST_TIMEOUT_MS),
  }
}

/** 0 is the filler for a number. */
function readWholeNumber(given: unknown, name: string, most: number): number | undefined {
  if (isFiller(given)) return undefined
  const { value = Number.NaN, unit } = readMeasure(given) ?? {}
  if (!unit && Number.isInteger(value) && value >= 0 && value <= most) return value || undefined
  throw new Refusal(`${name} takes a whole number from 1 to ${most}, not ${quote(given)}.`)
}
