// The table's columns of numbers.
import { groupBy } from "../../common/group-by.ts"
import { own } from "../../research/journal/values.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { noiseMark } from "../../research/present/standing.ts"
import { type Content, html, minus } from "../html.ts"
import type { ChartedRun } from "./runs.ts"

const MOST_DECIMALS = 6
const MOST_PERCENT_DECIMALS = 3

export interface Column {
  heading: string
  /** Its CSS classes. On a phone and on paper, a `wide` column's content moves into the row's description. */
  classes: string
  /** The first click sorts from the highest down. */
  descending?: boolean
  cell(run: ChartedRun): [content: Content, sortKey?: string | number]
}

/** Only a valid result has a sort key, so that a crash's 0 never sorts to the top. */
export function valueColumn({ label, unit, better, series }: Metric, classes: string): Column {
  const counted = series.flatMap((each) => each.counted)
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
      const isValid = experiment.status === "success" || outcome === "discarded"
      const range = experiment.ranges?.get(label)
      return [
        html`<span class="${say.origin(experiment)}${!isValid && " quiet"}">${isValid ? aligned(value) : say.figure(value)}</span>${range && range[0] < range[1] && html` <small>${say.rangeText(range)}</small>`}`,
        isValid ? value : undefined,
      ]
    },
  }
}

/** How far each valid result is from the baseline, or from the best, of its own series. */
export function changeColumn(main: Metric, name: "baseline" | "best", runs: readonly ChartedRun[]): Column {
  const resultOf = ({ experiment }: ChartedRun) => {
    const value = own(experiment.metrics, main.label)
    return typeof value === "number" && (experiment.status === "success" || experiment.discarded) ? [value] : []
  }
  const formats = new Map(
    [...groupBy(runs, ({ series }) => series)].map(([series, its]) => [
      series,
      changeFormat(series?.[name]?.value ?? 0, its.flatMap(resultOf)),
    ]),
  )
  return {
    heading: `vs ${name}`,
    classes: "number wide",
    descending: main.better === "higher",
    cell(run) {
      const { series } = run
      const [value] = resultOf(run)
      const reference = series?.[name]
      if (value === undefined || !series || !reference) return [""]
      if (run.experiment === reference.experiment) return [html`<span class="quiet">${name}</span>`, 0]
      const noise = noiseMark(series, { value, experiment: run.experiment }, reference)
      const worse = name === "baseline" && series.beats(reference.value, value)
      const tone = noise || !series.better || run.outcome !== "success" ? "quiet" : worse ? "worse" : ""
      return [
        html`<span class="${tone}">${minus(formats.get(series)?.(value) ?? "")}${noise && html` <small>${noise}</small>`}</span>`,
        // It keeps the order, and is finite even against a reference next to 0.
        Math.atan((value - reference.value) / (Math.abs(reference.value) || 1)),
      ]
    },
  }
}

/** With as many decimals as it takes for different results to read differently. */
function changeFormat(from: number, values: number[]): (value: number) => string {
  const percentOf = (value: number) => Math.abs((value - from) / from) * 100
  const distinct = [...new Set(values)]
  const text = (value: number, decimals: number) =>
    `${value > from ? "+" : "-"}${Math.min(percentOf(value), 100 - 10 ** -decimals).toFixed(decimals)}%`
  let decimals = 1
  const tellsApart = () => new Set(distinct.map((value) => text(value, decimals))).size === distinct.length
  while (decimals < MOST_PERCENT_DECIMALS && !tellsApart()) decimals++
  return (value) => (value === from || !(percentOf(value) < 100) ? say.change(from, value) : text(value, decimals))
}
