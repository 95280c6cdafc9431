// A run is an experiment as the page shows it. Its label is the same in the headline, the charts and the table.
import { groupBy } from "../../common/group-by.ts"
import type { Goal } from "../../research/journal/event.ts"
import { knownCode } from "../../research/notebook/code.ts"
import type { Breach } from "../../research/notebook/limits.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import {
  branchToName,
  type Experiment,
  keysOf,
  type Notebook,
  rankedMetrics,
} from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { MOST_TIES } from "../../research/present/standing.ts"
import { type Html, html } from "../html.ts"
import { largestSteps, stepsOf } from "./gains.ts"

/** Of a longer notebook, the page shows this many of the latest runs, as many of the earlier ones, and the records. */
const MOST_LATEST = 1500
const SHORT_ID = /^\p{L}{1,3}\d{1,6}$/u

export const OUTCOME_WORDS = {
  success: "succeeded",
  past_limit: "past a limit",
  discarded: "discarded",
  failure: "failed",
  partial: "partial",
  running: "running",
  no_result: "no result",
}
export type RunRating = keyof typeof OUTCOME_WORDS

export interface ChartedRun {
  experiment: Experiment
  /** Its place among the project's experiments, from 1. */
  number: number
  /** What the page calls it: its id or, where ids do not tell the runs apart, `#` and its number. */
  label: string
  outcome: RunRating
  /** It was a new best of the main metric. */
  improved: boolean
  /** The series of the main metric that it ran in. */
  series?: Metric
  breaches: Breach[]
  /** Only where the notebook has several. */
  branch?: string
  /** The commit that holds its code, if one is known to. */
  code?: string
}

export class Runs {
  /** The latest series of the metric that the page leads with. */
  readonly main: Metric | undefined
  /** The metrics that get a chart and may get a column, the main one first. */
  readonly metrics: readonly Metric[]
  /** The other metrics: numbers that a command merely printed, the same in every run. */
  readonly constants: readonly Metric[]
  readonly all: readonly ChartedRun[]
  /** Those that have a row in the table. A chart draws no others, so that each of its points leads to a row. */
  readonly shown: readonly ChartedRun[]
  private readonly byExperiment: Map<Experiment | undefined, ChartedRun>

  constructor(notebook: Notebook) {
    const metrics = rankedMetrics(notebook)
    this.main = metrics[0]
    const byKind = groupBy(metrics, (metric) => metric !== this.main && isConstant(metric, this.main?.goal))
    this.metrics = byKind.get(false) ?? []
    this.constants = byKind.get(true) ?? []
    this.all = runsOf(notebook, this.main?.series ?? [])
    this.byExperiment = new Map(this.all.map((run) => [run.experiment, run]))

    const landmarks = [
      ...metrics.flatMap(({ series }) => series).flatMap(({ baseline, best }) => [baseline, best]),
      ...(this.main?.ties.slice(0, MOST_TIES) ?? []),
      ...largestSteps(this.main, MOST_LATEST).map(({ point }) => point),
    ]
    const kept = new Set([
      ...landmarks.map((point) => this.of(point?.experiment)),
      ...evenly(this.all.slice(0, -MOST_LATEST), MOST_LATEST),
      ...this.all.slice(-MOST_LATEST),
    ])
    this.shown = this.all.filter((run) => kept.has(run))
  }

  of(experiment: Experiment | undefined): ChartedRun | undefined {
    return this.byExperiment.get(experiment)
  }
}

function isConstant(metric: Metric, goal: Goal | undefined): boolean {
  if (!goal || metric.better || metric.previous || keysOf(goal).includes(metric.key)) return false
  const { points } = metric
  return (
    points.length > 1 && points.every(({ value, experiment }) => experiment?.measured && value === points[0]?.value)
  )
}

function runsOf(notebook: Notebook, allSeries: readonly Metric[]): ChartedRun[] {
  const improvements = new Set(allSeries.flatMap(stepsOf).map(({ point }) => point.experiment))
  const seriesOf = new Map(allSeries.flatMap((series) => series.points.map(({ experiment }) => [experiment, series])))
  const byCommit = groupBy(notebook.experiments, ({ commit }) => commit)
  const ids = new Set(notebook.experiments.map(({ id }) => id).filter((id) => SHORT_ID.test(id)))
  const idsWillDo = ids.size === notebook.experiments.length
  let [series] = allSeries
  return notebook.experiments.map((experiment) => {
    const { number, status, discarded, commit } = experiment
    // A run that gave no value belongs with the one before it.
    series = seriesOf.get(experiment) ?? series
    const breaches = status === "success" ? (series?.breaches(experiment) ?? []) : []
    return {
      experiment,
      number,
      label: idsWillDo ? experiment.id : `#${number}`,
      outcome: discarded ? "discarded" : breaches.length > 0 ? "past_limit" : status,
      improved: improvements.has(experiment),
      series,
      breaches,
      branch: branchToName(notebook, experiment),
      code: knownCode(experiment, () => byCommit.get(commit)?.length ?? 0),
    }
  })
}

export function rowID({ number }: ChartedRun): string {
  return `run-${number}`
}

export function runTitle({ label, experiment: { name } }: ChartedRun): string {
  return say.joined(" ", label, name !== label && say.oneLine(name, 120))
}

export function runLink(run: ChartedRun): Html {
  return html`<a href="#${rowID(run)}">${runTitle(run)}</a>${run.branch && html` <span class="id">on ${run.branch}</span>`}`
}

/** At most `most` of the items, evenly spaced. */
export function evenly<Item>(items: readonly Item[], most: number): Item[] {
  const stride = Math.ceil(items.length / most)
  return items.filter((_, index) => index % stride === 0)
}
