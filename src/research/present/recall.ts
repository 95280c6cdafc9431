// Searches the notebook for a model, within a size bound.
import { Refusal } from "../../common/errors.ts"
import { type Fields, isFields, quote, unstring } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { isTooDeep, readText } from "../input/values.ts"
import { isWithin } from "../notebook/fold.ts"
import type { Metric } from "../notebook/metric.ts"
import { type Approach, type Experiment, hasFindings, type Notebook } from "../notebook/notebook.ts"
import { digest, fit, section } from "./digest.ts"
import * as say from "./phrases.ts"

const RECALL_BYTES = 4000
const LINE_BYTES = 400
const LONGEST_QUERY = 500

export function recall(notebook: Notebook, sessionID: string, input: unknown): string {
  const given = unstring(input, "The input")
  if (isTooDeep(given)) throw new Refusal("query, approach and metric each take a text.")
  const fields: Fields = isFields(given) ? given : { query: given }
  const query = readText(fields.query ?? fields.text ?? fields.search ?? fields.q)
  const approach = readText(fields.approach ?? fields.approach_id)
  const metric = readText(fields.metric ?? fields.key)
  if (query.length > LONGEST_QUERY) throw new Refusal(`query is at most ${LONGEST_QUERY} characters. Send a few words.`)
  if (!hasFindings(notebook)) return "Nothing has been logged in this project yet."
  if (!query && !approach && !metric) return digest(notebook, sessionID, false)

  const scope = {
    approaches: approach ? approachesNamed(notebook, approach) : undefined,
    metric: metric ? metricNamed(notebook, metric) : undefined,
  }
  const words = query
    .toLowerCase()
    .split(/[\s,"]+/)
    .filter(Boolean)
  const all = search(notebook, scope, (text) => words.every((word) => text.includes(word)))
  if (all.some(({ size }) => size > 0)) return fit("Found in the research journal:", all, RECALL_BYTES, LINE_BYTES)
  const any = search(notebook, scope, (text) => words.filter((word) => text.includes(word)).length)
  if (!any.some(({ size }) => size > 0)) return "Nothing in the research journal matches. Send {} for the digest."
  return fit("Nothing has all of those words. These have some:", any, RECALL_BYTES, LINE_BYTES)
}

interface Scope {
  approaches?: Set<Approach>
  metric?: Metric
}

function search(notebook: Notebook, { approaches, metric }: Scope, score: (text: string) => number | boolean) {
  /** The closest match first, and of equals the latest. */
  const matching = <Value>(values: readonly Value[], text: (value: Value) => string): Value[] =>
    values
      .map((value) => ({ value, score: Number(score(text(value).toLowerCase())) }))
      .filter((match) => match.score > 0)
      .reverse()
      .sort((a, b) => b.score - a.score)
      .map(({ value }) => value)
  const found = <Value>(title: string, values: readonly Value[], text: (value: Value) => string) =>
    section(title, matching(values, text), text)
  const inScope = (approach?: Approach) => !approaches || (approach !== undefined && approaches.has(approach))

  const tried = notebook.experiments.filter(({ approach }) => inScope(approach))
  const experiments = matching(tried, searchable)
  if (metric) {
    const ranked = section("Experiments", ranking(metric, experiments), say.experimentText)
    return [section("Results", [metric], say.standing), ranked]
  }
  const linked = [
    found("Approaches", notebook.approaches.filter(inScope), say.approachText),
    found(
      "Hypotheses",
      notebook.hypotheses.filter(({ approach }) => inScope(approach)),
      say.hypothesisText,
    ),
    section("Experiments", experiments, say.experimentText),
  ]
  if (approaches) return linked
  return [
    found("Results", [...notebook.metrics.values()], say.standing),
    ...linked,
    found("Insights", notebook.insights, say.insightText),
    found("Decisions", notebook.decisions, say.decisionText),
    found("Pivots", notebook.directions, say.directionText),
    found("Blockers", notebook.blockers, (blocker) =>
      say.joined("; ", say.blockerText(blocker), blocker.status === "resolved" && blocker.description),
    ),
  ]
}

function searchable({ id, name, status, summary, params, metrics, commit, approach }: Experiment): string {
  const values = [...Object.entries(params), ...Object.entries(metrics)].map(
    ([key, value]) => `${key}=${say.valueText(value)}`,
  )
  return say.joined(" ", id, name, say.statusWords(status), summary, commit, approach?.title, values.join(" "))
}

/** Those that report the metric, the best first and the unsuccessful last. */
function ranking({ label, better }: Metric, experiments: Experiment[]): Experiment[] {
  const sign = better ? { lower: 1, higher: -1 }[better] : 0
  const failed = ({ status }: Experiment) => Number(status !== "success")
  return experiments
    .filter(({ metrics }) => typeof metrics[label] === "number")
    .sort((a, b) => failed(a) - failed(b) || sign * (Number(a.metrics[label]) - Number(b.metrics[label])))
}

/** The approaches of that id or title, and all below them. */
function approachesNamed({ approaches }: Notebook, name: string): Set<Approach> {
  const wanted = name.toLowerCase()
  const byID = approaches.filter(({ id }) => id.toLowerCase() === wanted)
  const roots = byID.length ? byID : approaches.filter(({ title }) => title.toLowerCase().includes(wanted))
  if (roots.length) return new Set(approaches.filter((approach) => roots.some((root) => isWithin(approach, root))))
  throw unknown(
    "approach",
    name,
    approaches.map(({ id, title }) => `${id} ${title}`),
  )
}

export function metricNamed({ metrics }: Notebook, name: string): Metric {
  const labels = [...metrics.keys()]
  const metric =
    metrics.get(name) ?? metrics.get(labels.find((key) => key.toLowerCase() === name.toLowerCase()) ?? name)
  if (metric) return metric
  throw unknown("metric", name, labels)
}

function unknown(kind: string, name: string, known: string[]): Refusal {
  const names = some(
    known.map((text) => say.brief(text, 60)),
    20,
  )
  return new Refusal(`There is no ${kind} ${quote(name)}. ${names ? `The journal has ${names}.` : "None was logged."}`)
}
