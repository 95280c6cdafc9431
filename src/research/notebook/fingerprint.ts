// Tells whether two experiments are the same one, run again.
import { isFields } from "../../common/loose.ts"
import { asParameter } from "../journal/values.ts"
import type { Experiment } from "./notebook.ts"

/**
 * Equal for runs with the same parameters, in any order, and the same command and code. Where the code is not
 * known, the name stands in for it.
 */
export function fingerprintOf({ name, params, command, snapshot, codeID = snapshot }: Experiment): string {
  return JSON.stringify([snapshot ? [command, codeID] : name.toLowerCase().replace(/\s+/g, " "), canonical(params)])
}

/** Whether runs with this one's fingerprint differ only by chance. A name alone does not say that. */
export function canShowNoise({ measured, snapshot, params }: Experiment): boolean {
  return measured ? snapshot !== undefined : Object.keys(params).length > 0
}

function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical)
  if (typeof value === "string") return asParameter(value.trim())
  if (!isFields(value)) return value
  const keys = Object.keys(value).sort()
  return Object.fromEntries(keys.map((key) => [key, canonical(value[key])]))
}
