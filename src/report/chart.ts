// A metric's chart. Marks and labels are placed in percent, so it fills any width and its text keeps its size.
import { scaleLinear } from "d3-scale"
import { curveStepAfter, line } from "d3-shape"
import type { Metric, Point } from "../research/notebook/metric.ts"
import type { Experiment } from "../research/notebook/notebook.ts"
import * as say from "../research/present/phrases.ts"
import { type Html, html, moment, percent } from "./html.ts"

const MOST_DOTS = 2000
/** d3 finds no ticks on a narrower scale. */
const NARROWEST = 1e-300

/** Each experiment's place in the run, from 1. */
export type Numbers = ReadonlyMap<Experiment, number>

/** `flagged` are the points to number, as the list beside the chart does. */
export function chart(metric: Metric, numbers: Numbers, flagged: readonly Point[] = []): Html {
  const { baseline, best, counted, records } = metric
  if (!baseline) return html`<p class="quiet">No experiment has reported it with success yet.</p>`
  if (counted.length === 1 && !baseline.experiment)
    return html`<p class="figure">${say.amount(baseline.value, metric.unit)}</p><p class="below">One reading, on ${moment(baseline.ts)}</p>`
  const byExperiment = baseline.experiment !== undefined
  const readings = new Map(counted.map((point, index) => [point, index + 1]))
  const place = (point: Point) => (point.experiment ? numbers.get(point.experiment) : readings.get(point)) ?? 1
  const last = byExperiment ? numbers.size : counted.length
  const x = scaleLinear([1, last], [1.5, 98.5])
  const [low, high] = domainOf(metric)
  const y = scaleLinear([low, high], [100, 0]).nice(5).clamp(true)
  const [bottom = low, top = high] = y.domain()
  const inView = (value: number) => value >= bottom && value <= top
  const at = (point: Point) => html`cx="${percent(x(place(point)))}" cy="${percent(y(point.value))}"`

  // Experiments that run side by side may end in another order than they began in.
  const steps: [number, number][] = []
  for (const point of records) steps.push([Math.max(x(place(point)), steps.at(-1)?.[0] ?? 0), y(point.value)])
  const path = best && line().curve(curveStepAfter).digits(2)([...steps, [100, y(best.value)]])

  const isRecord = new Set(records)
  const stride = Math.ceil(counted.length / MOST_DOTS)
  const dots = counted
    .filter((point, index) => !isRecord.has(point) && index % stride === 0)
    .map(
      (point) =>
        html`<circle class="${inView(point.value) ? "dot" : "dot far"}" ${at(point)} r="3.2" ${tip(metric, point)}/>`,
    )
  const failures = [...numbers].filter(([{ status }]) => byExperiment && status !== "success" && status !== "running")
  const crosses = failures.slice(-MOST_DOTS).map(([experiment, number]) => {
    const value = experiment.metrics[metric.label]
    const height = typeof value === "number" && value !== 0 && inView(value) ? y(value) : 100
    return html`<text class="cross" x="${percent(x(number))}" y="${percent(height)}" dy="0.33em"
      data-name="${experiment.name}" data-tip="${say.joined(" · ", experiment.id, say.statusWords(experiment.status))}">×</text>`
  })

  const ticks = y.ticks(5)
  const tickText = tickFormat(y.tickFormat(5), ticks)
  const gutter = Math.max(...ticks.map((tick) => tickText(tick).length)) + 1
  return html`<div class="plot" style="padding-left:${gutter}ch">
    <svg role="img" aria-label="${say.standing(metric)}">
      ${ticks.map(
        (tick) => html`<line class="grid" x2="100%" y1="${percent(y(tick))}" y2="${percent(y(tick))}"/>
          <text class="tick" x="-8" y="${percent(y(tick))}" dy="0.33em" text-anchor="end">${tickText(tick)}</text>`,
      )}
      ${x
        .ticks(6)
        .filter(Number.isInteger)
        .map(
          (tick) =>
            html`<text class="tick" x="${percent(x(tick))}" y="100%" dy="20" text-anchor="middle">${tick}</text>`,
        )}
      <line class="baseline" x2="100%" y1="${percent(y(baseline.value))}" y2="${percent(y(baseline.value))}"/>
      ${
        path
          ? html`<svg viewBox="0 0 100 100" preserveAspectRatio="none">
            <path class="gained" d="${path}V${y(baseline.value).toFixed(2)}Z"/><path class="best-so-far" d="${path}"/></svg>`
          : undefined
      }
      ${dots}${crosses}
      ${records.slice(-MOST_DOTS).map((point) => html`<circle class="record" ${at(point)} r="${point === best ? 6 : 4}" ${tip(metric, point)}/>`)}
      ${flagged.map((point, index) => html`<text class="flag" x="${percent(x(place(point)))}" y="${percent(y(point.value))}" dx="-9" dy="${metric.better === "lower" ? 15 : -8}">${letter(index)}</text>`)}
    </svg></div>
    <p class="legend">
      ${best && html`<span class="key-best">best so far</span>`}
      <span class="key-dot">${byExperiment ? "experiment" : "reading"}${stride > 1 && ` (one in ${stride})`}</span>
      <span class="key-baseline">baseline</span>
      ${crosses.length > 0 && html`<span class="key-cross">no valid result</span>`}
      ${counted.some(({ value }) => !inView(value)) && html`<span class="key-far">off the scale</span>`}
    </p>`
}

export function letter(index: number): string {
  return String.fromCharCode(65 + index)
}

/** A few diverged runs would flatten all the others, so the scale stops short of the worst outliers. */
function domainOf({ counted, better, baseline }: Metric): [number, number] {
  const values = counted.map(({ value }) => value).sort((a, b) => a - b)
  const quantile = (share: number) => values[Math.round((values.length - 1) * share)] ?? 0
  const start = baseline?.value ?? 0
  let [low, high] = [quantile(0), quantile(1)]
  const [usualLow, usualHigh] = [Math.min(start, quantile(0.15)), Math.max(start, quantile(0.85))]
  const reach = (usualHigh - usualLow) / 2
  if (reach > 0 && better === "lower") high = values.findLast((value) => value <= usualHigh + reach) ?? high
  if (reach > 0 && better === "higher") low = values.find((value) => value >= usualLow - reach) ?? low
  const margin = Math.max((high - low) * 0.03 || Math.abs(high) * 0.05 || 1, NARROWEST)
  return [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin]
}

function tickFormat(usual: (tick: number) => string, ticks: number[]): (tick: number) => string {
  return ticks.some((tick) => usual(tick).length > 9) ? (tick) => Number(tick.toPrecision(6)).toExponential() : usual
}

function tip({ unit, baseline }: Metric, point: Point): Html {
  const { value, experiment, ts } = point
  const versus = baseline && point !== baseline ? `${say.change(baseline.value, value)} from baseline` : "baseline"
  const detail = say.joined(" · ", experiment?.id, say.amount(value, unit), versus)
  return html`data-name="${say.brief(experiment?.name ?? moment(ts), 160)}" data-tip="${detail}"`
}
