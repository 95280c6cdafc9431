// Checks an experiment against a goal's limits.
import type { Limit } from "../journal/event.ts"
import type { Experiment } from "./notebook.ts"
import { convert, multipliedOut, unitInKey } from "./units.ts"

/** A limit that a run does not keep. */
export interface Breach {
  limit: Limit
  /** The worst of its repeats. Absent if the run did not report the metric, or not in a unit that compares. */
  value?: number
  unit?: string
}

/** What is needed of a metric to find its value in an experiment. */
export interface MetricColumn {
  label: string
  unit?: string
}

const HOLDS: Record<Limit["is"], (value: number, bound: number) => boolean> = {
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
}

/** `columns` are the metrics of the limit's key: one, unless it came in units that do not convert. */
export function breachOf(
  limit: Limit,
  { metrics, ranges }: Experiment,
  columns: readonly MetricColumn[],
): Breach | undefined {
  const column = columns.find(({ label }) => typeof metrics[label] === "number")
  const bound = column && boundIn(limit, column.unit)
  if (!column || bound === undefined) return { limit }
  const value = ranges?.get(column.label)?.[limit.is.startsWith("<") ? 1 : 0] ?? (metrics[column.label] as number)
  return HOLDS[limit.is](value, bound) ? undefined : { limit, value, unit: column.unit }
}

/** The limit's number in the unit of its metric; undefined if the two cannot be compared. */
export function boundIn(limit: Limit, metricUnit: string | undefined): number | undefined {
  if (limit.unit === undefined) return limit.value
  const unit = metricUnit ?? unitInKey(limit.metric)
  return convert(limit, unit) ?? multipliedOut(limit) ?? (unit === undefined ? limit.value : undefined)
}
