// The Results section: each metric with its chart, and beside the main one the steps that gained most.
import { count, some } from "../../common/words.ts"
import { WALL_TIME } from "../../research/journal/event.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import { keysOf, type Notebook } from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { gainText, noiseMark, noiseText } from "../../research/present/standing.ts"
import { type Html, html, minus, percent } from "../html.ts"
import { type ChartOptions, chart } from "./chart.ts"
import { type Gain, largestSteps, shareText } from "./gains.ts"
import { type Runs, rowID } from "./runs.ts"

const MOST_CHARTS = 60
const MOST_STEPS = 7

export function results(notebook: Notebook, runs: Runs): Html | false {
  const [main, ...rest] = runs.metrics
  if (!main) return false
  // Logbook times every run. That is worth a chart only once a goal is about it.
  const isWanted = ({ key, better }: Metric) =>
    key !== WALL_TIME || better || (main.goal && keysOf(main.goal).includes(key))
  const others = rest.filter(isWanted)
  const steps = largestSteps(main, MOST_STEPS)
  const flagged = steps.map(({ point }) => point)
  // A series has its own chart, since it has its own baseline and often quite another scale.
  const small = [
    ...main.series.slice(0, -1).reverse(),
    ...others,
    ...others.flatMap(({ series }) => series.slice(0, -1)),
  ]
  const unshown = small.length - MOST_CHARTS
  const constants = runs.constants.map(
    ({ label, points, unit }) => `${label} ${say.amount(points[0]?.value ?? 0, unit)}`,
  )
  const draw = (series: Metric, options: ChartOptions) => {
    const total = notebook.metrics.get(series.label)?.series.length ?? 1
    return figure(series, total > 1 && `series ${series.series.length} of ${total}`, runs, options)
  }
  return html`<div class="panel main-chart">${draw(main, { size: "large", flagged })}${stepList(main, runs, steps)}</div>
    <div class="charts">${small.slice(0, MOST_CHARTS).map((series) => html`<div class="panel">${draw(series, { size: "small" })}</div>`)}</div>
    ${constants.length > 0 && html`<p class="quiet constants">The same in every run that gave them: ${some(constants, MOST_CHARTS)}.</p>`}
    ${unshown > 0 && html`<p class="quiet">Left out: ${count(unshown, "more chart")}. See one metric with <code>logbook report --metric KEY</code>.</p>`}`
}

function figure(metric: Metric, series: string | false, runs: Runs, options: ChartOptions): Html {
  const { label, unit, better, baseline, best } = metric
  const gain = gainText(metric)
  const reached =
    baseline && best && gain && `${say.figure(baseline.value)} → ${say.amount(best.value, unit)} (${minus(gain)})`
  const noise = noiseText(metric)
  return html`<figure><figcaption><h3>${label}</h3>
    <span class="quiet">${say.joined(" · ", series, !reached && unit, reached, better ? `${better} is better` : "no direction given")}</span></figcaption>
    ${chart(metric, runs, options)}${noise && html`<p class="quiet note">Noise: ${noise}.</p>`}</figure>`
}

function stepList(metric: Metric, runs: Runs, steps: Gain[]): Html | false {
  const items = steps.map((step) => {
    const run = runs.of(step.point.experiment)
    const noise = noiseMark(metric, step.point, step.from)
    return (
      run &&
      html`<li><span class="step-number">${run.label}</span>
        <span><a href="#${rowID(run)}">${say.oneLine(run.experiment.name, 120)}</a>${noise && html` <em>${noise}</em>`}</span>
        <span class="share">${shareText(step)}</span><i style="width:${percent(step.share * 100)}"></i></li>`
    )
  })
  return (
    steps.length > 0 &&
    html`<aside><h3>Largest steps</h3><p class="quiet">Share of the total gain</p><ol class="steps">${items}</ol></aside>`
  )
}
