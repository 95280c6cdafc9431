// One series of a metric's values, and what follows from them. A new value costs the same however many came before.
import type { Better, Goal, Range, Stamp } from "../journal/event.ts"
import { type Breach, breachOf, type MetricColumn } from "./limits.ts"
import { groupOf, Noise, type Result } from "./noise.ts"
import type { Approach, Experiment } from "./notebook.ts"

export interface Point extends Stamp {
  value: number
  /** Absent for a reading: a value that was logged outside any experiment. */
  experiment?: Experiment
  approach?: Approach
}

export class Metric {
  better?: Better
  unit?: string
  /** A `metric` event with no value named the unit, so bare numbers are in it. */
  isUnitDeclared = false
  /** A bare number has been taken as one of its values, so further ones are too, whatever their size. */
  hasBareValues = false
  goal?: Goal
  /** The series before this one. */
  previous?: Metric
  /** The latest value that is not 0, of any run. */
  recent?: number
  /** In the order in which they started. Each holds its own value: a point for each would triple a notebook's size. */
  private readonly experiments: Experiment[] = []
  private readonly readings: Point[] = []
  /** Made on first use, and dropped when something that it has counted changes. */
  private cached?: RunningTotals

  constructor(
    readonly key: string,
    /** The key, followed by the unit if the key was first used with one that does not convert to it. */
    readonly label: string,
    private readonly metricsOfKey: (key: string) => readonly MetricColumn[],
  ) {}

  addReading(point: Point): void {
    this.readings.push(point)
    if (this.cached && !this.cached.points[0]?.experiment) this.cached.add(point)
  }

  /** The experiment has its first value for this metric. `refresh` must follow. */
  addExperiment(experiment: Experiment): void {
    this.experiments.splice(this.indexFor(experiment), 0, experiment)
  }

  /** Takes in an experiment that has ended or changed, in whichever series it is. */
  refresh(experiment: Experiment): void {
    const { cached } = this
    const last = cached?.points.at(-1)?.experiment
    if (cached && this.has(experiment)) {
      if (!last || last.number >= experiment.number) this.cached = undefined
      else if (experiment.status === "success") cached.add(this.pointOf(experiment))
    }
    for (let earlier = this.previous; earlier; earlier = earlier.previous) earlier.cached = undefined
  }

  has(experiment: Experiment): boolean {
    return this.experiments[this.indexFor(experiment)] === experiment
  }

  get isEmpty(): boolean {
    return this.experiments.length + this.readings.length === 0
  }

  get lastExperiment(): Experiment | undefined {
    return this.experiments.at(-1)
  }

  /** All of the metric's series, oldest first, ending with this one. */
  get series(): Metric[] {
    const series: Metric[] = []
    for (let each: Metric | undefined = this; each; each = each.previous) series.push(each)
    return series.reverse()
  }

  /** Every value, also those that do not count. */
  get points(): Point[] {
    const counted = new Map(this.counted.map((point) => [point.experiment, point]))
    return [...this.readings, ...this.experiments.map((each) => counted.get(each) ?? this.pointOf(each))]
  }

  /** The values that are compared: those of successful experiments or, until there is one, the readings. */
  get counted(): readonly Point[] {
    return this.tally.points
  }

  get baseline(): Point | undefined {
    return this.counted[0]
  }

  /** Each value that kept the limits and beat all before it. Empty without a direction. */
  get records(): readonly Point[] {
    return this.tally.records
  }

  get best(): Point | undefined {
    return this.records.at(-1)
  }

  /** What the best would be without the best. */
  get runnerUp(): Point | undefined {
    const { counted, best } = this
    let runnerUp = this.records.at(-2)
    for (const point of best ? counted.slice(counted.lastIndexOf(best) + 1) : []) {
      if (this.outdoes(point, runnerUp)) runnerUp = point
    }
    return runnerUp
  }

  get range(): Range | undefined {
    return this.tally.range
  }

