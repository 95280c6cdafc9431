// A metric's chart. Everything is placed in percent, so it fills any width and its text keeps its size.
import { type ScaleLinear, scaleLinear } from "d3-scale"
import { curveStepAfter, line } from "d3-shape"
import { some } from "../../common/words.ts"
import { boundIn } from "../../research/notebook/limits.ts"
import type { Metric, Point } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { metricStanding } from "../../research/present/standing.ts"
import { type Html, html, legend, moment, percent } from "../html.ts"
import { type ChartMark, describeMark, type Marks, marksOf, type Shape } from "./marks.ts"
import { evenly, type Runs, rowID } from "./runs.ts"
import { type Scale, verticalScale } from "./scale.ts"

const MOST_MARKS = { large: 3000, small: 300 }
const MOST_OFF_SCALE = 6
const MOST_DIVIDERS = 12
const SHAPE_WORDS: [Shape, string][] = [
  ["discarded", "discarded"],
  ["past-limit", "past a limit"],
  ["cross", "no valid result"],
]

export interface ChartOptions {
  size: "large" | "small"
  /** Points to label with their run's label. */
  flagged?: readonly Point[]
}

interface Plot extends Marks {
  metric: Metric
  scale: Scale
  /** The goal's limits on this metric. */
  limits: { value: number; text: string }[]
  x: ScaleLinear<number, number>
}

export function chart(metric: Metric, runs: Runs, { size, flagged = [] }: ChartOptions): Html {
  const { baseline, best, better, counted, unit } = metric
  if (baseline && counted.length === 1 && !baseline.experiment)
    return html`<p class="figure">${say.amount(baseline.value, unit)}</p><p class="below">One reading, on ${moment(baseline.ts)}</p>`
  const found = marksOf(metric, runs, MOST_MARKS[size])
  const { marks, first, last } = found
  if (!marks.some(({ value }) => value !== undefined)) return html`<p class="quiet">No run has given a value yet.</p>`

  const limits = (runs.main?.goal?.limits ?? []).flatMap((limit) => {
    const value = limit.metric === metric.key ? boundIn(limit, unit) : undefined
    return value === undefined ? [] : [{ value, text: say.limitText(limit) }]
  })
  const valuesOf = (wanted: Shape) => marks.flatMap(({ shape, value }) => (shape === wanted ? (value ?? []) : []))
  const valid = [...counted.map(({ value }) => value), ...valuesOf("discarded")]
  // A value that beats the best did not count. It may have cheated, and lie anywhere.
  const isTooGood = (value: number) => best !== undefined && metric.beats(value, best.value)
  const results = valid.filter((value) => !isTooGood(value))
  const others = [...valid.filter(isTooGood), ...valuesOf("cross"), ...limits.map(({ value }) => value)]
  const drawn = [...results, ...others, ...marks.map(({ value }) => value)]
  const scale = verticalScale({ results, others, baseline: baseline?.value, best: best?.value, better }, drawn)
  const x = scaleLinear([first, last], [2, 98])
  const plot = { ...found, metric, scale, limits, x }
  const gutter = Math.max(...[...scale.ticks, ...scale.lanes].map(({ label }) => label.length)) + 1.5
  const baselineInView = baseline && !scale.laneOf(baseline.value)

  return html`<div class="plot ${size}" style="margin-left:${gutter}ch" role="group" aria-label="${metricStanding(metric)}">
      ${axes(plot)}${seriesDividers(plot)}
      ${baselineInView && html`<div class="baseline" style="top:${percent(scale.y(baseline.value))}"></div>`}
      ${limits.map(({ value }) => !scale.laneOf(value) && html`<div class="limit" style="top:${percent(scale.y(value))}"></div>`)}
      ${bestSoFar(plot)}${flags(plot, flagged)}${marks.map((each) => mark(plot, each))}
    </div>${key(plot)}${offScale(plot)}`
}

