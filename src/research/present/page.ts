// The notebook as rows of text, laid out once for the `logbook` command and the TUI's panel.
import { count } from "../../common/words.ts"
import type { Goal } from "../journal/event.ts"
import { codeIn } from "../notebook/code.ts"
import type { Metric } from "../notebook/metric.ts"
import {
  type ApproachNode,
  approachState,
  approachTree,
  type Experiment,
  goalOf,
  type Notebook,
  openBlockers,
  rankedMetrics,
} from "../notebook/notebook.ts"
import { type Drift, driftText, restoreCommand, unknownCodeText } from "./code.ts"
import * as say from "./phrases.ts"
import { gainText, noiseText, tiesText } from "./standing.ts"

export type RowTone = "muted" | "success" | "warning" | "error"

export interface Row {
  mark: string
  tone: RowTone
  text: string
  /** Said more quietly, after the text. */
  detail: string
  depth: number
}

export interface PageSection {
  title: string
  rows: Row[]
  /** How many more there are. */
  more: number
}

type Look = [mark: string, tone: RowTone]

const TEXT_BYTES = 600
/** Each needs a pass over all experiments, so they are fewer than other rows. */
const MOST_METRICS = 20
const DEEPEST = 8
const SPARK_COLUMNS = 24
const NOTE: Look = ["•", "muted"]
const LOOKS = {
  active: ["▸", "warning"],
  succeeded: ["✓", "success"],
  failed: ["✗", "error"],
  abandoned: ["✗", "muted"],
  left: ["✗", "muted"],
  paused: ["‖", "muted"],
  running: ["▸", "warning"],
  success: ["✓", "muted"],
  failure: ["✗", "error"],
  partial: ["~", "warning"],
  no_result: ["?", "muted"],
  discarded: ["–", "muted"],
  past_limit: ["!", "warning"],
  record: ["★", "success"],
} satisfies Record<string, Look>

/** Each section holds at most `most` items: of those that come in time, the latest. */
export function pageSections(notebook: Notebook, most: number, sessionID?: string, drift?: Drift): PageSection[] {
  const mostMetrics = Number.isFinite(most) ? Math.min(most, MOST_METRICS) : most
  const goal = goalOf(notebook, sessionID)
  const metrics = rankedMetrics(notebook, sessionID)
  const [main] = metrics
  const first = <Value>(
    title: string,
    values: Value[],
    rows: (value: Value) => Row | Row[],
    room = most,
  ): PageSection => ({
    title,
    rows: values.slice(0, room).flatMap(rows),
    more: Math.max(0, values.length - room),
  })
  const latest: typeof first = (title, values, rows) => ({
    ...first(title, values.slice(-most), rows),
    more: Math.max(0, values.length - most),
  })
  const resolved = notebook.blockers.filter(({ status }) => status === "resolved")
  return [
    first("Goal", goal ? [goal] : [], (each) => row(["◎", "warning"], say.goalText(each))),
    first(
      "Results",
      metrics,
      (metric) => [
        ...metricRows(notebook, goal, metric),
        ...(metric === main ? codeRows(notebook, metric, drift) : []),
      ],
      mostMetrics,
    ),
    latest("Earlier series", main?.previous?.series ?? [], (metric) => metricRows(notebook, goal, metric)),
    latest("Open blockers", openBlockers(notebook), (blocker) => row(["!", "error"], say.blockerText(blocker))),
    first("Approaches", approachTree(notebook), approachRow),
    latest("Hypotheses", notebook.hypotheses, ({ text, status }) => row(NOTE, text, status)),
    latest("Insights", notebook.insights, ({ text, evidence }) => row(NOTE, text, evidence)),
    latest("Decisions", notebook.decisions, (decision) => row(NOTE, say.decisionText(decision))),
    latest("Pivots", notebook.directions, (direction) => row(NOTE, say.directionText(direction))),
    latest("Resolved blockers", resolved, (blocker) => row(["✓", "success"], say.blockerText(blocker))),
    latest("Experiments", notebook.experiments, experimentRows(notebook, main)),
  ].filter(({ rows }) => rows.length > 0)
}

function row([mark, tone]: Look, text: string, detail = "", depth = 0): Row {
  return { mark, tone, text: say.oneLine(text, TEXT_BYTES), detail: say.oneLine(detail, TEXT_BYTES), depth }
}

