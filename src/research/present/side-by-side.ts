// Two experiments' numbers and settings, as the rows of a table.
import { own } from "../journal/values.ts"
import type { Metric } from "../notebook/metric.ts"
import { type Experiment, type Notebook, rankedMetrics } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"
import { noiseMark } from "./standing.ts"

export interface SideBySide {
  label: string
  from: string
  to: string
  change: string
}

type Pair = readonly [from: Experiment, to: Experiment]

/** The first row names the two. Of their settings, only those that differ are listed, and the command. */
export function sideBySide(notebook: Notebook, pair: Pair): SideBySide[] {
  const row = (label: string, cell: (experiment: Experiment) => string | undefined, change = ""): SideBySide => {
    const [from = "", to = ""] = pair.map((experiment) => say.oneLine(cell(experiment) ?? "–", 300))
    return { label: say.oneLine(label, 60), from, to, change }
  }
  const metrics = rankedMetrics(notebook).filter(({ label }) =>
    pair.some((each) => numberIn(each, label) !== undefined),
  )
  const params = [...new Set(pair.flatMap(({ params }) => Object.keys(params)))].map((key) =>
    row(key, ({ params }) => (own(params, key) === undefined ? undefined : say.valueText(params[key]))),
  )
  return [
    row("", say.titled),
    row("outcome", (experiment) => `${say.outcomeWords(experiment)}, ${say.origin(experiment)}`),
    ...metrics.map((metric) =>
      row(metric.label, (experiment) => resultText(metric, experiment), changeText(metric, pair)),
    ),
    ...params.filter(({ from, to }) => from !== to),
    ...(pair.some(({ command }) => command) ? [row("command", ({ command }) => command)] : []),
  ]
}

function numberIn({ metrics }: Experiment, label: string): number | undefined {
  const value = own(metrics, label)
  return typeof value === "number" ? value : undefined
}

function resultText({ label, series }: Metric, experiment: Experiment): string | undefined {
  const value = numberIn(experiment, label)
  const metric = series.findLast((each) => each.has(experiment))
  return metric && value !== undefined ? say.valueWithRange(metric, { value, experiment }) : undefined
}

function changeText({ label, series }: Metric, pair: Pair): string {
  const [from, to] = pair.flatMap((experiment) => {
    const value = numberIn(experiment, label)
    return value === undefined ? [] : { experiment, value }
  })
  if (!from || !to || pair.some(({ status, discarded }) => status !== "success" && !discarded)) return ""
  const metric = series.find((each) => pair.every((experiment) => each.has(experiment)))
  if (!metric) return "another series"
  const isJudged = metric.better && from.value !== to.value
  const verdict = noiseMark(metric, to, from) ?? (isJudged && (metric.beats(to.value, from.value) ? "better" : "worse"))
  return say.joined(", ", say.change(from.value, to.value), verdict, say.breachesText(metric.breaches(to.experiment)))
}
