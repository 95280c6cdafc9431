// How a series stands, in words: its gain, the runs that tie with its best, and the noise behind a verdict.
import { count, some } from "../../common/words.ts"
import type { Metric } from "../notebook/metric.ts"
import { type Comparison, type Repeats, type Result, spreadOf } from "../notebook/noise.ts"
import type { Experiment, Notebook } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"

export const MOST_TIES = 3

/** For two results that cannot be told apart. */
export function noiseMark({ noise }: Metric, one: Result, other: Result): string | undefined {
  const comparison = noise.compare(one, other)
  if (!comparison?.withinNoise) return undefined
  return comparison.by === "typical" ? "within noise (typical)" : "within noise"
}

/** What a verdict says of noise. A clear difference needs no words, unless it rests on other experiments' runs. */
export function noiseClause(metric: Metric, comparison: Comparison | undefined): string | undefined {
  if (comparison?.withinNoise) return `within noise: ${evidence(metric, comparison)}`
  const [typical] = comparison?.by === "typical" ? comparison.repeats : []
  if (!typical || spreadOf(typical) === 0) return undefined
  return `beyond the typical spread of ${say.amount(spreadOf(typical), metric.unit)}`
}

/** The change from baseline to best, marked if it may be noise. */
export function gainText(metric: Metric): string | undefined {
  const { baseline, best } = metric
  if (!baseline || !best || best === baseline) return undefined
  return say.joined(", ", say.change(baseline.value, best.value), noiseMark(metric, best, baseline))
}

/** The noise that the gain is judged by, or the baseline's while there is no gain. */
export function noiseText(metric: Metric): string | undefined {
  const { baseline, best, noise } = metric
  const comparison = baseline && best && noise.compare(best, baseline)
  const repeats = comparison?.repeats ?? [noise.of(baseline?.experiment) ?? []].flat()
  if (repeats.every((each) => spreadOf(each) === 0)) return undefined
  return comparison?.by === "typical" ? evidence(metric, comparison) : spreads(metric, repeats)
}

export function tiesText({ ties }: Metric, name: (experiment: Experiment) => string = say.titled): string | undefined {
  const names = ties.flatMap(({ experiment }, index) => (experiment && index < MOST_TIES ? name(experiment) : ""))
  return ties.length > 0 ? `ties with ${some(names, MOST_TIES)}` : undefined
}

/** A series in one line: its baseline, its best and its noise. */
export function metricStanding(metric: Metric, notebook?: Notebook): string {
  const { baseline, best, better, range, unit } = metric
  const name = `${say.oneLine(metric.label, 60)} (${better ? `${better} is better` : "no direction given"})`
  if (!baseline || !range) return `${name}: no successful result yet`
  const remarks = [gainText(metric) ?? "the baseline", best?.experiment && say.origin(best.experiment)]
  const rest = best
    ? `best ${say.valueBy(metric, best, notebook)} (${say.joined(", ", ...remarks)})`
    : say.joined(
        ", ",
        `range ${say.figure(range[0])} to ${say.amount(range[1], unit)}`,
        better && "none within the limits",
      )
  const ties = tiesText(metric, ({ id }) => say.oneLine(id, 40))
  return say.joined("; ", `${name}: baseline ${say.amount(baseline.value, unit)}, ${rest}`, ties, noiseText(metric))
}

function evidence(metric: Metric, { by, repeats }: Comparison): string {
  if (by === "ranks")
    return `a rank test cannot tell their ${repeats.map(({ samples }) => samples.length).join(" and ")} runs apart`
  return say.joined(" ", by === "typical" && "neither was repeated, but as a typical case", spreads(metric, repeats))
}

function spreads({ unit }: Metric, repeats: readonly Repeats[]): string {
  const text = (each: Repeats) =>
    `${count(each.runs, "run")} of "${say.oneLine(each.name, 60)}" spread by ${say.amount(spreadOf(each), unit)}`
  return repeats.map(text).join(", and ")
}
