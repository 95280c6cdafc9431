// Tells whether two experiments are the same one, run again.
import { isFields } from "../../common/loose.ts"
import { readMeasure } from "../input/values.ts"
import type { Experiment } from "./notebook.ts"

/** Equal for experiments of one name and the same parameters, whatever their order and the spelling of numbers. */
export function setupOf({ name, params }: Pick<Experiment, "name" | "params">): string {
  return JSON.stringify([name.toLowerCase().replace(/\s+/g, " "), canonical(params)])
}

function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical)
  if (isFields(value)) {
    const keys = Object.keys(value).sort()
    return Object.fromEntries(keys.map((key) => [key, canonical(value[key])]))
  }
  const measure = readMeasure(value)
  return measure && !measure.unit ? measure.value : value
}
