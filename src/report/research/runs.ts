// A run is an experiment as the page shows it. Its number is the same in the headline, the charts and the table.
import type { Metric } from "../../research/notebook/metric.ts"
import { type Experiment, type Notebook, rankedMetrics } from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { type Html, html } from "../html.ts"
import { largestSteps } from "./steps.ts"

/** Of a longer notebook, the page shows this many of the latest runs, as many of the earlier ones, and the records. */
const MOST_LATEST = 1500

export const OUTCOME_WORDS = {
  success: "succeeded",
  failure: "failed",
  partial: "partial",
  running: "running",
  no_result: "no result",
}
export type Outcome = keyof typeof OUTCOME_WORDS

export interface Run {
  experiment: Experiment
  /** Its place among the notebook's experiments, from 1. Ids will not do: each session has its own E1. */
  number: number
  outcome: Outcome
  /** It was a new best of the main metric. */
  improved: boolean
}

export class Runs {
  /** The metric that the page leads with. */
  readonly main: Metric | undefined
  readonly all: readonly Run[]
  /** Those that have a row in the table. A chart draws no others, so that each of its points leads to a row. */
  readonly shown: readonly Run[]
  private readonly byExperiment: Map<Experiment | undefined, Run>

  constructor(notebook: Notebook) {
    const metrics = rankedMetrics(notebook)
    this.main = metrics[0]
    const improvements = new Set(this.main?.records.slice(1).map(({ experiment }) => experiment))
    this.all = notebook.experiments.map((experiment, index) => ({
      experiment,
      number: index + 1,
      outcome: experiment.status,
      improved: improvements.has(experiment),
    }))
    this.byExperiment = new Map(this.all.map((run) => [run.experiment, run]))

    const landmarks = [
      ...metrics.flatMap(({ baseline, best }) => [baseline, best]),
      ...largestSteps(this.main, MOST_LATEST).map(({ point }) => point),
    ]
    const kept = new Set([
      ...landmarks.map((point) => this.of(point?.experiment)),
      ...evenly(this.all.slice(0, -MOST_LATEST), MOST_LATEST),
      ...this.all.slice(-MOST_LATEST),
    ])
    this.shown = this.all.filter((run) => kept.has(run))
  }

  of(experiment: Experiment | undefined): Run | undefined {
    return this.byExperiment.get(experiment)
  }
}

export function rowID({ number }: Run): string {
  return `run-${number}`
}

export function runTitle({ number, experiment }: Run): string {
  return `#${number} ${say.brief(experiment.name, 120)}`
}

export function runLink(run: Run): Html {
  const { id, name } = run.experiment
  return html`<a href="#${rowID(run)}">${runTitle(run)}</a>${id !== name && html` <span class="id">${say.brief(id, 40)}</span>`}`
}

/** At most `most` of the items, evenly spaced. */
export function evenly<Item>(items: readonly Item[], most: number): Item[] {
  const stride = Math.ceil(items.length / most)
  return items.filter((_, index) => index % stride === 0)
}