function metricRows(notebook: Notebook, goal: Goal | undefined, metric: Metric): Row[] {
  const { label, unit, better, baseline, best, range, counted } = metric
  const limits = goal?.limits.filter((limit) => limit.metric === metric.key).map(say.limitText) ?? []
  const direction = better
    ? say.joined(", ", `${better} is better`, !best && "no run is within the limits")
    : limits.length
      ? `limit ${limits.join(", ")}`
      : "no direction given, so no best"
  if (!baseline || !range) return [row(NOTE, label, "no successful result yet")]
  const gain = gainText(metric)
  const varied = range[0] < range[1] && `range ${say.rangeText(range)}`
  const reached =
    best && gain
      ? `${say.figure(baseline.value)} → ${say.amount(best.value, unit)} (${gain})`
      : say.joined(", ", `baseline ${say.amount(baseline.value, unit)}`, varied)
  const trend =
    counted.length > 1 &&
    say.sparkline(
      counted.map(({ value }) => value),
      SPARK_COLUMNS,
    )
  const winner = best?.experiment
  const credit =
    winner && say.joined(" ", `best: ${say.titled(winner)}`, say.onBranch(notebook, winner), `(${say.origin(winner)})`)
  // Beside a goal, a number that a command merely printed gets one line.
  const isAside = goal && !better && limits.length === 0
  const below = isAside ? [] : [say.joined(" ", trend, credit), tiesText(metric), noiseText(metric)]
  return [row(best ? LOOKS.record : NOTE, `${label} ${reached}`, isAside ? "" : direction), ...below.flatMap(asideRow)]
}

function codeRows(notebook: Notebook, { best }: Metric, drift: Drift): Row[] {
  const winner = best?.experiment
  if (!winner) return []
  if (!codeIn(notebook, winner)) return asideRow(winner.edited && `its code is not known: ${unknownCodeText(winner)}`)
  return [
    ...asideRow(winner.command && `it ran as: ${winner.command}`),
    ...(drift?.length ? [row(["!", "warning"], "", driftText(drift))] : asideRow(driftText(drift))),
    ...asideRow(drift?.length !== 0 && `to get it back: ${restoreCommand(winner)}`),
  ]
}

function asideRow(text: string | false | undefined): Row[] {
  return text ? [row([" ", "muted"], "", text)] : []
}

function approachRow({ approach, depth, experiments }: ApproachNode): Row {
  const { title, description, left } = approach
  const state = approachState(approach)
  const tried = experiments.length > 0 && count(experiments.length, "experiment")
  const detail = say.joined(" · ", state, tried, left?.reason ?? description)
  return row(LOOKS[state], title, detail, Math.min(depth, DEEPEST))
}

/** Makes the row of an experiment, which is judged in the series of the main metric that it belongs to. */
function experimentRows(notebook: Notebook, main: Metric | undefined): (experiment: Experiment) => Row {
  const allSeries = main?.series ?? []
  const records = new Set(
    allSeries
      .flatMap(({ records, baseline }) => records.filter((point) => point !== baseline))
      .map(({ experiment }) => experiment),
  )
  return (experiment) => {
    const { id, name, status, metrics, params, summary, discarded } = experiment
    const series = allSeries.findLast((each) => each.has(experiment))
    const value = series && (metrics[series.label] as number)
    const baseline = status === "success" ? series?.baseline : undefined
    const breaches = baseline && series && say.breachesText(series.breaches(experiment))
    const values = series ? say.pairs({ [series.label]: value }) : say.pairs(metrics, 3)
    const detail = say.joined(
      " · ",
      say.seriesWords(notebook, experiment),
      status !== "success" && say.outcomeWords(experiment),
      values && `${values} ${say.origin(experiment)}`,
      baseline && value !== undefined && baseline.experiment !== experiment && say.change(baseline.value, value),
      breaches,
      say.pairs(params, 4),
      say.onBranch(notebook, experiment),
      summary !== name && summary,
    )
    const look = records.has(experiment) ? "record" : discarded ? "discarded" : breaches ? "past_limit" : status
    return row(LOOKS[look], say.joined(" ", id, name !== id && name), detail)
  }
}
