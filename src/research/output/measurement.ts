// Turns the numbers that a command's runs printed into an experiment's metrics.
import { quote, spelling } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { type AgentEvent, type Goal, type Range, WALL_TIME } from "../journal/event.ts"
import type { Measure } from "../journal/values.ts"
import { keysOf } from "../notebook/notebook.ts"
import { convert } from "../notebook/units.ts"
import type { Found } from "./readings.ts"

/** Beside those that the goal names. A talkative command prints many numbers that nobody wants to track. */
const MOST_METRICS = 40
const MOST_NAMED = 10

export type Numbers = Map<string, Measure>

/** One run's numbers, under the goal's spelling of their names, and with its duration as `wall_s`. */
export function numbersOfRun(found: Map<string, Found>, seconds: number, goal: Goal | undefined): Numbers {
  const numbers: Numbers = new Map()
  const taken = new Set<string | undefined>([WALL_TIME])
  for (const { metric } of goal ? [goal, ...goal.limits] : []) {
    const name = nameFor(metric, found)
    const value = found.get(name ?? "")
    if (isMeasure(value)) numbers.set(metric, value)
    taken.add(name)
  }
  const room = numbers.size + MOST_METRICS
  for (const [name, value] of found) {
    if (numbers.size === room) break
    if (isMeasure(value) && !taken.has(name)) numbers.set(name, value)
  }
  return numbers.set(WALL_TIME, { value: Math.round(seconds * 1000) / 1000 })
}

/** Why a run does not give the goal's metric, if it does not. `searched` names the part of the output that was read. */
export function whyUnmeasured(found: Map<string, Found>, goal: Goal | undefined, searched: string): string | undefined {
  if (!goal) return undefined
  for (const metric of keysOf(goal)) {
    const printed = found.get(nameFor(metric, found) ?? "")
    if (typeof printed === "object" && "among" in printed) {
      const advice = `Give the one you mean in goal, or print "METRIC ${metric}=1.5"`
      return `${metric} could mean ${some(printed.among, MOST_NAMED, " or ")}. ${advice}`
    }
  }
  const printed = found.get(nameFor(goal.metric, found) ?? "")
  if (typeof printed === "string") return `${goal.metric} is ${quote(printed)}, which is not a plain number`
  const isGiven = printed !== undefined || goal.metric === WALL_TIME
  return isGiven ? undefined : `${searched} has no line such as "${goal.metric}: 1.5"`
}

/** A test runner exits with an error when a test fails. Where the goal is about that count, it is the result. */
export function countsFailedTests(found: Map<string, Found>, goal: Goal | undefined): boolean {
  const outcomes = ["passed", "failed"]
  const isCounted = (count: Found | undefined) => isMeasure(count) && count.value > 0
  // If none passed, the tests most likely did not start.
  return outcomes.includes(spelling(goal?.metric ?? "")) && outcomes.every((name) => isCounted(found.get(name)))
}

/** Each metric that all runs gave, as their median, range and samples. */
export function summarize(runs: readonly Numbers[]): Pick<AgentEvent, "metrics" | "runs" | "ranges" | "samples"> {
  const metrics: [string, number | string][] = []
  const ranges: [string, Range][] = []
  const samples: [string, number[]][] = []
  for (const [key, { unit }] of runs[0] ?? []) {
    const values = runs.flatMap((numbers) => valueIn(numbers.get(key), unit) ?? [])
    if (values.length < runs.length) continue
    metrics.push([key, unit ? `${medianOf(values)} ${unit}` : medianOf(values)])
    ranges.push([key, [Math.min(...values), Math.max(...values)]])
    samples.push([key, values])
  }
  const repeated = runs.length > 1 && {
    runs: runs.length,
    ranges: Object.fromEntries(ranges),
    samples: Object.fromEntries(samples),
  }
  return { ...(metrics.length > 0 && { metrics: Object.fromEntries(metrics) }), ...repeated }
}

/** The index of the run in the middle, by the goal's metric or else by the time that it took. */
export function medianRun(runs: readonly Numbers[], goal: Goal | undefined): number {
  const measures = runs.map((numbers) => numbers.get(goal?.metric ?? WALL_TIME))
  const values = measures.map((measure) => valueIn(measure, measures[0]?.unit) ?? 0)
  return values.indexOf(values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0)
}

function medianOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const [low = 0, high = 0] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  return low === high ? low : Number(((low + high) / 2).toPrecision(15))
}

function isMeasure(found: Found | undefined): found is Measure {
  return typeof found === "object" && "value" in found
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
