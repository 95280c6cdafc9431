// Every run in a table, which the page's script sorts and filters.
import { groupBy } from "../../common/group-by.ts"
import { count } from "../../common/words.ts"
import { own } from "../../research/journal/values.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import type { Experiment } from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { badge, type Html, html } from "../html.ts"
import { type Column, changeColumn, valueColumn } from "./columns.ts"
import { type ChartedRun, OUTCOME_WORDS, type Runs, rowID } from "./runs.ts"

const MOST_METRIC_COLUMNS = 4
/** The metrics without a column are listed in the row's description, up to this many. */
const MOST_LISTED = 24

export function experimentTable(runs: Runs): Html | false {
  const { all, shown, main } = runs
  if (all.length === 0) return false
  const metrics = runs.metrics
    .filter(({ series }) => series.some(({ lastExperiment }) => lastExperiment))
    .slice(0, MOST_METRIC_COLUMNS)
  const changedParams = paramsUnlike(main?.baseline?.experiment ?? all[0]?.experiment, shown)
  const unlisted = new Set([...metrics, ...runs.constants].map(({ label }) => label))
  const details = detailColumns(runs, metrics)
  const wide = details.filter(({ classes }) => classes.includes("wide"))
  const columns: Column[] = [
    { heading: "Run", classes: "number quiet", cell: ({ label, number }) => [label, number] },
    {
      heading: "Experiment",
      classes: "name",
      cell: (run) => [
        [description(run, changedParams(run), unlisted, main?.previous !== undefined), inNarrowRow(run, wide)],
        run.experiment.name,
      ],
    },
    ...details,
  ]
  const row = (run: ChartedRun) =>
    html`<tr id="${rowID(run)}" tabindex="-1" data-tags="${tagsOf(run, runs).join(",")}">${columns.map(
      ({ classes, cell }) => {
        const [content, key] = cell(run)
        return html`<td class="${classes}" data-key="${key}">${content}</td>`
      },
    )}</tr>`

  return html`${controls(
    runs,
    shown.some((run) => changedParams(run).length > 0),
  )}
    ${shown.length < all.length && html`<p class="quiet">${shown.length.toLocaleString("en-US")} of ${count(all.length, "experiment")}: the latest, the largest improvements and a sample of the rest. <code>logbook research --csv</code> has them all.</p>`}
    <div class="panel table" role="region" aria-label="Experiments" tabindex="0"><table>
      <thead><tr>${columns.map(({ heading, classes, descending }) => html`<th class="${classes}" data-first="${descending ? "descending" : "ascending"}"><span>${heading}</span></th>`)}</tr></thead>
      <tbody>${shown.map(row)}</tbody>
    </table></div>`
}

function detailColumns({ shown, main }: Runs, metrics: Metric[]): Column[] {
  const approach: Column = {
    heading: "Approach",
    classes: "wide quiet",
    cell: ({ experiment }) => [experiment.approach?.title, experiment.approach?.title],
  }
  const outcome: Column = {
    heading: "Outcome",
    classes: "outcome",
    cell({ experiment, outcome, improved }) {
      const isBest = experiment === main?.best?.experiment
      const words = isBest ? "best" : improved ? "improved" : OUTCOME_WORDS[outcome]
      return [badge(isBest || improved ? "improved" : outcome, words), words]
    },
  }
  const ofMain = (metric: Metric) => [
    valueColumn(metric, ""),
    ...(["baseline", "best"] as const).flatMap((name) =>
      metric.series.some((each) => each[name]) ? changeColumn(metric, name, shown) : [],
    ),
  ]
  return [
    ...(shown.some(({ experiment }) => experiment.approach) ? [approach] : []),
    outcome,
    ...metrics.flatMap((metric) => (metric === main ? ofMain(metric) : valueColumn(metric, "wide"))),
  ]
}

/** What the menu and the search find a row by. An improvement is a success too. */
function tagsOf({ outcome, improved, experiment }: ChartedRun, { main }: Runs): string[] {
  const best = experiment === main?.best?.experiment
  return [outcome, OUTCOME_WORDS[outcome], ...(improved ? ["improved"] : []), ...(best ? ["best"] : [])]
}

function controls({ shown }: Runs, hasParams: boolean): Html {
  const outcomes = [...groupBy(shown, ({ outcome }) => outcome).keys()].sort()
  return html`<div class="controls" hidden>
    <input type="search" placeholder="Filter" aria-label="Filter the experiments">
    <select aria-label="Outcome"><option value="">All outcomes</option>
      ${shown.some(({ improved }) => improved) && html`<option value="improved">improved</option>`}
      ${outcomes.map((outcome) => html`<option value="${outcome}">${OUTCOME_WORDS[outcome]}</option>`)}</select>
    <output class="quiet"></output><span class="printed-filter"></span>
    <span class="quiet hint">${hasParams && "Parameters show where they differ from the baseline. "}${shown.some(({ experiment }) => !experiment.measured) && html`<i>Italic</i> numbers were reported, not measured.`}</span>
  </div>`
}

/** A run's parameters that are not the baseline's. The baseline shows those that any other run changes. */
function paramsUnlike(
  baseline: Experiment | undefined,
  runs: readonly ChartedRun[],
): (run: ChartedRun) => [string, unknown][] {
  const text = (value: unknown) => value !== undefined && say.valueText(value)
  const changed = ({ experiment }: ChartedRun) =>
    Object.entries(experiment.params).filter(([key, value]) => text(value) !== text(own(baseline?.params ?? {}, key)))
  const varied = new Set(runs.flatMap((run) => changed(run).map(([key]) => key)))
  return (run) =>
    run.experiment === baseline ? Object.entries(baseline.params).filter(([key]) => varied.has(key)) : changed(run)
}

/** `unlisted` are the labels of the metrics that the page shows elsewhere. */
function description(
  run: ChartedRun,
  params: [string, unknown][],
  unlisted: ReadonlySet<string>,
  hasSeries: boolean,
): Html {
  const { experiment, series, branch, breaches } = run
  const { id, name, summary, metrics } = experiment
  const others = Object.entries(metrics).filter(([label, value]) => typeof value !== "number" || !unlisted.has(label))
  const notes = say.joined(
    " · ",
    say.breachesText(breaches),
    summary !== name && summary,
    say.pairs(Object.fromEntries(others), MOST_LISTED),
  )
  const origin = Object.keys(metrics).length > 0 && say.origin(experiment)
  const facts = [
    id !== name && id !== run.label && id,
    origin,
    hasSeries && `series ${series?.series.length}`,
    branch,
    codeWords(run),
  ]
  return html`${name} <span class="id">${say.joined(" · ", ...facts)}</span>
    ${params.length > 0 && html`<span class="params">${params.map(([key, value]) => html`<code>${key}=${say.oneLine(say.valueText(value), 200)}</code> `)}</span>`}
    ${notes && html`<small>${notes}</small>`}`
}

/** A commit is named only if it holds the run's code. */
function codeWords({ code, experiment }: ChartedRun): string | undefined {
  if (experiment.edited) return "edited while it ran"
  return code ? code.slice(0, 7) : experiment.dirty ? "uncommitted" : undefined
}

/** The content of the columns that a narrow page has no room for. */
function inNarrowRow(run: ChartedRun, columns: Column[]): Html {
  const cells = columns.map(({ heading, cell }) => {
    const [content] = cell(run)
    return content && html`<span>${heading}: <b>${content}</b></span> `
  })
  return html`<span class="narrow">${cells}</span>`
}
