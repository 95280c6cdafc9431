// What the agent thought: its approaches and hypotheses, insights, decisions, pivots and blockers.
import { groupBy } from "../../common/group-by.ts"
import { count } from "../../common/words.ts"
import type { Stamp } from "../../research/journal/event.ts"
import type { Metric, Point } from "../../research/notebook/metric.ts"
import {
  type Approach,
  approachState,
  approachTree,
  type Blocker,
  type Hypothesis,
  type Notebook,
  rankedMetrics,
} from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { badge, type Content, type Html, html, moment } from "../html.ts"
import { stepsOf } from "./gains.ts"

const DEEPEST = 6
const MOST_NOTES = 500

export function approaches(notebook: Notebook): Html | false {
  const tree = approachTree(notebook)
  const [main] = rankedMetrics(notebook)
  const shown = new Set(notebook.approaches)
  const ideas = groupBy(notebook.hypotheses, ({ approach }) => (approach && shown.has(approach) ? approach : undefined))
  const loose = ideas.get(undefined)
  if (tree.length === 0 && !loose) return false
  const records = new Set(main && stepsOf(main).map(({ point }) => point.experiment))
  const bests = main && bestByApproach(main)
  const rows = tree.map((node) => {
    const { title, description, left } = node.approach
    const gains = node.experiments.filter((experiment) => records.has(experiment)).length
    const tried = node.experiments.length > 0 && count(node.experiments.length, "experiment")
    return html`<li data-depth="${node.depth}" style="--depth:${Math.min(node.depth, DEEPEST)}">
      <div><h3>${title} ${badge(approachState(node.approach))}</h3>${description && html`<p>${description}</p>`}
        ${left?.reason && html`<p>Left because: ${left.reason}</p>`}${ideas.get(node.approach)?.map(hypothesis)}</div>
      <p class="tally">${bestLine(main, bests?.get(node.approach))}${say.joined(", ", tried, gains > 0 && count(gains, "improvement"))}</p></li>`
  })
  return html`<ul class="panel tree">${rows}${loose && html`<li><div>${loose.map(hypothesis)}</div></li>`}</ul>`
}

function hypothesis({ text, status }: Hypothesis): Html {
  return html`<p class="hypothesis"><b>Hypothesis</b> ${text} ${status && badge(status.toLowerCase())}</p>`
}

function bestByApproach(metric: Metric): Map<Approach | undefined, Point> {
  const bests = new Map<Approach | undefined, Point>()
  for (const point of metric.counted) {
    const approach = point.experiment?.approach
    if (metric.outdoes(point, bests.get(approach))) bests.set(approach, point)
  }
  return bests
}

function bestLine(metric: Metric | undefined, best: Point | undefined): Html | undefined {
  return (
    metric &&
    best &&
    html`<span>best ${say.oneLine(metric.label, 24)} <b>${say.amount(best.value, metric.unit)}</b></span> `
  )
}

export function findingsSection({ insights, decisions, directions }: Notebook): Html | false {
  const columns = [
    notes(
      "Insights",
      insights,
      ({ text, evidence }) => html`<p class="said">${text}</p>${evidence && html`<p>${evidence}</p>`}`,
    ),
    notes(
      "Decisions",
      decisions,
      ({
        question,
        choice,
        alternatives,
        reasoning,
      }) => html`${question && html`<p>${question}</p>`}<p class="said">${choice}</p>
        ${reasoning && html`<p>${reasoning}</p>`}${alternatives && html`<p>Instead of: ${alternatives.join("; ")}</p>`}`,
    ),
    notes(
      "Pivots",
      directions,
      ({ from, to, reason }) =>
        html`<p class="said">${say.joined(" → ", from, to)}</p>${reason && html`<p>${reason}</p>`}`,
    ),
  ]
  return columns.some(Boolean) && html`<div class="columns">${columns}</div>`
}

export function blockers(notebook: Notebook): Html | false {
  const item = ({ title, severity, description, fix, impact }: Blocker) =>
    html`<p class="said">${title} ${severity && badge(severity.toLowerCase())}</p>${description !== title && description && html`<p>${description}</p>`}
      ${fix && html`<p>Fix: ${fix}</p>`}${impact && html`<p>Impact: ${impact}</p>`}`
  const byStatus = groupBy(notebook.blockers, ({ status }) => status)
  const columns = [
    notes("Open", byStatus.get("open") ?? [], item),
    notes("Resolved", byStatus.get("resolved") ?? [], item),
  ]
  return notebook.blockers.length > 0 && html`<div class="columns">${columns}</div>`
}

function notes<Note extends Stamp>(title: string, all: Note[], body: (note: Note) => Content): Html | false {
  const items = all
    .slice(-MOST_NOTES)
    .map((note) => html`<li>${body(note)}<time datetime="${note.ts}">${moment(note.ts)}</time></li>`)
  const heading = all.length > MOST_NOTES ? `${title}: the latest ${MOST_NOTES} of ${all.length}` : title
  return all.length > 0 && html`<div class="panel notes"><h3>${heading}</h3><ul>${items}</ul></div>`
}
