// Whether two results differ by more than chance. Their own runs decide, so one erratic setting blurs no other pair.
import { canShowNoise } from "./fingerprint.ts"
import type { Experiment } from "./notebook.ts"

/** With fewer runs a side, not even two samples that lie wholly apart pass a rank test. */
const ENOUGH_FOR_RANKS = 4
/** Of an experiment that was repeated more often, the latest runs are ranked. */
const MOST_RANKED = 40
/** Two-sided, at 5%. */
const CRITICAL_Z = 1.96
const ROUNDING = 1e-9

/** The results of one experiment, over all the times that it ran. */
export interface Repeats {
  name: string
  runs: number
  low: number
  high: number
  samples: number[]
}

export interface Result {
  value: number
  experiment?: Experiment
}

export interface Comparison {
  withinNoise: boolean
  /** `typical`: neither of the two was repeated, so another experiment's spread stood in. */
  by: "ranks" | "spread" | "typical"
  /** The runs that decided. */
  repeats: Repeats[]
}

/** The repeats in one series of a metric. */
export class Noise {
  private readonly groups = new Map<string | Experiment, Repeats>()
  private readonly repeated = new Set<Repeats>()
  private middle?: Repeats

  constructor(private readonly label: string) {}

  add(experiment: Experiment, value: number): void {
    const range = experiment.ranges?.get(this.label)
    if (!range && !canShowNoise(experiment)) return
    const [low, high] = range ?? [value, value]
    const runs = (range && experiment.runs) || 1
    const key = groupOf(experiment)
    const repeats = this.groups.get(key) ?? { name: experiment.name, runs: 0, low, high, samples: [] }
    this.groups.set(key, repeats)
    repeats.runs += runs
    repeats.low = Math.min(repeats.low, low)
    repeats.high = Math.max(repeats.high, high)
    // Version 0.2 kept only the ends and the median.
    const samples = experiment.samples?.get(this.label) ?? (runs > 1 ? [low, high, value].slice(0, runs) : [value])
    repeats.samples = [...repeats.samples, ...samples].slice(-MOST_RANKED)
    if (repeats.runs === 1) return
    this.repeated.add(repeats)
    this.middle = undefined
  }

  /** Undefined for an experiment that ran only once. */
  of(experiment: Experiment | undefined): Repeats | undefined {
    const repeats = experiment && this.groups.get(groupOf(experiment))
    return repeats && repeats.runs > 1 ? repeats : undefined
  }

  /** The repeated experiment with the median spread. */
  get typical(): Repeats | undefined {
    this.middle ??= [...this.repeated].sort((a, b) => spreadOf(a) - spreadOf(b))[(this.repeated.size - 1) >> 1]
    return this.middle
  }

  /** Undefined if the values are equal, or if no experiment was repeated. */
  compare(one: Result, other: Result): Comparison | undefined {
    if (one.value === other.value) return undefined
    const [lesser, greater] = one.value < other.value ? [one, other] : [other, one]
    const [below, above] = [this.of(lesser.experiment), this.of(greater.experiment)]
    if (below && below === above) return { withinNoise: true, by: "spread", repeats: [below] }
    const own = [one, other].flatMap(({ experiment }) => this.of(experiment) ?? [])
    if (below && above && own.every(({ samples }) => samples.length >= ENOUGH_FOR_RANKS)) {
      return { withinNoise: !ranksLower(below.samples, above.samples), by: "ranks", repeats: own }
    }

    const repeats = own.length > 0 ? own : this.typical && [this.typical]
    if (!repeats) return undefined
    const spread = Math.min(...repeats.map(spreadOf))
    const overlap = (below?.high ?? lesser.value) >= (above?.low ?? greater.value)
    const withinNoise = overlap || greater.value - lesser.value <= spread * (1 + ROUNDING)
    return { withinNoise, by: own.length > 0 ? "spread" : "typical", repeats }
  }
}

export function spreadOf({ low, high }: Repeats): number {
  return high - low
}

/** Equal for an experiment and its repeats. */
export function groupOf(experiment: Experiment): string | Experiment {
  return canShowNoise(experiment) ? experiment.fingerprint : experiment
}

/** The Mann–Whitney test, by the normal approximation with a continuity correction. */
function ranksLower(lower: readonly number[], higher: readonly number[]): boolean {
  let lead = 0
  for (const low of lower) for (const high of higher) lead += Math.sign(high - low) / 2
  const deviation = Math.sqrt((lower.length * higher.length * (lower.length + higher.length + 1)) / 12)
  return (lead - 0.5) / deviation > CRITICAL_Z
}
