// One metric's values, and what follows from them. A new value costs the same however many came before.
import type { Better, Stamp } from "../journal/event.ts"
import { setupOf } from "./fingerprint.ts"
import type { Approach, Experiment } from "./notebook.ts"

export interface Point extends Stamp {
  value: number
  /** Absent for a value that was logged outside any experiment. */
  experiment?: Experiment
  approach?: Approach
}

/** The results of one setup that was run several times. */
export interface Repeats {
  name: string
  runs: number
  low: number
  high: number
}

export class Metric {
  better?: Better
  /** Every value in the order of logging, failed experiments' too: one for each experiment. */
  private readonly all = new Map<object, Point>()
  private readonly loose = new Tally()
  private results: Tally | undefined = new Tally()

  constructor(
    readonly key: string,
    /** The key, followed by the unit if the key was first used with another. */
    readonly label: string,
    public unit?: string,
  ) {}

  add(point: Point): void {
    const { experiment } = point
    if (experiment && this.results?.has(experiment)) this.reconsider()
    // A value that does not count yet moves to the end, so that the order is that of the results.
    if (experiment && this.results) this.all.delete(experiment)
    this.all.set(experiment ?? point, point)
    if (!experiment) this.loose.add(point)
    else if (experiment.status === "success") this.results?.add(point)
  }

  /** An experiment that has counted was changed. */
  reconsider(): void {
    this.results = undefined
  }

  get points(): Point[] {
    return [...this.all.values()]
  }

  /** The values that compete: those of successful experiments, or, until there is one, those outside any. */
  get counted(): readonly Point[] {
    return this.tally.points
  }

  get baseline(): Point | undefined {
    return this.counted[0]
  }

  get best(): Point | undefined {
    return this.better && this.tally[this.better]
  }

  get range(): [low: number, high: number] | undefined {
    const { lower, higher } = this.tally
    return lower && higher && [lower.value, higher.value]
  }

  /** The repeated setup whose results differ most. */
  get noise(): Repeats | undefined {
    return this.tally.widest
  }

  beats(value: number, other: number): boolean {
    return this.better !== undefined && (this.better === "lower" ? value < other : value > other)
  }

  /** Whether repeats of one setup have differed by as much as these two do. */
  withinNoise(value: number, other: number): boolean {
    const { noise } = this
    return noise !== undefined && value !== other && Math.abs(value - other) <= (noise.high - noise.low) * (1 + 1e-9)
  }

  /** Each value that was the best when it came, from the baseline on. */
  get records(): Point[] {
    const records: Point[] = []
    for (const point of this.better ? this.counted : []) {
      const last = records.at(-1)
      if (!last || this.beats(point.value, last.value)) records.push(point)
    }
    return records
  }

  /** The same metric with only some of its values. */
  filter(keep: (point: Point) => boolean): Metric {
    const copy = new Metric(this.key, this.label, this.unit)
    copy.better = this.better
    for (const point of this.all.values()) if (keep(point)) copy.add(point)
    return copy
  }

  private get tally(): Tally {
    if (!this.results) {
      this.results = new Tally()
      for (const point of this.all.values()) if (point.experiment?.status === "success") this.results.add(point)
    }
    return this.results.points.length ? this.results : this.loose
  }
}

class Tally {
  readonly points: Point[] = []
  lower?: Point
  higher?: Point
  widest?: Repeats
  private readonly experiments = new Set<Experiment>()
  private readonly repeats = new Map<string, Repeats>()

  has(experiment: Experiment): boolean {
    return this.experiments.has(experiment)
  }

  add(point: Point): void {
    const { value, experiment } = point
    this.points.push(point)
    if (!this.lower || value < this.lower.value) this.lower = point
    if (!this.higher || value > this.higher.value) this.higher = point
    if (!experiment) return
    this.experiments.add(experiment)
    // Without parameters, two runs of one name may differ in anything, so their spread is not noise.
    if (Object.keys(experiment.params).length) this.repeat(experiment, value)
  }

  private repeat(experiment: Experiment, value: number): void {
    const setup = setupOf(experiment)
    const repeats = this.repeats.get(setup) ?? { name: experiment.name, runs: 0, low: value, high: value }
    this.repeats.set(setup, repeats)
    repeats.runs++
    repeats.low = Math.min(repeats.low, value)
    repeats.high = Math.max(repeats.high, value)
    const widest = this.widest ? this.widest.high - this.widest.low : -1
    if (repeats.runs > 1 && repeats.high - repeats.low > widest) this.widest = repeats
  }
}