function axes({ scale, x, labelAt }: Plot): Html {
  const places = x.ticks(6).filter(Number.isInteger)
  return html`${scale.lanes.map(({ top, height, label }) => html`<div class="lane" style="top:${top}%;height:${height}%"><span>${label}</span></div>`)}
    ${scale.ticks.map(({ y, label }) => html`<div class="grid" style="top:${percent(y)}"><span>${label}</span></div>`)}
    ${places.map((place) => html`<span class="tick" style="left:${percent(x(place))}">${labelAt(place)}</span>`)}`
}

/** Each series of the main metric has a chart of its own. On the other metrics' charts, a line shows where one began. */
function seriesDividers({ marks, x }: Plot): Html[] {
  const starts = marks.filter(({ run }, index) => index > 0 && run?.series !== marks[index - 1]?.run?.series)
  return starts
    .slice(-MOST_DIVIDERS)
    .map(
      ({ place, run }) =>
        html`<div class="divider" style="left:${percent(x(place - 0.5))}"><span>series ${run?.series?.series.length}</span></div>`,
    )
}

function key({ metric, marks, total, scale, limits }: Plot): Html {
  const sample = (kind: string) => html`<i data-key="${kind}"></i>`
  const valid = marks.filter(({ shape }) => shape !== "cross")
  return legend([
    metric.best && [sample("best"), "best so far"],
    valid.some(isMeasured) && [sample("mark measured"), "measured"],
    !valid.every(isMeasured) && [sample("mark reported"), "reported"],
    ...SHAPE_WORDS.map(
      ([shape, words]) =>
        marks.some((each) => each.shape === shape) &&
        ([sample(`mark ${shape} ${valid.some(isMeasured) ? "measured" : "reported"}`), words] as const),
    ),
    metric.baseline && !scale.laneOf(metric.baseline.value) && [sample("baseline"), "baseline"],
    ...limits.map(({ value, text }) => !scale.laneOf(value) && ([sample("limit"), `limit: ${text}`] as const)),
    marks.length < total && ["", `${marks.length} of ${total} are drawn`],
  ])
}

function isMeasured({ run }: ChartMark): boolean {
  return run?.experiment.measured === true
}

function mark({ metric, scale, x }: Plot, each: ChartMark): Html {
  const [title, detail] = describeMark(metric, each)
  const best = each.point && each.point === metric.best && " top"
  return html`<a class="mark ${each.shape} ${isMeasured(each) ? "measured" : "reported"}${best}"
    ${each.run ? html`href="#${rowID(each.run)}"` : html`role="img"`}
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
    steps.push([x(placeOf(point)), scale.y(point.value)])
  }
  const path = line().curve(curveStepAfter).digits(2)([...steps, [100, scale.y(best.value)]]) ?? ""
  const gained =
    records[0] === baseline && !scale.laneOf(baseline.value) && `${path}V${scale.y(baseline.value).toFixed(2)}Z`
  return html`<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
    ${gained && html`<path class="gained" d="${gained}"/>`}<path class="best-so-far" d="${path}"/></svg>`
}

/** A lane has no scale, so the values in it are written out. */
function offScale({ metric, marks, scale, limits }: Plot): Html | false {
  const values = marks.flatMap(({ run, place, value, point }) => {
    if (value === undefined || !scale.laneOf(value)) return []
    const role = point && point === metric.baseline ? ", the baseline" : ""
    return `${say.amount(value, metric.unit)} (${run?.label ?? `reading ${place}`}${role})`
  })
  const listed = [...limits.flatMap(({ value, text }) => (scale.laneOf(value) ? `the limit ${text}` : [])), ...values]
  return listed.length > 0 && html`<p class="quiet note off-scale">Off the scale: ${some(listed, MOST_OFF_SCALE)}.</p>`
}

/** Of labels that would overlap, the first stays. */
function flags({ metric, scale, x, placeOf, labelAt }: Plot, points: readonly Point[]): Html[] {
  const placed: [number, number][] = []
  return points.flatMap((point) => {
    const [left, top] = [x(placeOf(point)), scale.y(point.value)]
    if (scale.laneOf(point.value) || placed.some(([a, b]) => Math.abs(a - left) < 9 && Math.abs(b - top) < 5)) return []
    placed.push([left, top])
    return html`<span class="flag ${metric.better}" style="left:${percent(left)};top:${percent(top)}">${labelAt(placeOf(point))}</span>`
  })
}
