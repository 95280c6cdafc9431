// What a metric's chart has to show: a mark for each run, or for each reading that was logged outside any run.
import type { Metric, Point } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { minus, moment } from "../html.ts"
import { type ChartedRun, evenly, OUTCOME_WORDS, type RunRating, type Runs, runTitle } from "./runs.ts"

export type Shape = "record" | "dot" | "discarded" | "past-limit" | "cross"

const SHAPES: Partial<Record<RunRating, Shape>> = { success: "dot", discarded: "discarded", past_limit: "past-limit" }

export interface ChartMark {
  /** Its place along the horizontal axis: the run's number, or the reading's. */
  place: number
  /** Absent for a run that failed without one. */
  value?: number
  shape: Shape
  run?: ChartedRun
  point?: Point
}

export interface Marks {
  /** From left to right. */
  marks: ChartMark[]
  /** How many there were before they were thinned out. */
  total: number
  first: number
  last: number
  placeOf(point: Point): number
  /** What the run or the reading at a place is called, if there is one. */
  labelAt(place: number): string | undefined
}

/** At most about `most` marks: those of the records first, and an even sample of the others. */
export function marksOf(metric: Metric, runs: Runs, most: number): Marks {
  const { counted, baseline, best, points } = metric
  const ofRuns = (baseline ?? points.at(-1))?.experiment !== undefined
  const records = new Set(metric.records)
  const readings = new Map(ofRuns ? [] : counted.map((point, index) => [point, index + 1]))
  const all: ChartMark[] = ofRuns
    ? runMarks(metric, points, runs, records)
    : [...readings].map(([point, place]) => ({
        place,
        value: point.value,
        shape: records.has(point) ? "record" : "dot",
        point,
      }))
  const recordMarks = all.filter(({ shape }) => shape === "record")
  const kept = new Set([...evenly(all, most), ...evenly(recordMarks, most)])
  return {
    marks: all.filter((mark) => kept.has(mark) || (mark.point && (mark.point === baseline || mark.point === best))),
    total: ofRuns ? Math.max(all.length, counted.length) : all.length,
    first: all[0]?.place ?? 1,
    last: all.at(-1)?.place ?? 1,
    placeOf: (point) => readings.get(point) ?? runs.of(point.experiment)?.number ?? 1,
    labelAt: (place) => (ofRuns ? runs.all.find(({ number }) => number === place)?.label : String(place)),
  }
}

function runMarks(metric: Metric, points: Point[], runs: Runs, records: Set<Point>): ChartMark[] {
  const byExperiment = new Map(points.map((point) => [point.experiment, point]))
  const isMain = metric.label === runs.main?.label
  const [first = 0, last = 0] = [points.find(({ experiment }) => experiment), points.at(-1)].map(
    (point) => point?.experiment?.number,
  )
  return runs.shown.flatMap((run): ChartMark[] => {
    const { number: place, outcome } = run
    const point = byExperiment.get(run.experiment)
    const shape = point && records.has(point) ? "record" : SHAPES[outcome]
    if (shape) return point ? [{ place, value: point.value, shape, run, point }] : []
    const belongs = isMain ? run.series === metric : place >= first && place <= last
    // Logs commonly give a crash the value 0, which is no measurement.
    return belongs && outcome !== "running" ? [{ place, value: point?.value || undefined, shape: "cross", run }] : []
  })
}

/** The two lines of a mark's tooltip. */
export function describeMark(metric: Metric, { value, run, point }: ChartMark): [title: string, detail: string] {
  const { unit, baseline } = metric
  const versus = baseline && point && `${minus(say.change(baseline.value, point.value))} from the baseline`
  return [
    run ? runTitle(run) : moment(point?.ts ?? 0),
    say.joined(
      " · ",
      point ? say.valueWithRange(metric, point) : value !== undefined && say.amount(value, unit),
      run && run.outcome !== "success" && (say.breachesText(run.breaches) || OUTCOME_WORDS[run.outcome]),
      point && point === baseline ? "baseline" : versus,
      run && value !== undefined && say.origin(run.experiment),
      run?.branch,
    ),
  ]
}
