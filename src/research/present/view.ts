// The notebook as the TUI shows it: plain JSON of a bounded size, since it crosses RPC at every change.

import type { Metric } from "../notebook/metric.ts"
import { activeApproach, type Notebook, openBlockers, rankedMetrics } from "../notebook/notebook.ts"
import { ofSession } from "../notebook/select.ts"
import { inventory } from "./digest.ts"
import { type PageSection, pageSections } from "./page.ts"
import * as say from "./phrases.ts"

const TEXT_BYTES = 300
const MOST_BLOCKERS = 2
const MOST_ROWS = 100
const TREND_LENGTH = 60

/** The sidebar's block. */
export interface ResearchView {
  experiments: number
  /** What the session has logged, in counts. */
  inventory: string
  approach?: string
  running?: string
  metric?: MetricView
  blockers: string[]
  openBlockers: number
}

export interface MetricView {
  label: string
  baseline: string
  /** The best value, or the latest where no direction was given. */
  reached: string
  isBest: boolean
  gain?: string
  trend: number[]
}

/** The panel. */
export interface NotebookPage {
  inventory: string
  sections: PageSection[]
}

export function researchView(notebook: Notebook, sessionID: string): ResearchView {
  const own = ofSession(notebook, sessionID)
  // The standing is the project's, as in the tool's answers; the session only picks which metric to show.
  const metric = rankedMetrics(notebook).find(({ label, baseline }) => baseline && own.metrics.has(label))
  const approach = activeApproach(own)
  const running = own.experiments.findLast(({ status }) => status === "running")
  const blockers = openBlockers(notebook)
  return {
    experiments: own.experiments.length,
    inventory: inventory(own),
    ...(approach && { approach: say.brief(approach.title, TEXT_BYTES) }),
    ...(running && { running: say.brief(running.name, TEXT_BYTES) }),
    ...(metric && { metric: metricView(metric) }),
    blockers: blockers.slice(-MOST_BLOCKERS).map(({ title }) => say.brief(title, TEXT_BYTES)),
    openBlockers: blockers.length,
  }
}

function metricView(metric: Metric): MetricView {
  const values = metric.counted.map(({ value }) => value)
  const gain = say.gain(metric)
  return {
    label: say.brief(metric.label, TEXT_BYTES),
    baseline: say.figure(values[0] ?? 0),
    reached: say.amount(metric.best?.value ?? values.at(-1) ?? 0, metric.unit),
    isBest: metric.best !== undefined,
    ...(gain && { gain }),
    trend: say.sample(values, TREND_LENGTH),
  }
}

export function notebookPage(notebook: Notebook): NotebookPage {
  return { inventory: inventory(notebook), sections: pageSections(notebook, MOST_ROWS) }
}
