// Parts of a notebook.
import type { Better, Stamp } from "../journal/event.ts"
import { metricNamed } from "../present/recall.ts"
import type { Notebook } from "./notebook.ts"

/** What one session logged, with the approaches that it worked on. Baseline and best are then that session's. */
export function ofSession(notebook: Notebook, sessionID: string): Notebook {
  const own = ({ session_id }: Stamp) => session_id === sessionID
  const focus = notebook.sessions.get(sessionID)
  const metrics = [...notebook.metrics.values()]
    .map((metric) => metric.filter(own))
    .filter(({ points }) => points.length)
  const measured = new Set(metrics.flatMap(({ points }) => points.map(({ experiment }) => experiment)))
  return {
    approaches: notebook.approaches.filter((approach) => focus?.approaches.has(approach)),
    hypotheses: notebook.hypotheses.filter(own),
    experiments: notebook.experiments.filter((experiment) => own(experiment) || measured.has(experiment)),
    metrics: new Map(metrics.map((metric) => [metric.label, metric])),
    decisions: notebook.decisions.filter(own),
    insights: notebook.insights.filter(own),
    directions: notebook.directions.filter(own),
    blockers: notebook.blockers.filter(own),
    sessions: new Map(focus ? [[sessionID, focus]] : []),
    skipped: notebook.skipped,
  }
}

/** The notebook with one metric only, judged in the given direction. */
export function ofMetric(notebook: Notebook, name: string, better?: Better): Notebook {
  const metric = metricNamed(notebook, name).filter(() => true)
  metric.better = better ?? metric.better
  return { ...notebook, metrics: new Map([[metric.label, metric]]) }
}
