// How findings are put into words, for the model, the terminal and the report alike.
import type { Fields } from "../../common/loose.ts"
import { clip, some } from "../../common/words.ts"
import type { Goal, Limit, Range } from "../journal/event.ts"
import type { Breach } from "../notebook/limits.ts"
import type { Metric, Point } from "../notebook/metric.ts"
import type { Result } from "../notebook/noise.ts"
import {
  type Approach,
  approachState,
  type Blocker,
  branchToName,
  type Decision,
  type Direction,
  type Experiment,
  goalOf,
  type Hypothesis,
  type Insight,
  isOfEarlierSeries,
  keysOf,
  type Notebook,
} from "../notebook/notebook.ts"

/** One line of at most `bytes`. */
export function oneLine(text: string, bytes: number): string {
  return clip(text.slice(0, bytes * 4).replace(/\s+/g, " "), bytes)
}

/** At most six significant digits, but a whole part is never rounded. */
export function figure(value: number): string {
  return String(Math.abs(value) >= 1e6 && Math.abs(value) < 1e15 ? Math.round(value) : Number(value.toPrecision(6)))
}

export function amount(value: number, unit?: string): string {
  return unit ? `${figure(value)}${unit === "%" ? "" : " "}${oneLine(unit, 20)}` : figure(value)
}

/** In percent, or as a difference where percent would mislead: from zero, or across it. */
export function change(from: number, to: number): string {
  if (from === to) return "±0%"
  const sign = to > from ? "+" : "-"
  const percent = Math.abs((to - from) / from) * 100
  if (!Number.isFinite(percent) || from * to < 0) return sign + figure(Math.abs(to - from))
  if (percent >= 100) return `${sign}${figure(Math.round(percent))}%`
  // Only 0 itself is -100%.
  return `${sign}${Math.min(percent, 99.9).toPrecision(percent < 1 ? 2 : 3)}%`
}

/** An experiment's status, with a discarded run told from a failed one. */
export function outcomeWords({ status, discarded }: Experiment): string {
  return discarded ? "discarded" : status.replace("_", " ")
}

/** Marks a result that cannot be compared with the latest ones. */
export function seriesWords(notebook: Notebook, experiment: Experiment): string | undefined {
  return isOfEarlierSeries(notebook, experiment) ? "earlier series" : undefined
}

/** Where an experiment's numbers come from. */
export function origin({ measured }: Experiment): "measured" | "reported" {
  return measured ? "measured" : "reported"
}

export function limitText({ metric, is, value, unit }: Limit): string {
  return `${oneLine(metric, 60)} ${is} ${value}${unit ? ` ${oneLine(unit, 20)}` : ""}`
}

/** As it is written: "min length, time < 2000". */
export function goalText({ metric, better, limits }: Goal): string {
  return [`${better === "lower" ? "min" : "max"} ${oneLine(metric, 60)}`, ...limits.map(limitText)].join(", ")
}

/** Empty if there are none. */
export function breachesText(breaches: readonly Breach[]): string {
  const text = ({ limit, value, unit }: Breach) =>
    value === undefined
      ? `it has no value to check ${limitText(limit)}`
      : `${amount(value, unit)} breaks the limit ${limitText(limit)}`
  return some(breaches.map(text), 3)
}

export function valueText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value)
}

export function pairs(fields: Fields, most = 6): string {
  const text = (value: unknown) => (typeof value === "number" ? figure(value) : oneLine(valueText(value), 40))
  const keys = Object.keys(fields)
  const shown = keys.slice(0, most).map((key) => `${oneLine(key, 40)}=${text(fields[key])}`)
  return joined(" ", ...shown, keys.length > most && `and ${keys.length - most} more`)
}

export function titled({ id, name }: Experiment): string {
  return name === id ? oneLine(id, 40) : `${oneLine(id, 40)} "${oneLine(name, 80)}"`
}

/** With a notebook, it names the experiment's branch where there are several. */
export function valueBy({ unit }: Metric, { value, experiment }: Point, notebook?: Notebook): string {
  return joined(
    " ",
    amount(value, unit),
    experiment && `by ${titled(experiment)}`,
    notebook && onBranch(notebook, experiment),
  )
}

export function onBranch(notebook: Notebook, experiment: Experiment | undefined): string | undefined {
  const branch = branchToName(notebook, experiment)
  return branch && `on ${oneLine(branch, 60)}`
}

/** A value, and its range if it is the median of several runs. */
export function valueWithRange({ label, unit }: Metric, { value, experiment }: Result): string {
  const range = experiment?.ranges?.get(label)
  return joined(
    " ",
    amount(value, unit),
    range &&
      `(${range[0] < range[1] ? `median of ${experiment?.runs}, ${rangeText(range)}` : `in all ${experiment?.runs} runs`})`,
  )
}

export function rangeText([low, high]: Range): string {
  return `${figure(low)} to ${figure(high)}`
}

export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator)
}

/** The metrics of the session's goal come first, and stand alone if the experiment has them. */
export function experimentText(experiment: Experiment, notebook: Notebook, sessionID?: string): string {
  const { params, metrics, summary, name, status } = experiment
  const goal = goalOf(notebook, sessionID)
  const wanted = goal && Object.hasOwn(metrics, goal.metric) ? keysOf(goal) : []
  const ofGoal = Object.fromEntries(
    wanted.filter((key) => Object.hasOwn(metrics, key)).map((key) => [key, metrics[key]]),
  )
  const values = pairs(wanted.length ? ofGoal : metrics, 4)
  const series = notebook.metrics.get(wanted[0] ?? "")?.series.findLast((each) => each.has(experiment))
  const isPastLimit = status === "success" && series?.breaches(experiment).length
  const outcome = isPastLimit ? "past a limit" : outcomeWords(experiment)
  const result = joined(
    ", ",
    seriesWords(notebook, experiment),
    outcome,
    values && `${origin(experiment)} ${values}`,
    summary !== name && summary,
  )
  return `${joined(" ", titled(experiment), pairs(params), onBranch(notebook, experiment))}: ${result}`
}

export function approachText(approach: Approach): string {
  const { id, title, description, left } = approach
  const name = title === id ? id : `${id} "${oneLine(title, 80)}"`
  return joined(
    ": ",
    `${name} (${approachState(approach)})`,
    joined("; ", left?.reason, description !== left?.reason && description),
  )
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
  const [low, high] = sparkRange(shown)
  const level = (value: number) =>
    high > low ? Math.round(Math.min(1, Math.max(0, (value - low) / (high - low))) * 7) : 3
  return shown.map((value) => "▁▂▃▄▅▆▇█"[level(value)] ?? "▄").join("")
}

/** A baseline that lies far from the later values is drawn just past them, so that it does not flatten them. */
function sparkRange([first = 0, ...rest]: readonly number[]): Range {
  const [low, high] = [Math.min(...rest), Math.max(...rest)]
  const margin = high > low ? high - low : Number.POSITIVE_INFINITY
  return [Math.max(Math.min(first, low), low - margin), Math.min(Math.max(first, high), high + margin)]
}
