// Reads pi-autoresearch's log: a line of JSON for each run, and before them a `config` line that begins a series.
import { Refusal } from "../../common/errors.ts"
import { asText, type Fields, isFields, quote, unstring } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import type { Better } from "../journal/event.ts"
import { readMeasure } from "../journal/values.ts"
import { type Choice, type ForeignLog, type ForeignRun, readCommit, readTime, readVerdict } from "./log.ts"

/** A `config` line, with the runs that follow it. */
interface Segment {
  config: Fields
  runs: ForeignRun[]
}

export function readAutoresearch(text: string, choice: Choice): ForeignLog {
  let segment: Segment = { config: {}, runs: [] }
  const segments = [segment]
  const skipped: string[] = []
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (line.trim() === "") continue
    const entry = parseObject(line)
    if (entry?.type === "config") {
      segment = { config: { ...segment.config, ...entry }, runs: [] }
      segments.push(segment)
    } else if (!entry?.type || "run" in entry) {
      const run = entry ? readRun(entry, metricOf(segment, choice), segment.config) : "it is not a JSON object"
      if (typeof run === "string") skipped.push(`line ${index + 1}: ${run}`)
      else segment.runs.push(run)
    }
  }
  const series = segments.filter(({ runs }) => runs.length > 0)
  return { series: series.map((each) => ({ ...goalOf(each, choice), runs: each.runs })), skipped }
}

/** Leniently, as a script in Python writes a bare NaN. */
function parseObject(line: string): Fields | undefined {
  try {
    const value = unstring(line, "The line")
    return isFields(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** The name of the number in a run's `metric` field. */
function metricOf({ config }: Segment, choice: Choice): string {
  return asText(config.metricName) ?? choice.metric ?? "metric"
}

function goalOf(segment: Segment, choice: Choice): { metric: string; better: Better } {
  const own = metricOf(segment, choice)
  const metric = choice.metric ?? own
  const known = new Set([own, ...segment.runs.flatMap(({ metrics }) => Object.keys(metrics))])
  if (!known.has(metric))
    throw new Refusal(`A series has no metric ${quote(metric)}. Pass --metric with one of: ${some([...known], 12)}.`)
  const stated = metric === own && asText(segment.config.bestDirection)?.toLowerCase()
  const better = choice.better ?? (stated === "lower" || stated === "higher" ? stated : undefined)
  if (better) return { metric, better }
  throw new Refusal(`The log does not say which way ${quote(metric)} improves. Pass --better lower or --better higher.`)
}

/** Gives the reason, if the line cannot be a run. */
function readRun(entry: Fields, metric: string, config: Fields): ForeignRun | string {
  const verdict = readVerdict(asText(entry.status) ?? "")
  if (!verdict) return `its status is ${quote(entry.status)}, not keep, discard, crash or checks_failed`
  const value = readMeasure(entry.metric)?.value
  if (value === undefined && (verdict === "keep" || verdict === "discard"))
    return `its metric is ${quote(entry.metric)}, not a number`

  const unit = asText(config.metricUnit)
  const withUnit = `${value} ${unit}`
  const others = Object.entries(isFields(entry.metrics) ? entry.metrics : {}).flatMap(([key, given]) => {
    const other = readMeasure(given)?.value
    return other === undefined || key === metric ? [] : [[key, other] as const]
  })
  const main = value === undefined ? [] : [[metric, unit && readMeasure(withUnit) ? withUnit : value] as const]
  // `asi` holds what the agent noted for its later self.
  const notes = Object.entries(isFields(entry.asi) ? entry.asi : {}).filter(([, note]) => asText(note))
  return {
    name: asText(entry.description) ?? `Run ${asText(entry.run) ?? "with no name"}`,
    verdict,
    metrics: Object.fromEntries([...main, ...others]),
    notes: notes.map(([key, note]) => `${key}: ${note}`).join("; ") || undefined,
    commit: readCommit(asText(entry.commit)),
    at: readTime(asText(entry.timestamp)),
  }
}