  get noise(): Noise {
    return this.tally.noise
  }

  /** The other results within the limits that cannot be told from the best. Its own repeats are not among them. */
  get ties(): Point[] {
    const { best } = this
    if (!best?.experiment) return []
    const group = groupOf(best.experiment)
    return this.counted.filter(
      (point) =>
        (point.value === best.value || this.withinNoise(point, best)) &&
        point.experiment !== undefined &&
        groupOf(point.experiment) !== group &&
        this.breaches(point.experiment).length === 0,
    )
  }

  /** The limits of this metric's goal that an experiment does not keep. */
  breaches(experiment: Experiment | undefined): Breach[] {
    if (!experiment || !this.goal) return []
    return this.goal.limits.flatMap((limit) => breachOf(limit, experiment, this.metricsOfKey(limit.metric)) ?? [])
  }

  beats(value: number, other: number): boolean {
    return this.better !== undefined && (this.better === "lower" ? value < other : value > other)
  }

  /** Whether a value would take the place of `best`. */
  outdoes({ value, experiment }: Point, best: Point | undefined): boolean {
    return (best ? this.beats(value, best.value) : this.better !== undefined) && this.breaches(experiment).length === 0
  }

  withinNoise(one: Result, other: Result): boolean {
    return this.noise.compare(one, other)?.withinNoise ?? false
  }

  hasValueOf(sessionID: string): boolean {
    const isReported = (experiment: Experiment) => reporterOf(experiment) === sessionID
    return this.experiments.some(isReported) || this.readings.some(({ session_id }) => session_id === sessionID)
  }

  /** A copy of this series alone; with a session, only of the values that it reported. */
  copy(sessionID?: string): Metric {
    const { better, unit, goal } = this
    const copy = Object.assign(new Metric(this.key, this.label, this.metricsOfKey), { better, unit, goal })
    const isKept = (reporter: string) => sessionID === undefined || reporter === sessionID
    for (const point of this.readings) if (isKept(point.session_id)) copy.readings.push(point)
    for (const experiment of this.experiments) if (isKept(reporterOf(experiment))) copy.experiments.push(experiment)
    return copy
  }

  /** Where the experiment is, or would be. */
  private indexFor({ number }: Experiment): number {
    let [low, high] = [0, this.experiments.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((this.experiments[middle] as Experiment).number < number) low = middle + 1
      else high = middle
    }
    return low
  }

  private pointOf(experiment: Experiment): Point {
    const value = experiment.metrics[this.label] as number
    return { session_id: reporterOf(experiment), ts: experiment.ended ?? experiment.ts, value, experiment }
  }

  private get tally(): RunningTotals {
    if (this.cached && this.cached.better === this.better && this.cached.goal === this.goal) return this.cached
    const tally = new RunningTotals(this, this.better, this.goal)
    for (const experiment of this.experiments) if (experiment.status === "success") tally.add(this.pointOf(experiment))
    if (tally.points.length === 0) for (const point of this.readings) tally.add(point)
    this.cached = tally
    return tally
  }
}

function reporterOf({ endedBy, session_id }: Experiment): string {
  return endedBy ?? session_id
}

/** The running totals of a metric's counted values, under one direction and goal. */
class RunningTotals {
  readonly points: Point[] = []
  readonly records: Point[] = []
  range?: Range
  readonly noise: Noise

  constructor(
    private readonly metric: Metric,
    readonly better: Better | undefined,
    readonly goal: Goal | undefined,
  ) {
    this.noise = new Noise(metric.label)
  }

  add(point: Point): void {
    const { value, experiment } = point
    this.points.push(point)
    if (this.metric.outdoes(point, this.records.at(-1))) this.records.push(point)
    this.range = [Math.min(this.range?.[0] ?? value, value), Math.max(this.range?.[1] ?? value, value)]
    if (experiment) this.noise.add(experiment, value)
  }
}
