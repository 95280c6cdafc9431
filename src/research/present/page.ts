// The notebook as rows of text, laid out once for the `logbook` command and the TUI's panel.
import { count } from "../../common/words.ts"
import type { Metric } from "../notebook/metric.ts"
import {
  approachTree,
  type Branch,
  type Experiment,
  type Notebook,
  openBlockers,
  rankedMetrics,
} from "../notebook/notebook.ts"
import * as say from "./phrases.ts"

export type Tone = "muted" | "success" | "warning" | "error"

export interface Row {
  mark: string
  tone: Tone
  text: string
  /** Said more quietly, after the text. */
  detail: string
  depth: number
}

export interface PageSection {
  title: string
  rows: Row[]
  /** How many more there are. */
  more: number
}

type Look = [mark: string, tone: Tone]

const TEXT_BYTES = 600
const DEEPEST = 8
const SPARK_COLUMNS = 24
const NOTE: Look = ["•", "muted"]
const LOOKS = {
  active: ["▸", "warning"],
  succeeded: ["✓", "success"],
  failed: ["✗", "error"],
  abandoned: ["✗", "muted"],
  paused: ["‖", "muted"],
  running: ["▸", "warning"],
  success: ["✓", "muted"],
  failure: ["✗", "error"],
  partial: ["~", "warning"],
  no_result: ["?", "muted"],
} satisfies Record<string, Look>

/** Each section holds at most `most` items: of those that come in time, the latest. */
export function pageSections(notebook: Notebook, most: number): PageSection[] {
  const metrics = rankedMetrics(notebook)
  const [main] = metrics
  const records = new Set(main?.records.slice(1).map(({ experiment }) => experiment))
  const first = <Value>(title: string, values: Value[], rows: (value: Value) => Row | Row[]): PageSection => ({
    title,
    rows: values.slice(0, most).flatMap(rows),
    more: Math.max(0, values.length - most),
  })
  const latest: typeof first = (title, values, rows) => ({
    ...first(title, values.slice(-most), rows),
    more: Math.max(0, values.length - most),
  })
  const resolved = notebook.blockers.filter(({ status }) => status === "resolved")
  return [
    first("Results", metrics, metricRows),
    latest("Open blockers", openBlockers(notebook), (blocker) => row(["!", "error"], say.blockerText(blocker))),
    first("Approaches", approachTree(notebook), approachRow),
    latest("Hypotheses", notebook.hypotheses, ({ text, status }) => row(NOTE, text, status)),
    latest("Insights", notebook.insights, ({ text, evidence }) => row(NOTE, text, evidence)),
    latest("Decisions", notebook.decisions, (decision) => row(NOTE, say.decisionText(decision))),
    latest("Pivots", notebook.directions, (direction) => row(NOTE, say.directionText(direction))),
    latest("Resolved blockers", resolved, (blocker) => row(["✓", "success"], say.blockerText(blocker))),
    latest("Experiments", notebook.experiments, (each) => experimentRow(each, main, records.has(each))),
  ].filter(({ rows }) => rows.length > 0)
}

function row([mark, tone]: Look, text: string, detail = "", depth = 0): Row {
  return { mark, tone, text: say.brief(text, TEXT_BYTES), detail: say.brief(detail, TEXT_BYTES), depth }
}

function metricRows(metric: Metric): Row[] {
  const { label, unit, better, baseline, best, range, counted } = metric
  const direction = better ? `${better} is better` : "no direction given, so no best"
  if (!baseline || !range) return [row(NOTE, label, "no successful result yet")]
  const gain = say.gain(metric)
  const varied = range[0] < range[1] && `range ${say.figure(range[0])} to ${say.figure(range[1])}`
  const reached =
    best && gain
      ? `${say.figure(baseline.value)} → ${say.amount(best.value, unit)} (${gain})`
      : say.joined(", ", `baseline ${say.amount(baseline.value, unit)}`, varied)
  const trend =
    counted.length > 1 &&
    say.sparkline(
      counted.map(({ value }) => value),
      SPARK_COLUMNS,
    )
  const below = [say.joined(" ", trend, best?.experiment && `best: ${say.titled(best.experiment)}`), say.spread(metric)]
  return [
    row(best ? ["★", "success"] : NOTE, `${label} ${reached}`, direction),
    ...below.flatMap((text) => (text ? [row([" ", "muted"], "", text)] : [])),
  ]
}

function approachRow({ approach, depth, experiments }: Branch): Row {
  const { title, status, description, left } = approach
  const isLeft = left && status === "active"
  const tried = experiments.length > 0 && count(experiments.length, "experiment")
  const detail = say.joined(" · ", isLeft ? "left" : status, tried, left?.reason ?? description)
  return row(LOOKS[isLeft ? "abandoned" : status], title, detail, Math.min(depth, DEEPEST))
}

function experimentRow(experiment: Experiment, main: Metric | undefined, isRecord: boolean): Row {
  const { id, name, status, metrics, params, summary } = experiment
  const value = main && metrics[main.label]
  const baseline = main?.baseline
  const compared = status === "success" && typeof value === "number" && baseline && baseline.experiment !== experiment
  const detail = say.joined(
    " · ",
    status !== "success" && say.statusWords(status),
    main && typeof value === "number" ? say.pairs({ [main.label]: value }) : say.pairs(metrics, 3),
    compared && say.change(baseline.value, value),
    say.pairs(params, 4),
    summary !== name && summary,
  )
  return row(isRecord ? ["★", "success"] : LOOKS[status], say.joined(" ", id, name !== id && name), detail)
}
