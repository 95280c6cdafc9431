// The table's columns of numbers.
import { own } from "../../research/journal/values.ts"
import type { Metric, Point } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { type Content, html, minus } from "../html.ts"
import type { Run } from "./runs.ts"

const MOST_DECIMALS = 6
const MOST_PERCENT_DECIMALS = 3

export interface Column {
  heading: string
  /** Its CSS classes. On a phone and on paper, a `wide` column's content moves into the row's description. */
  classes: string
  /** The first click sorts from the highest down. */
  descending?: boolean
  cell(run: Run): [content: Content, sortKey?: string | number]
}

/** Only a success has a sort key, so that a crash's 0 never sorts to the top. */
export function valueColumn({ label, unit, better, counted }: Metric, classes: string): Column {
  // One number of decimals for the whole column, so that its digits line up.
  const decimals = counted.reduce((most, { value }) => Math.max(most, say.figure(value).split(".")[1]?.length ?? 0), 0)
  const aligned = (value: number) =>
    decimals > MOST_DECIMALS || /e/.test(say.figure(value)) ? say.figure(value) : value.toFixed(decimals)
  return {
    heading: unit && !label.endsWith(`(${unit})`) ? `${label} (${unit})` : label,
    classes: `number ${classes}`,
    descending: better === "higher",
    cell({ experiment, outcome }) {
      const value = own(experiment.metrics, label)
      if (typeof value !== "number") return [""]
      return outcome === "success" ? [aligned(value), value] : [html`<span class="quiet">${say.figure(value)}</span>`]
    },
  }
}

/** How far each result is from the baseline, or from the best. */
export function changeColumn(metric: Metric, name: "baseline" | "best", reference: Point): Column {
  const values = new Map(metric.counted.map(({ experiment, value }) => [experiment, value]))
  const change = changeFormat(reference.value, [...values.values()])
  return {
    heading: `vs ${name}`,
    classes: "number wide",
    descending: metric.better === "higher",
    cell({ experiment }) {
      const value = values.get(experiment)
      if (value === undefined) return [""]
      if (experiment === reference.experiment) return [html`<span class="quiet">${name}</span>`, value]
      const noise = metric.withinNoise(value, reference.value)
      const worse = name === "baseline" && metric.beats(reference.value, value)
      const tone = noise || !metric.better ? "quiet" : worse ? "worse" : ""
      return [
        html`<span class="${tone}">${minus(change(value))}${noise && html` <small>within noise</small>`}</span>`,
        value,
      ]
    },
  }
}

/** With as many decimals as it takes for different results to read differently. */
function changeFormat(from: number, values: number[]): (value: number) => string {
  const percentOf = (value: number) => Math.abs((value - from) / from) * 100
  const distinct = [...new Set(values)]
  const text = (value: number, decimals: number) => `${value > from ? "+" : "-"}${percentOf(value).toFixed(decimals)}%`
  let decimals = 1
  const tellsApart = () => new Set(distinct.map((value) => text(value, decimals))).size === distinct.length
  while (decimals < MOST_PERCENT_DECIMALS && !tellsApart()) decimals++
  return (value) => (value === from || !(percentOf(value) < 100) ? say.change(from, value) : text(value, decimals))
}
