// Every experiment in a table, which the page's script sorts and filters.
import { count } from "../common/words.ts"
import { own } from "../research/input/values.ts"
import type { Metric } from "../research/notebook/metric.ts"
import { type Experiment, type Notebook, rankedMetrics } from "../research/notebook/notebook.ts"
import * as say from "../research/present/phrases.ts"
import type { Numbers } from "./chart.ts"
import { badge, type Content, type Html, html } from "./html.ts"
import { minus } from "./results.ts"

const MOST_ROWS = 3000
const MOST_METRICS = 4

interface Column {
  heading: string
  /** `wide` columns leave on a phone. */
  kind: string
  /** The first click sorts from the highest down. */
  descending?: boolean
  cell(experiment: Experiment): [content: Content, sortKey?: string | number]
}

export function experimentTable(notebook: Notebook, numbers: Numbers): Html | false {
  const { experiments } = notebook
  if (experiments.length === 0) return false
  const metrics = rankedMetrics(notebook)
    .filter(({ points }) => points.some(({ experiment }) => experiment))
    .slice(0, MOST_METRICS)
  const [main] = metrics
  const records = new Set(main?.records.slice(1).map(({ experiment }) => experiment))
  const milestones = new Set([main?.baseline?.experiment, ...[...records].slice(-MOST_ROWS)])
  const shown = experiments.filter((each, index) => index >= experiments.length - MOST_ROWS || milestones.has(each))
  const outcome = (each: Experiment) => (records.has(each) ? "improved" : each.status)
  const differing = differences(experiments, main?.baseline?.experiment)

  const approach: Column = {
    heading: "Approach",
    kind: "wide quiet",
    cell: ({ approach }) => [approach?.title, approach?.title],
  }
  const columns: Column[] = [
    { heading: "#", kind: "number quiet", cell: (each) => [numbers.get(each), numbers.get(each)] },
    { heading: "Experiment", kind: "name", cell: (each) => [description(each, differing(each), metrics), each.name] },
    ...(experiments.some((each) => each.approach) ? [approach] : []),
    {
      heading: "Outcome",
      kind: "outcome",
      cell: (each) => [
        badge(outcome(each), each === main?.best?.experiment && records.has(each) ? "best" : undefined),
        outcome(each),
      ],
    },
    ...metrics.flatMap((metric) =>
      metric === main ? [valueColumn(metric, ""), changeColumn(metric)] : [valueColumn(metric, "wide")],
    ),
  ]
  const row = (each: Experiment) =>
    html`<tr data-outcome="${outcome(each)}">${columns.map(({ kind, cell }) => {
      const [content, key] = cell(each)
      return html`<td class="${kind}" data-key="${key}">${content}</td>`
    })}</tr>`
  const outcomes = [...new Set(shown.map(outcome))].sort()
  return html`<div class="controls" hidden>
      <input type="search" placeholder="Filter" aria-label="Filter the experiments">
      <select aria-label="Outcome"><option value="">All outcomes</option>${outcomes.map((each) => html`<option value="${each}">${say.statusWords(each)}</option>`)}</select>
      <output class="quiet"></output>
      ${experiments.some((each) => differing(each).length) && html`<span class="quiet wide">Parameters show where they differ from the baseline.</span>`}
    </div>
    ${shown.length < experiments.length && html`<p class="quiet">The improvements and the latest of ${count(experiments.length, "experiment")}. <code>logbook research --csv</code> has them all.</p>`}
    <div class="panel table"><table>
      <thead><tr>${columns.map(({ heading, kind, descending }) => html`<th class="${kind}" data-first="${descending ? "descending" : "ascending"}"><button>${heading}</button></th>`)}</tr></thead>
      <tbody>${shown.map(row)}</tbody>
    </table></div>`
}

/** Only a success has a sort key, so that a crash's 0 never sorts to the top. */
function valueColumn({ label, unit, better, counted }: Metric, kind: string): Column {
  // One number of decimals for the whole column, so that its digits line up.
  const decimals = counted.reduce((most, { value }) => Math.max(most, say.figure(value).split(".")[1]?.length ?? 0), 0)
  const aligned = (value: number) =>
    decimals > 6 || /e/.test(say.figure(value)) ? say.figure(value) : value.toFixed(decimals)
  return {
    heading: unit && !label.endsWith(`(${unit})`) ? `${label} (${unit})` : label,
    kind: `number ${kind}`,
    descending: better === "higher",
    cell({ metrics, status }) {
      const value = metrics[label]
      if (typeof value !== "number") return [""]
      return status === "success" ? [aligned(value), value] : [html`<span class="quiet">${say.figure(value)}</span>`]
    },
  }
}

function changeColumn(metric: Metric): Column {
  const { label, better, baseline } = metric
  return {
    heading: "vs baseline",
    kind: "number wide",
    descending: better === "higher",
    cell(experiment) {
      const value = experiment.metrics[label]
      if (typeof value !== "number" || experiment.status !== "success" || !baseline) return [""]
      if (experiment === baseline.experiment) return [html`<span class="quiet">baseline</span>`, value]
      const noise = metric.withinNoise(value, baseline.value)
      const tone = noise || !better ? "quiet" : metric.beats(baseline.value, value) ? "worse" : ""
      return [
        html`<span class="${tone}">${minus(say.change(baseline.value, value))}${noise && html`<small>within noise</small>`}</span>`,
        value,
      ]
    },
  }
}

/** An experiment's parameters that are not the baseline's. The baseline shows those that any other changes. */
function differences(
  experiments: Experiment[],
  baseline = experiments[0],
): (experiment: Experiment) => [string, unknown][] {
  const text = (value: unknown) => value !== undefined && say.valueText(value)
  const changed = ({ params }: Experiment) =>
    Object.entries(params).filter(([key, value]) => text(value) !== text(own(baseline?.params ?? {}, key)))
  const varied = new Set(experiments.flatMap((each) => changed(each).map(([key]) => key)))
  return (each) => (each === baseline ? Object.entries(each.params).filter(([key]) => varied.has(key)) : changed(each))
}

function description(
  { id, name, summary, commit, metrics }: Experiment,
  params: [string, unknown][],
  columns: Metric[],
): Html {
  const others = Object.entries(metrics).filter(
    ([label, value]) => typeof value !== "number" || !columns.some((metric) => metric.label === label),
  )
  const notes = say.joined(" · ", summary !== name && summary, say.pairs(Object.fromEntries(others), 12))
  return html`${name} <span class="id">${say.joined(" · ", id !== name && id, commit !== id && commit)}</span>
    ${params.length > 0 && html`<span class="params">${params.map(([key, value]) => html`<code>${key}=${say.brief(say.valueText(value), 200)}</code> `)}</span>`}
    ${notes && html`<small>${notes}</small>`}`
}
