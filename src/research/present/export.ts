// The notebook for other programs: the JSON of `logbook research --json`, and the experiments as CSV.

import type { Goal } from "../journal/event.ts"
import { own } from "../journal/values.ts"
import type { Metric, Point } from "../notebook/metric.ts"
import type { Experiment, Notebook } from "../notebook/notebook.ts"
import { goalText, valueText } from "./phrases.ts"

export function notebookJSON(notebook: Notebook): object {
  const { approaches, hypotheses, experiments, metrics, decisions, insights, directions, blockers, skipped } = notebook
  return {
    approaches: approaches.map(({ parent, left: _, ...rest }) => ({ ...rest, parent_id: parent?.id ?? null })),
    hypotheses: hypotheses.map(({ approach, ...rest }) => ({ ...rest, approach_id: approach?.id ?? null })),
    experiments: experiments.map(experimentJSON),
    metrics: Object.fromEntries([...metrics].map(([label, metric]) => [label, metricJSON(metric)])),
    decisions,
    insights,
    directions,
    blockers,
    skipped: skipped.count,
    goal: notebook.goal ? goalJSON(notebook.goal) : null,
  }
}

export function experimentJSON(experiment: Experiment): object {
  // The last five serve only to build the notebook.
  const { approach, hypothesis, ranges, samples, number, fingerprint, endedBy, codeID, sharesID, ...rest } = experiment
  const { startSnapshot: start_snapshot, ...stored } = rest
  const links = { approach_id: approach?.id ?? null, hypothesis_id: hypothesis?.id ?? null }
  return {
    ...stored,
    start_snapshot,
    ranges: ranges && Object.fromEntries(ranges),
    samples: samples && Object.fromEntries(samples),
    ...links,
  }
}

function goalJSON(goal: Goal): object {
  return { text: goalText(goal), ...goal }
}

function metricJSON(metric: Metric): object {
  return { ...seriesJSON(metric), earlier: metric.previous?.series.map(seriesJSON) }
}

function seriesJSON({ better, baseline, best, unit, noise: { typical }, ties, goal }: Metric): object {
  const result = (point?: Point) => (point ? { experiment: point.experiment?.id ?? null, value: point.value } : null)
  return {
    better: better ?? null,
    baseline: result(baseline),
    best: result(best),
    unit,
    noise: typical && { name: typical.name, runs: typical.runs, low: typical.low, high: typical.high },
    ties: ties.length > 0 ? ties.map(result) : undefined,
    goal: goal && goalJSON(goal),
  }
}

type Column = [heading: string, cell: (experiment: Experiment) => unknown]

const COLUMNS: Column[] = [
  ["session_id", ({ session_id }) => session_id],
  ["id", ({ id }) => id],
  ["name", ({ name }) => name],
  ["status", ({ status }) => status],
  ["approach", ({ approach }) => approach?.title],
  ["started", ({ ts }) => ts],
  ["ended", ({ ended }) => ended],
  ["commit", ({ commit }) => commit],
  ["summary", ({ summary }) => summary],
]

/** These come last, and only where some experiment has them. */
const OPTIONAL = ["measured", "discarded", "command", "snapshot", "dirty", "branch"] as const

/** A heading, and then a row for each experiment. */
export function experimentsCSV({ experiments, metrics }: Notebook): string[] {
  const columnsOf = (group: "metrics" | "params", keys: Iterable<string>) =>
    [...keys].map((key): Column => [`${group}.${key}`, (each) => own(each[group], key)])
  const params = new Set(experiments.flatMap((each) => Object.keys(each.params)))
  const optional = OPTIONAL.filter((field) => experiments.some((each) => each[field])).map(
    (field): Column => [field, (each) => each[field]],
  )
  const columns = [...COLUMNS, ...columnsOf("metrics", metrics.keys()), ...columnsOf("params", params), ...optional]
  const rows = experiments.map((experiment) => columns.map(([, cell]) => cell(experiment)))
  return [columns.map(([heading]) => heading), ...rows].map((cells) => cells.map(csvCell).join(","))
}

/** A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Numbers stay numbers. */
function csvCell(value: unknown): string {
  if (value === undefined || value === null) return ""
  if (typeof value === "number") return String(value)
  const text = valueText(value)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, " ")
  const safe = /^\s*[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text
  return /[",;\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe
}
