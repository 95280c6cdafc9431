// Searches the notebook for a person, and within a size bound for a model.
import { Refusal } from "../../common/errors.ts"
import { type Fields, isFields, unstring } from "../../common/loose.ts"
import type { Steps } from "../../common/slices.ts"
import type { Stamp } from "../journal/event.ts"
import { isTooDeep, readTextValue } from "../journal/values.ts"
import type { Metric } from "../notebook/metric.ts"
import {
  type Approach,
  codeOf,
  type Experiment,
  goalOf,
  hasFindings,
  isWithin,
  type Notebook,
} from "../notebook/notebook.ts"
import { metricNamed, noSuch } from "../notebook/select.ts"
import { type DigestSection, digestSection, fit } from "./digest.ts"
import * as say from "./phrases.ts"
import { metricStanding } from "./standing.ts"

const RECALL_BYTES = 4000
const LINE_BYTES = 400
const LONGEST_QUERY = 500
export const PARTIAL_MATCH = "Nothing has all of those words. These have some:"

export interface Query {
  query: string
  approach?: string
  metric?: string
}

/** Matches of one kind, the closest first. */
export interface Matches extends DigestSection {
  /** Where and when a match was logged. A metric's is that of its best or latest value. */
  stamp(index: number): Stamp | undefined
}

/** Undefined if it asks for nothing in particular. */
export function readQuery(input: unknown): Query | undefined {
  const given = unstring(input, "The input")
  if (isTooDeep(given)) throw new Refusal("query, approach and metric each take a text.")
  const fields: Fields = isFields(given) ? given : { query: given }
  const query = readTextValue(fields.query ?? fields.text ?? fields.search ?? fields.q)
  const approach = readTextValue(fields.approach ?? fields.approach_id)
  const metric = readTextValue(fields.metric ?? fields.key)
  if (query.length > LONGEST_QUERY) throw new Refusal(`query is at most ${LONGEST_QUERY} characters. Send a few words.`)
  return query || approach || metric ? { query, approach, metric } : undefined
}

export function* recall(notebook: Notebook, sessionID: string, query: Query | undefined): Steps<string> {
  if (!query || !hasFindings(notebook)) return "Nothing has been logged in this project yet."
  const { sections, isPartial } = yield* findMatches(notebook, query, sessionID)
  if (sections.length === 0) return "Nothing in the research journal matches. Send {} for the digest."
  const goal = query.metric ? metricNamed(notebook, query.metric).goal : goalOf(notebook, sessionID)
  const heading = say.joined(
    " ",
    goal && `Goal: ${say.oneLine(say.goalText(goal), LINE_BYTES)}.`,
    isPartial ? PARTIAL_MATCH : "Found in the research journal:",
  )
  return fit(heading, sections, RECALL_BYTES, LINE_BYTES)
}

