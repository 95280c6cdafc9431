// What a metric's chart has to show: a mark for each run, or for each reading that was logged outside any run.
import type { Metric, Point } from "../../research/notebook/metric.ts"
import * as say from "../../research/present/phrases.ts"
import { minus, moment } from "../html.ts"
import { evenly, OUTCOME_WORDS, type Run, type Runs, runTitle } from "./runs.ts"

export type Shape = "record" | "dot" | "cross"

export interface Mark {
  /** Its place along the horizontal axis: the run's number, or the reading's. */
  place: number
  /** Absent for a run that failed without one. */
  value?: number
  shape: Shape
  run?: Run
  point?: Point
}

export interface Marks {
  /** From left to right. */
  marks: Mark[]
  /** How many there were before they were thinned out. */
  total: number
  first: number
  last: number
  placeOf(point: Point): number
}

/** At most about `most` marks: those of the records first, and an even sample of the others. */
export function marksOf(metric: Metric, runs: Runs, most: number): Marks {
  const { counted, baseline, best } = metric
  const ofRuns = baseline ? baseline.experiment !== undefined : metric.points.some(({ experiment }) => experiment)
  const records = new Set(metric.records)
  const readings = new Map(ofRuns ? [] : counted.map((point, index) => [point, index + 1]))
  const all = ofRuns
    ? runMarks(metric, runs, records)
    : [...readings].map(([point, place]) => pointMark(point, place, records))
  const recordMarks = all.filter(({ shape }) => shape === "record")
  const kept = new Set([...evenly(all, most), ...evenly(recordMarks, most)])
  return {
    marks: all.filter((mark) => kept.has(mark) || (mark.point && (mark.point === baseline || mark.point === best))),
    total: ofRuns ? Math.max(all.length, counted.length) : all.length,
    first: all[0]?.place ?? 1,
    last: all.at(-1)?.place ?? 1,
    placeOf: (point) => readings.get(point) ?? runs.of(point.experiment)?.number ?? 1,
  }
}

function pointMark(point: Point, place: number, records: Set<Point>): Mark {
  return { place, value: point.value, shape: records.has(point) ? "record" : "dot", point }
}

function runMarks(metric: Metric, runs: Runs, records: Set<Point>): Mark[] {
  const points = new Map(metric.points.map((point) => [point.experiment, point]))
  return runs.shown.flatMap((run): Mark[] => {
    const point = points.get(run.experiment)
    if (run.outcome === "success") return point ? [{ ...pointMark(point, run.number, records), run }] : []
    if (run.outcome === "running") return []
    // Logs commonly give a crash the value 0, which is no measurement.
    return [{ place: run.number, value: point?.value || undefined, shape: "cross", run }]
  })
}

/** The two lines of a mark's tooltip. */
export function describeMark({ unit, baseline }: Metric, { value, run, point }: Mark): [title: string, detail: string] {
  const versus = baseline && point && `${minus(say.change(baseline.value, point.value))} from the baseline`
  return [
    run ? runTitle(run) : moment(point?.ts ?? 0),
    say.joined(
      " · ",
      value !== undefined && say.amount(value, unit),
      run && run.outcome !== "success" && OUTCOME_WORDS[run.outcome],
      point && point === baseline ? "baseline" : versus,
    ),
  ]
}
