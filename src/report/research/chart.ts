// A metric's chart. Everything is placed in percent, so it fills any width and its text keeps its size.
import { scaleLinear } from "d3-scale"
import { curveStepAfter, line } from "d3-shape"
import { some } from "../../common/words.ts"
import type { Metric, Point } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { type Html, html, legend, moment, percent } from "../html.ts"
import { describeMark, type Mark, type Marks, marksOf } from "./marks.ts"
import { evenly, type Runs, rowID } from "./runs.ts"
import { type Scale, verticalScale } from "./scale.ts"

const MOST_MARKS = { large: 3000, small: 300 }
const MOST_OFF_SCALE = 6

export interface ChartOptions {
  size: "large" | "small"
  /** Points to label with their run's number. */
  flagged?: readonly Point[]
}

interface Plot extends Marks {
  metric: Metric
  scale: Scale
  x(place: number): number
}

export function chart(metric: Metric, runs: Runs, { size, flagged = [] }: ChartOptions): Html {
  const { baseline, best, better, counted, unit } = metric
  if (baseline && counted.length === 1 && !baseline.experiment)
    return html`<p class="figure">${say.amount(baseline.value, unit)}</p><p class="below">One reading, on ${moment(baseline.ts)}</p>`
  const found = marksOf(metric, runs, MOST_MARKS[size])
  const { marks, first, last, total } = found
  if (!marks.some(({ value }) => value !== undefined)) return html`<p class="quiet">No run has given a value yet.</p>`

  const others = marks.flatMap(({ shape, value }) => (shape === "cross" && value !== undefined ? [value] : []))
  const values = { results: counted.map(({ value }) => value), others, baseline: baseline?.value, better }
  const scale = verticalScale(values, [...values.results, ...marks.map(({ value }) => value)])
  const x = scaleLinear([first, last], [2, 98])
  const plot = { ...found, metric, scale, x }
  const gutter = Math.max(...[...scale.ticks, ...scale.lanes].map(({ label }) => label.length)) + 1.5
  const baselineInView = baseline && !scale.laneOf(baseline.value)
  const noun = marks[0]?.run ? "run" : "reading"

  return html`<div class="plot ${size}" style="margin-left:${gutter}ch" role="group" aria-label="${say.standing(metric)}">
      ${scale.lanes.map(({ lane, top, height, label }) => html`<div class="lane" data-lane="${lane}" style="top:${top}%;height:${height}%"><span>${label}</span></div>`)}
      ${scale.ticks.map(({ y, label }) => html`<div class="grid" style="top:${percent(y)}"><span>${label}</span></div>`)}
      ${x
        .ticks(6)
        .filter(Number.isInteger)
        .map(
          (tick) => html`<span class="tick" style="left:${percent(x(tick))}">${noun === "run" && "#"}${tick}</span>`,
        )}
      ${baselineInView && html`<div class="baseline" style="top:${percent(scale.y(baseline.value))}"></div>`}
      ${bestSoFar(plot)}${flags(plot, flagged)}${marks.map((each) => mark(plot, each))}
    </div>
    ${legend([
      best && ["best", "best so far"],
      marks.some(({ shape }) => shape === "dot") && ["mark dot", noun],
      baselineInView && ["baseline", "baseline"],
      marks.some(({ shape }) => shape === "cross") && ["mark cross", "no valid result"],
      marks.length < total && ["", `${marks.length} of ${total} are drawn`],
    ])}${offScale(plot)}`
}

function mark({ metric, scale, x }: Plot, each: Mark): Html {
  const [title, detail] = describeMark(metric, each)
  const best = each.point && each.point === metric.best && " top"
  return html`<a class="mark ${each.shape}${best}" ${each.run ? html`href="#${rowID(each.run)}"` : html`role="img"`}
    style="left:${percent(x(each.place))};top:${percent(scale.y(each.value))}" aria-label="${title}&#10;${detail}"></a>`
}

function bestSoFar({ metric, scale, x, placeOf }: Plot): Html | undefined {
  const { baseline, best, records } = metric
  if (!baseline || !best) return undefined
  const steps: [number, number][] = []
  // The line would be flat within a lane, as if nothing had been gained there. So it starts where it leaves the lane.
  const onScale = records.findIndex(({ value }) => !scale.laneOf(value))
  const [before, entry] = [records[onScale - 1], records[onScale]]
  if (before && entry) steps.push([x(placeOf(entry)), scale.y(before.value)])
  for (const point of [...evenly(records.slice(onScale), MOST_MARKS.large), best]) {
    // Runs that go on side by side may end in another order than they began in.
    steps.push([Math.max(x(placeOf(point)), steps.at(-1)?.[0] ?? 0), scale.y(point.value)])
  }
  const path = line().curve(curveStepAfter).digits(2)([...steps, [100, scale.y(best.value)]]) ?? ""
  const gained = !scale.laneOf(baseline.value) && `${path}V${scale.y(baseline.value).toFixed(2)}Z`
  return html`<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
    ${gained && html`<path class="gained" d="${gained}"/>`}<path class="best-so-far" d="${path}"/></svg>`
}

/** A lane has no scale, so the values in it are written out. */
function offScale({ metric, marks, scale }: Plot): Html | false {
  const values = marks.flatMap(({ run, place, value, point }) => {
    if (value === undefined || !scale.laneOf(value)) return []
    const role = point && point === metric.baseline ? ", the baseline" : ""
    return `${say.amount(value, metric.unit)} (${run ? "#" : "reading "}${place}${role})`
  })
  return values.length > 0 && html`<p class="quiet note off-scale">Off the scale: ${some(values, MOST_OFF_SCALE)}.</p>`
}

/** Of labels that would overlap, the first stays. */
function flags({ metric, scale, x, placeOf }: Plot, points: readonly Point[]): Html[] {
  const placed: [number, number][] = []
  return points.flatMap((point) => {
    const [left, top] = [x(placeOf(point)), scale.y(point.value)]
    if (scale.laneOf(point.value) || placed.some(([a, b]) => Math.abs(a - left) < 9 && Math.abs(b - top) < 5)) return []
    placed.push([left, top])
    return html`<span class="flag ${metric.better}" style="left:${percent(left)};top:${percent(top)}">#${placeOf(point)}</span>`
  })
}
