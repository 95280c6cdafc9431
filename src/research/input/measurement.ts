// Turns the numbers that a command's runs printed into an experiment's metrics.
import { quote, spelling } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import type { AgentEvent, Goal, Range } from "../journal/event.ts"
import type { Measure } from "../journal/values.ts"
import { convert } from "../notebook/units.ts"
import type { Found } from "./read-output.ts"

/** Beside those that the goal names. A talkative command prints many numbers that nobody wants to track. */
const MOST_METRICS = 40

export type Numbers = Map<string, Measure>

/** One run's numbers, under the goal's spelling of their names, and with its duration as `wall_s`. */
export function numbersOfRun(found: Map<string, Found>, seconds: number, goal: Goal | undefined): Numbers {
  const numbers: Numbers = new Map()
  const taken = new Set<string | undefined>(["wall_s"])
  for (const { metric } of goal ? [goal, ...goal.limits] : []) {
    const name = nameFor(metric, found)
    const value = name && found.get(name)
    if (typeof value === "object") numbers.set(metric, value)
    taken.add(name)
  }
  const room = numbers.size + MOST_METRICS
  for (const [name, value] of found) {
    if (numbers.size === room) break
    if (typeof value === "object" && !taken.has(name)) numbers.set(name, value)
  }
  return numbers.set("wall_s", { value: Math.round(seconds * 1000) / 1000 })
}

/** Why a run does not give the goal's metric, if it does not. */
export function whyUnmeasured(found: Map<string, Found>, numbers: Numbers, goal: Goal | undefined): string | undefined {
  if (!goal || numbers.has(goal.metric)) return undefined
  const printed = found.get(nameFor(goal.metric, found) ?? "")
  if (printed) return `${goal.metric} is ${quote(printed)}, which is not a plain number`
  return `the output has no line such as "${goal.metric}: 1.5"`
}

/** Each metric that all runs gave, as their median and range. */
export function summarize(runs: readonly Numbers[]): Pick<AgentEvent, "metrics" | "runs" | "ranges"> {
  const metrics: [string, number | string][] = []
  const ranges: [string, Range][] = []
  for (const [key, { unit }] of runs[0] ?? []) {
    const values = runs.flatMap((numbers) => valueIn(numbers.get(key), unit) ?? []).sort((a, b) => a - b)
    if (values.length < runs.length) continue
    const at = (index: number) => values[index] as number
    const middle = (values.length - 1) / 2
    const median = Number.isInteger(middle)
      ? at(middle)
      : Number(((at(middle - 0.5) + at(middle + 0.5)) / 2).toPrecision(15))
    metrics.push([key, unit ? `${median} ${unit}` : median])
    ranges.push([key, [at(0), at(values.length - 1)]])
  }
  const repeated = runs.length > 1 && { runs: runs.length, ranges: Object.fromEntries(ranges) }
  return { ...(metrics.length > 0 && { metrics: Object.fromEntries(metrics) }), ...repeated }
}

/** Why runs that each gave the goal's metric have no median of it, if they have none. */
export function whyIncomparable(runs: readonly Numbers[], goal: Goal | undefined): string | undefined {
  const measures = runs.map((numbers) => goal && numbers.get(goal.metric))
  if (!goal || measures.every((measure) => valueIn(measure, measures[0]?.unit) !== undefined)) return undefined
  const units = new Set(measures.map((measure) => measure?.unit ?? "none"))
  return `${goal.metric} came in units that do not convert (${some([...units], 3)})`
}

function valueIn(measure: Measure | undefined, unit: string | undefined): number | undefined {
  return measure && convert(measure, unit)
}

function nameFor(metric: string, found: Map<string, Found>): string | undefined {
  const wanted = spelling(metric)
  return found.has(metric) ? metric : [...found.keys()].findLast((name) => spelling(name) === wanted)
}
