// The notebook as the TUI shows it: plain JSON of a bounded size, since it crosses RPC at every change.

import { bestOf } from "../notebook/code.ts"
import type { Metric } from "../notebook/metric.ts"
import { activeApproach, branchToName, type Notebook, openBlockers, rankedMetrics } from "../notebook/notebook.ts"
import { itemsOfSession } from "../notebook/select.ts"
import type { Drift } from "./code.ts"
import { inventory } from "./digest.ts"
import { type PageSection, pageSections } from "./page.ts"
import * as say from "./phrases.ts"
import { gainText, tiesText } from "./standing.ts"

const TEXT_BYTES = 300
const MOST_BLOCKERS = 2
const MOST_ROWS = 100
const TREND_LENGTH = 60

/** The sidebar's block. */
export interface ResearchView {
  experiments: number
  /** What the session has logged, in counts. */
  inventory: string
  goal?: string
  approach?: string
  running?: string
  metric?: MetricView
  /** The best run is not the code that is there now. */
  hasDrifted?: boolean
  blockers: string[]
  openBlockers: number
}

export interface MetricView {
  label: string
  baseline: string
  /** The best value, or the latest where no direction was given. */
  reached: string
  isBest: boolean
  /** Whether `reached` is Logbook's measurement or the agent's word. */
  origin: "measured" | "reported"
  /** The id of the experiment that reached it, and its branch where there are several. */
  experiment?: string
  branch?: string
  gain?: string
  ties?: string
  /** The best beats the baseline by more than the noise. */
  isClearGain: boolean
  trend: number[]
}

/** The panel. */
export interface NotebookPage {
  inventory: string
  sections: PageSection[]
}

export function researchView(notebook: Notebook, sessionID: string, drift?: Drift): ResearchView {
  const own = itemsOfSession(notebook, sessionID)
  // The standing is the project's, as in the tool's answers; the session only picks which metric to show.
  const metric = rankedMetrics(notebook, sessionID).find(
    (each) => each.key === own.goal?.metric || (each.hasValueOf(sessionID) && each.baseline),
  )
  const approach = activeApproach(own)
  const running = own.experiments.findLast(({ status }) => status === "running")
  const blockers = openBlockers(notebook)
  return {
    experiments: own.experiments.length,
    inventory: inventory(own),
    ...(own.goal && { goal: say.oneLine(say.goalText(own.goal), TEXT_BYTES) }),
    ...(approach && { approach: say.oneLine(approach.title, TEXT_BYTES) }),
    ...(running && { running: say.oneLine(running.name, TEXT_BYTES) }),
    ...(metric?.baseline && { metric: metricView(notebook, metric) }),
    ...(drift?.length && metric?.best?.experiment === bestOf(notebook, sessionID) ? { hasDrifted: true } : {}),
    blockers: blockers.slice(-MOST_BLOCKERS).map(({ title }) => say.oneLine(title, TEXT_BYTES)),
    openBlockers: blockers.length,
  }
}

function metricView(notebook: Notebook, metric: Metric): MetricView {
  const values = metric.counted.map(({ value }) => value)
  const gain = gainText(metric)
  const ties = tiesText(metric, ({ id }) => say.oneLine(id, 40))
  const { value = 0, experiment } = metric.best ?? metric.counted.at(-1) ?? {}
  const branch = branchToName(notebook, experiment)
  return {
    label: say.oneLine(metric.label, TEXT_BYTES),
    baseline: say.figure(values[0] ?? 0),
    reached: say.amount(value, metric.unit),
    isBest: metric.best !== undefined,
    origin: experiment ? say.origin(experiment) : "reported",
    ...(experiment && { experiment: say.oneLine(experiment.id, TEXT_BYTES) }),
    ...(branch && { branch: say.oneLine(branch, TEXT_BYTES) }),
    isClearGain: isClearGain(metric),
    ...(gain && { gain }),
    ...(ties && { ties }),
    trend: say.sample(values, TREND_LENGTH),
  }
}

function isClearGain(metric: Metric): boolean {
  const { baseline, best } = metric
  return !!baseline && !!best && metric.beats(best.value, baseline.value) && !metric.withinNoise(best, baseline)
}

export function notebookPage(notebook: Notebook, sessionID?: string, drift?: Drift): NotebookPage {
  return { inventory: inventory(notebook), sections: pageSections(notebook, MOST_ROWS, sessionID, drift) }
}

/** The block and the panel of a notebook that is too large to read. */
export function noticeView(): ResearchView {
  return { experiments: 0, inventory: "Too large to read: see /research", blockers: [], openBlockers: 0 }
}

export function noticePage(notice: string): NotebookPage {
  const rows = [{ mark: "!", tone: "warning" as const, text: notice, detail: "", depth: 0 }]
  return { inventory: "", sections: [{ title: "Too large to read", rows, more: 0 }] }
}
