// Parts of a notebook.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { clip, some } from "../../common/words.ts"
import type { Better, Stamp } from "../journal/event.ts"
import type { Metric } from "./metric.ts"
import { goalOf, type Notebook } from "./notebook.ts"

/** What one session logged, with the approaches that it worked on. Baseline and best are then that session's. */
export function ofSession(notebook: Notebook, sessionID: string): Notebook {
  const metrics = [...notebook.metrics.values()].flatMap(
    ({ series }) =>
      linked(series.filter((each) => each.hasValueOf(sessionID)).map((each) => each.copy(sessionID))) ?? [],
  )
  return { ...itemsOfSession(notebook, sessionID), metrics: new Map(metrics.map((metric) => [metric.label, metric])) }
}

/** The same without the work of sorting out its metrics, which stay the project's. */
export function itemsOfSession(notebook: Notebook, sessionID: string): Notebook {
  const isOwn = ({ session_id }: Stamp) => session_id === sessionID
  const focus = notebook.sessions.get(sessionID)
  return {
    ...notebook,
    goal: focus && goalOf(notebook, sessionID),
    approaches: notebook.approaches.filter((approach) => focus?.approaches.has(approach)),
    hypotheses: notebook.hypotheses.filter(isOwn),
    experiments: notebook.experiments.filter((experiment) => isOwn(experiment) || experiment.endedBy === sessionID),
    decisions: notebook.decisions.filter(isOwn),
    insights: notebook.insights.filter(isOwn),
    directions: notebook.directions.filter(isOwn),
    blockers: notebook.blockers.filter(isOwn),
    sessions: new Map(focus ? [[sessionID, focus]] : []),
  }
}

/** The notebook with one metric only, judged in the given direction. */
export function ofMetric(notebook: Notebook, name: string, better?: Better): Notebook {
  const metric = linked(metricNamed(notebook, name).series.map((each) => each.copy())) as Metric
  for (const each of better ? metric.series : [])
    Object.assign(each, { better, goal: each.goal && { ...each.goal, better } })
  return { ...notebook, goal: metric.goal, metrics: new Map([[metric.label, metric]]) }
}

/** Joins series, oldest first, and returns the latest. */
function linked(series: Metric[]): Metric | undefined {
  for (const [index, each] of series.entries()) each.previous = series[index - 1]
  return series.at(-1)
}

export function metricNamed({ metrics }: Notebook, name: string): Metric {
  const labels = [...metrics.keys()]
  const metric =
    metrics.get(name) ?? metrics.get(labels.find((key) => key.toLowerCase() === name.toLowerCase()) ?? name)
  if (metric) return metric
  throw noSuch("metric", name, labels)
}

export function noSuch(kind: string, name: string, known: string[]): Refusal {
  const names = some(
    known.map((text) => clip(text, 60)),
    20,
  )
  return new Refusal(`There is no ${kind} ${quote(name)}. ${names ? `The journal has ${names}.` : "None was logged."}`)
}
