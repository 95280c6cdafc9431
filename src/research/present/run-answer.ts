// What `research_run` answers: the end of the command's output, and one line on how the result stands.
import { stripVTControlCharacters } from "node:util"
import { clip, some } from "../../common/words.ts"
import type { AgentEvent, Goal } from "../journal/event.ts"
import { own, readMeasure } from "../journal/values.ts"
import type { NotebookBuilder } from "../notebook/builder.ts"
import { type Experiment, goalOf, metricsOf } from "../notebook/notebook.ts"
import { unitRemark } from "./answer.ts"
import * as say from "./phrases.ts"
import { verdict } from "./verdict.ts"

/** A failure needs more of the output to be understood. */
const SHOWN = { success: { lines: 10, bytes: 800 }, failure: { lines: 40, bytes: 3000 } }
const LINE_BYTES = 300
const MOST_NAMED = 8

/** The output's last lines, below a note on what was left out. */
export function outputEnd(output: string, file: string | undefined, succeeded: boolean): string {
  const most = SHOWN[succeeded ? "success" : "failure"]
  // A progress bar redraws its line after a carriage return.
  const lines = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .map((line) => line.slice(line.lastIndexOf("\r") + 1).trimEnd())
    .filter(Boolean)
  const shown = lines.slice(-most.lines).map((line) => clip(line, LINE_BYTES))
  while (Buffer.byteLength(shown.join("\n")) > most.bytes) shown.shift()
  const omitted = file ? `… (all of it is in ${file})` : shown.length < lines.length && "…"
  return say.joined("\n", omitted, ...shown)
}

export function unknownCodeWarning({ edited }: AgentEvent): string | undefined {
  return (
    edited &&
    `Warning: its code is unknown, since ${some(edited, 3)} changed while it ran. Run it again to keep its code.`
  )
}

/** What was measured, without any comparison. */
export function runResult({ experiment_id, status, summary, metrics = {} }: AgentEvent): string {
  const numbers = say.pairs(metrics, MOST_NAMED)
  return status === "success"
    ? `${experiment_id}: ${numbers}.`
    : `${experiment_id} failed: ${summary}. Found: ${numbers}.`
}

/** The notebook has `end` in it. With a goal, only its metric and any broken limit are named. */
export function runVerdict(builder: NotebookBuilder, sessionID: string, end: AgentEvent): string {
  const { notebook, experiments } = builder
  const experiment = experiments.own(sessionID, end.experiment_id)
  if (experiment?.status !== "success") return runResult(end)
  const goal = goalOf(notebook, sessionID)
  const measure = goal && readMeasure(own(end.metrics ?? {}, goal.metric))
  const verdicts = verdictsOf(builder, experiment, goal?.metric)
  const earlier = experiment.snapshot && experiments.repeatedBy(experiment)
  return say.joined(
    " ",
    measure && verdicts.length ? `${experiment.id}:` : runResult(end),
    ...verdicts,
    limitRanges(builder, experiment, goal),
    measure && unitRemark(builder, goal.metric, measure),
    earlier && `It repeats ${say.oneLine(earlier.id, 40)}.`,
    !goal && verdicts.length === 0 && 'To compare runs, give goal, such as "min wall_s".',
  )
}

/** How near repeated runs came to the goal's limits. */
function limitRanges({ notebook }: NotebookBuilder, experiment: Experiment, goal: Goal | undefined): string | false {
  const ranges = metricsOf(notebook, experiment).flatMap(({ key, label, unit }) => {
    const [low, high] = experiment.ranges?.get(label) ?? []
    if (low === undefined || high === undefined || !goal?.limits.some(({ metric }) => metric === key)) return []
    return `${say.oneLine(label, 60)} ${low < high ? `${say.figure(low)} to ` : ""}${say.amount(high, unit)}`
  })
  return ranges.length > 0 && `Its runs had ${ranges.join(", ")}.`
}

/** For the goal's metric or, without a goal, for the first that has a direction. */
function verdictsOf(builder: NotebookBuilder, experiment: Experiment, goalKey: string | undefined): string[] {
  return metricsOf(builder.notebook, experiment)
    .filter(({ key, better }) => (goalKey === undefined ? better : key === goalKey))
    .slice(0, 1)
    .flatMap((metric) => {
      const point = metric.counted.findLast((each) => each.experiment === experiment)
      return point ? [verdict(builder, metric, point)] : []
    })
}
