// Decides which metric a value belongs to, and keeps the metrics' directions, goals and series.
import type { Better, Goal } from "../journal/event.ts"
import type { Measure } from "../journal/values.ts"
import { Metric } from "./metric.ts"
import { convert, multipliedOut, unitInKey } from "./units.ts"

/**
 * Where a unit is a guess, a value must lie within this factor of the metric's latest. A bare number most likely has the
 * unit of those before it. A unit that appears after bare numbers may have been written because it is another.
 */
const PLAUSIBLE = { bare: 10, newUnit: 3 }

/** A value in the unit of its metric. */
export interface Placed {
  metric: Metric
  value: number
}

export class Metrics {
  /** A key has several metrics if it came in units that do not convert. The first has the key as its label. */
  private readonly byKey = new Map<string, Metric[]>()

  constructor(private readonly byLabel: Map<string, Metric>) {}

  readonly ofKey = (key: string): Metric[] => this.byKey.get(key) ?? []

  /** The metric that a value can be compared in, if there is one. */
  find(key: string, given: Measure): Placed | undefined {
    const measure = withoutThousands(given)
    const [first] = this.ofKey(key)
    if (first && first.unit === measure.unit) return { metric: first, value: measure.value }
    for (const express of [converted, guessed]) {
      for (const metric of this.ofKey(key)) {
        const value = express(metric, measure)
        if (value !== undefined) return { metric, value }
      }
    }
    return undefined
  }

  /** The metric that a value goes into, which is made if need be. */
  place(key: string, given: Measure): Placed {
    const measure = withoutThousands(given)
    const placed = this.find(key, measure) ?? { metric: this.create(key, measure.unit), value: measure.value }
    if (placed.value === measure.value) placed.metric.unit ??= measure.unit
    placed.metric.hasBareValues ||= measure.unit === undefined
    placed.metric.recent = placed.value || placed.metric.recent
    return placed
  }

  /** An event that names the key sets its direction, and the unit of its bare numbers. */
  declare(key: string, { better, unit }: { better?: Better; unit?: string }): void {
    const first = this.ofKey(key)[0] ?? this.create(key, unit)
    first.unit ??= unit
    first.isUnitDeclared ||= unit !== undefined && unit === first.unit
    for (const metric of this.ofKey(key)) metric.better = better ?? metric.better
  }

  setGoal(goal: Goal, newSeries: boolean): void {
    const key = goal.metric
    if (newSeries) {
      const restart = (old: Metric) => (old.isEmpty ? old : Object.assign(this.list(key, old.label), { previous: old }))
      this.byKey.set(key, this.ofKey(key).map(restart))
    }
    this.declare(key, goal)
    for (const metric of this.ofKey(key)) metric.goal = goal
  }

  private create(key: string, unit: string | undefined): Metric {
    const siblings = this.ofKey(key)
    let label = key
    while (this.byLabel.has(label)) label += ` (${unit ?? "no unit"})`
    const metric = Object.assign(this.list(key, label), { better: siblings[0]?.better, goal: siblings[0]?.goal })
    this.byKey.set(key, [...siblings, metric])
    return metric
  }

  private list(key: string, label: string): Metric {
    const metric = new Metric(key, label, this.ofKey)
    this.byLabel.set(label, metric)
    return metric
  }
}

/** "k" is always a thousand, while "K" and "M" may be kelvins and megabytes. */
function withoutThousands(measure: Measure): Measure {
  return measure.unit === "k" ? { value: multipliedOut(measure) ?? measure.value } : measure
}

/** The value in the metric's unit, where both units are known or neither has one. */
function converted({ key, unit }: Metric, measure: Measure): number | undefined {
  if (measure.unit === unit) return measure.value
  const named = unitInKey(key)
  return convert({ value: measure.value, unit: measure.unit ?? named }, unit ?? named)
}

/** The value in the metric's unit, where only one side has a unit and the size leaves no doubt. */
function guessed({ unit, recent, isUnitDeclared, hasBareValues }: Metric, measure: Measure): number | undefined {
  const near = (value: number | undefined, factor: number) =>
    !recent || !value || Math.abs(Math.log(Math.abs(value / recent))) <= Math.log(factor) ? value : undefined
  if (measure.unit === undefined) {
    return isUnitDeclared || hasBareValues ? measure.value : near(measure.value, PLAUSIBLE.bare)
  }
  if (unit !== undefined) return undefined
  return (recent && near(multipliedOut(measure), PLAUSIBLE.bare)) || near(measure.value, PLAUSIBLE.newUnit)
}
