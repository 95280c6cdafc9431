// How findings are put into words, for the model, the terminal and the report alike.
import type { Fields } from "../../common/loose.ts"
import { clip, count, some } from "../../common/words.ts"
import type { Metric, Point } from "../notebook/metric.ts"
import type { Approach, Blocker, Decision, Direction, Experiment, Hypothesis, Insight } from "../notebook/notebook.ts"

/** One line of at most `bytes`. */
export function brief(text: string, bytes: number): string {
  return clip(text.slice(0, bytes * 4).replace(/\s+/g, " "), bytes)
}

/** At most six significant digits, but a whole part is never rounded. */
export function figure(value: number): string {
  return String(Math.abs(value) >= 1e6 && Math.abs(value) < 1e15 ? Math.round(value) : Number(value.toPrecision(6)))
}

export function amount(value: number, unit?: string): string {
  return unit ? `${figure(value)}${unit === "%" ? "" : " "}${brief(unit, 20)}` : figure(value)
}

/** In percent, or as a difference where percent would mislead: from zero, or across it. */
export function change(from: number, to: number): string {
  if (from === to) return "±0%"
  const sign = to > from ? "+" : "-"
  const percent = Math.abs((to - from) / from) * 100
  if (!Number.isFinite(percent) || from * to < 0) return sign + figure(Math.abs(to - from))
  if (percent >= 100) return `${sign}${figure(Math.round(percent))}%`
  return `${sign}${percent.toPrecision(percent < 1 ? 2 : 3)}%`
}

export function statusWords(status: string): string {
  return status.replace("_", " ")
}

export function valueText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value)
}

export function pairs(fields: Fields, most = 6): string {
  const text = (value: unknown) => (typeof value === "number" ? figure(value) : brief(valueText(value), 40))
  const all = Object.entries(fields).map(([key, value]) => `${brief(key, 40)}=${text(value)}`)
  return some(all, most, " ")
}

export function titled({ id, name }: Experiment): string {
  return name === id ? brief(id, 40) : `${brief(id, 40)} "${brief(name, 80)}"`
}

export function valueBy({ unit }: Metric, { value, experiment }: Point): string {
  return amount(value, unit) + (experiment ? ` by ${titled(experiment)}` : "")
}

/** The change from baseline to best, marked if it may be noise. */
export function gain(metric: Metric): string | undefined {
  const { baseline, best } = metric
  if (!baseline || !best || best === baseline) return undefined
  return change(baseline.value, best.value) + (metric.withinNoise(best.value, baseline.value) ? ", within noise" : "")
}

export function spread({ noise, unit }: Metric): string | undefined {
  if (!noise) return undefined
  return `${count(noise.runs, "run")} of "${brief(noise.name, 60)}" spread by ${amount(noise.high - noise.low, unit)}`
}

export function standing(metric: Metric): string {
  const { baseline, best, better, range, unit } = metric
  const name = `${brief(metric.label, 60)} (${better ? `${better} is better` : "no direction given"})`
  if (!baseline || !range) return `${name}: no successful result yet`
  const rest = best
    ? `best ${valueBy(metric, best)} (${gain(metric) ?? "the baseline"})`
    : `range ${figure(range[0])} to ${amount(range[1], unit)}`
  return joined("; ", `${name}: baseline ${amount(baseline.value, unit)}, ${rest}`, spread(metric))
}

export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator)
}

export function experimentText(experiment: Experiment): string {
  const { params, status, metrics, summary } = experiment
  const result = joined(", ", statusWords(status), pairs(metrics, 4), summary !== experiment.name && summary)
  return `${joined(" ", titled(experiment), pairs(params))}: ${result}`
}

export function approachText({ id, title, status, description, left }: Approach): string {
  const name = title === id ? id : `${id} "${brief(title, 80)}"`
  const state = left && status === "active" ? "left" : status
  return joined(": ", `${name} (${state})`, joined("; ", left?.reason, description !== left?.reason && description))
}

export function hypothesisText({ id, text, status }: Hypothesis): string {
  return `${id}${status ? ` (${status})` : ""}: ${text}`
}

export function decisionText({ question, choice, alternatives, reasoning }: Decision): string {
  const chosen = joined(" ", choice, alternatives && `(over ${alternatives.join(", ")})`)
  return joined(": ", joined(" → ", question, chosen), reasoning)
}

export function insightText({ text, evidence }: Insight): string {
  return joined(" ", text, evidence && `(${evidence})`)
}

export function directionText({ from, to, reason }: Direction): string {
  return joined(": ", joined(" → ", from, to), reason)
}

export function blockerText({ id, title, description, severity, status, fix, impact }: Blocker): string {
  const detail = status === "open" ? description !== title && description : joined("; ", fix, impact)
  const marks = joined(", ", severity, status === "resolved" && status)
  return joined(": ", joined(" ", id, title !== id && title, marks && `(${marks})`), detail)
}

/** At most `most` values, evenly spaced, the first and the last among them. */
export function sample(values: readonly number[], most: number): number[] {
  if (values.length <= most) return [...values]
  const step = (values.length - 1) / Math.max(1, most - 1)
  return Array.from({ length: most }, (_, index) => values[Math.round(index * step)] ?? 0)
}

export function sparkline(values: readonly number[], columns: number): string {
  const shown = sample(values, columns)
  const low = Math.min(...shown)
  const span = Math.max(...shown) - low
  return shown.map((value) => "▁▂▃▄▅▆▇█"[span ? Math.round(((value - low) / span) * 7) : 3] ?? "▄").join("")
}
