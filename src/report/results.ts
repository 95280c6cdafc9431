// The top of the report: the headline cards, and each metric with its chart.
import { count, duration } from "../common/words.ts"
import type { Metric, Point } from "../research/notebook/metric.ts"
import { groupBy, type Notebook, openBlockers, rankedMetrics } from "../research/notebook/notebook.ts"
import * as say from "../research/present/phrases.ts"
import { chart, letter, type Numbers } from "./chart.ts"
import { type Content, type Html, html, percent } from "./html.ts"

const MOST_CHARTS = 60
const MOST_STEPS = 7

export function cards(notebook: Notebook, span: number): Html {
  const { experiments, approaches, insights, decisions } = notebook
  const [main] = rankedMetrics(notebook)
  const outcomes = [...groupBy(experiments, ({ status }) => status)].sort((a, b) => b[1].length - a[1].length)
  const words = {
    success: "completed",
    failure: "failed",
    partial: "partial",
    running: "running",
    no_result: "with no result",
  }
  const gains = main?.records.slice(1) ?? []
  const open = openBlockers(notebook)
  const worked = approaches.filter(({ status }) => status === "succeeded").length
  const shown = [
    experiments.length > 0 &&
      card("Experiments", experiments.length.toLocaleString("en-US"), [
        html`<span class="outcomes">${outcomes.map(([status, { length }]) => html`<i data-status="${status}" style="flex:${length}"></i>`)}</span>`,
        outcomes.map(([status, { length }]) => `${length.toLocaleString("en-US")} ${words[status]}`).join(", "),
      ]),
    gains.length > 0 &&
      card(
        "Improvements",
        gains.length,
        `${gains.length === 1 ? "new best" : "new bests"}${span >= 60_000 ? ` in ${duration(span)}` : ""}`,
      ),
    open.length > 0 &&
      card("Open blockers", open.length, html`<a href="#blockers">${say.brief(open.at(-1)?.title ?? "", 90)}</a>`),
    approaches.length > 0 && card("Approaches", approaches.length, `${worked} succeeded`),
    insights.length + decisions.length > 0 &&
      card("Insights", insights.length, `and ${count(decisions.length, "decision")}`),
  ]
  return html`<div class="cards">${main && headline(main)}${shown.filter(Boolean).slice(0, 3)}</div>`
}

function card(title: string, figure: Content, below: Content, kind = ""): Html {
  return html`<div class="card ${kind}"><h3>${title}</h3><p class="figure">${figure}</p><p class="below">${below}</p></div>`
}

function headline(metric: Metric): Html | undefined {
  const { label, unit, baseline, best } = metric
  if (!baseline) return undefined
  if (!best)
    return card(
      `Baseline ${label}`,
      say.amount(baseline.value, unit),
      "No direction was given, so there is no best.",
      "lead",
    )
  const gain = say.gain(metric)
  const by = best.experiment && html`, reached with <b>${say.brief(best.experiment.name, 120)}</b>`
  return card(
    `Best ${label}`,
    html`${say.amount(best.value, unit)} ${gain && html`<span class="gain">${minus(gain)}</span>`}`,
    gain ? html`From a baseline of ${say.amount(baseline.value, unit)}${by}` : "Nothing has beaten the baseline yet.",
    "lead",
  )
}

export function minus(change: string): string {
  return change.replace(/^-/, "−")
}

export function results(notebook: Notebook, numbers: Numbers): Html | false {
  const [main, ...others] = rankedMetrics(notebook)
  if (!main) return false
  const steps = largestSteps(main)
  const unshown = others.length - MOST_CHARTS
  return html`<div class="panel main-chart">${figure(
    main,
    numbers,
    steps.map(({ point }) => point),
  )}${stepList(main, steps)}</div>
    <div class="charts">${others.slice(0, MOST_CHARTS).map((metric) => html`<div class="panel">${figure(metric, numbers)}</div>`)}</div>
    ${unshown > 0 && html`<p class="quiet">${count(unshown, "more metric")}: chart one with <code>logbook report --metric KEY</code>.</p>`}`
}

function figure(metric: Metric, numbers: Numbers, flagged?: Point[]): Html {
  const { label, unit, better, baseline, best } = metric
  const gain = say.gain(metric)
  const reached =
    baseline && best && gain && `${say.figure(baseline.value)} → ${say.amount(best.value, unit)} (${minus(gain)})`
  const noise = say.spread(metric)
  return html`<figure><figcaption><h3>${label}</h3>
    <span class="quiet">${say.joined(" · ", !reached && unit, reached, better ? `${better} is better` : "no direction given")}</span></figcaption>
    ${chart(metric, numbers, flagged)}${noise && html`<p class="quiet noise">Noise: ${noise}.</p>`}</figure>`
}

interface Step {
  point: Point
  from: number
  size: number
}

/** The new bests that gained most, in the order in which they came. */
function largestSteps({ records }: Metric): Step[] {
  const steps = records.slice(1).map((point, index) => {
    const from = records[index]?.value ?? point.value
    return { point, from, size: Math.abs(point.value - from) }
  })
  const largest = new Set(steps.toSorted((a, b) => b.size - a.size).slice(0, MOST_STEPS))
  return steps.filter((step) => largest.has(step) && step.point.experiment)
}

function stepList(metric: Metric, steps: Step[]): Html | false {
  const { baseline, best } = metric
  if (!baseline || !best || steps.length === 0) return false
  const total = Math.abs(best.value - baseline.value)
  const items = steps.map(({ point, from, size }, index) => {
    const share = (size / total) * 100
    return html`<li><span class="letter">${letter(index)}</span>
      <span class="what">${say.brief(point.experiment?.name ?? "", 120)}${metric.withinNoise(point.value, from) && html` <em>within noise</em>`}</span>
      <span class="share">${share < 1 ? "<1" : Math.round(share)}%</span><i style="width:${percent(share)}"></i></li>`
  })
  return html`<aside><h3>Largest steps</h3><p class="quiet">Share of the total gain</p><ol class="steps">${items}</ol></aside>`
}