/** What has all of the query's words or, if nothing does, what has some. */
export function* findMatches(
  notebook: Notebook,
  { query, approach, metric }: Query,
  sessionID?: string,
): Steps<{ sections: Matches[]; isPartial: boolean }> {
  const scope = {
    sessionID,
    withNumbers: /[\d=]/.test(query),
    approaches: approach ? approachesNamed(notebook, approach) : undefined,
    metric: metric ? metricNamed(notebook, metric) : undefined,
  }
  const words = query
    .toLowerCase()
    .split(/[\s,"]+/)
    .filter(Boolean)
  const all = yield* search(notebook, scope, (text) => Number(words.every((word) => text.includes(word))))
  const isPartial = all.every(({ size }) => size === 0)
  const found = isPartial
    ? yield* search(notebook, scope, (text) => words.filter((word) => text.includes(word)).length)
    : all
  return { sections: found.filter(({ size }) => size > 0), isPartial }
}

function matches<Value extends Stamp | Metric>(
  title: string,
  values: readonly Value[],
  text: (value: Value) => string,
): Matches {
  const stampOf = (value?: Stamp | Metric) => (value && "label" in value ? (value.best ?? value.counted.at(-1)) : value)
  return { ...digestSection(title, values, text), stamp: (index) => stampOf(values[index]) }
}

interface Scope {
  sessionID?: string
  approaches?: Set<Approach>
  metric?: Metric
  /** Whether the query could match a number. Writing out a million of them takes a lot of memory. */
  withNumbers: boolean
}

/** How well a lower-case text matches; 0 is not at all. */
type Score = (text: string) => number

function* search(
  notebook: Notebook,
  { sessionID, approaches, metric, withNumbers }: Scope,
  score: Score,
): Steps<Matches[]> {
  function* found<Value extends Stamp>(
    title: string,
    values: readonly Value[],
    text: (value: Value) => string,
  ): Steps<Matches> {
    return matches(title, yield* matching(values, text, score), text)
  }
  const inScope = ({ approach }: { approach?: Approach }) => !approaches || (approach && approaches.has(approach))
  const standing = (each: Metric) => metricStanding(each, notebook)

  const experiments = yield* matching(
    notebook.experiments.filter(inScope),
    (each) => searchable(each, withNumbers),
    score,
  )
  if (metric) {
    const ranked = yield* ranking(metric, experiments)
    const withValue = (each: Experiment) => say.experimentText(each, { ...notebook, goal: metric.goal })
    return [
      matches("Results", [metric], standing),
      matches("Experiments", ranked, withValue),
      matches("Earlier series", metric.previous?.series.reverse() ?? [], standing),
    ]
  }
  const linked = [
    yield* found(
      "Approaches",
      notebook.approaches.filter((approach) => inScope({ approach })),
      say.approachText,
    ),
    yield* found("Hypotheses", notebook.hypotheses.filter(inScope), say.hypothesisText),
    matches("Experiments", experiments, (each) =>
      say.joined("; ", say.experimentText(each, notebook, sessionID), codeText(each)),
    ),
  ]
  if (approaches) return linked
  // A metric's standing takes a pass over its values, so one with no direction is matched by its label alone.
  const metrics = yield* matching(
    [...notebook.metrics.values()],
    (each) => (each.better ? standing(each) : each.label),
    score,
  )
  return [
    matches("Results", metrics, standing),
    ...linked,
    yield* found("Insights", notebook.insights, say.insightText),
    yield* found("Decisions", notebook.decisions, say.decisionText),
    yield* found("Pivots", notebook.directions, say.directionText),
    yield* found("Blockers", notebook.blockers, (blocker) =>
      say.joined("; ", say.blockerText(blocker), blocker.status === "resolved" && blocker.description),
    ),
  ]
}

/** The closest match first, and of equals the latest. */
function* matching<Value>(values: readonly Value[], text: (value: Value) => string, score: Score): Steps<Value[]> {
  const byScore: Value[][] = []
  for (const value of values) {
    const points = score(text(value).toLowerCase())
    if (points > 0) {
      byScore[points] ??= []
      byScore[points].push(value)
    }
    yield
  }
  return byScore.flat().reverse() as Value[]
}

function searchable(experiment: Experiment, withNumbers: boolean): string {
  const { id, name, summary, params, metrics, approach, command, branch } = experiment
  const pairs = (fields: Fields) =>
    Object.keys(fields)
      .map((key) => (withNumbers || typeof fields[key] !== "number" ? `${key}=${say.valueText(fields[key])}` : key))
      .join(" ")
  const words = [say.outcomeWords(experiment), summary, codeOf(experiment), command, branch, approach?.title]
  return say.joined(" ", id, name, ...words, pairs(params), pairs(metrics))
}

function codeText({ snapshot }: Experiment): string | undefined {
  return snapshot && `code in commit ${snapshot.slice(0, 12)}`
}

/** Those of the metric's latest series: the best first, and last those that cannot be best. */
function* ranking(metric: Metric, experiments: Experiment[]): Steps<Experiment[]> {
  const sign = metric.better ? { lower: 1, higher: -1 }[metric.better] : 0
  const values = new Map(metric.points.map(({ experiment, value }) => [experiment, value]))
  yield
  return experiments
    .filter((experiment) => values.has(experiment))
    .map((experiment) => {
      const isOut = experiment.status !== "success" || metric.breaches(experiment).length > 0
      return { experiment, out: Number(isOut), value: values.get(experiment) ?? 0 }
    })
    .sort((a, b) => a.out - b.out || sign * (a.value - b.value))
    .map(({ experiment }) => experiment)
}

/** The approaches of that id or title, and all below them. */
function approachesNamed({ approaches }: Notebook, name: string): Set<Approach> {
  const wanted = name.toLowerCase()
  const byID = approaches.filter(({ id }) => id.toLowerCase() === wanted)
  const roots = byID.length ? byID : approaches.filter(({ title }) => title.toLowerCase().includes(wanted))
  if (roots.length) return new Set(approaches.filter((approach) => roots.some((root) => isWithin(approach, root))))
  throw noSuch(
    "approach",
    name,
    approaches.map(({ id, title }) => `${id} ${title}`),
  )
}
