// What a logged event is told in return: how it stands against what the project already knows.
import { some } from "../../common/words.ts"
import { type AgentEvent, goalIn } from "../journal/event.ts"
import { type Measure, readMeasure } from "../journal/values.ts"
import type { NotebookBuilder } from "../notebook/builder.ts"
import type { Metric } from "../notebook/metric.ts"
import { goalOf, keysOf, metricsOf } from "../notebook/notebook.ts"
import type { Resolved } from "../notebook/resolve.ts"
import { unitInKey } from "../notebook/units.ts"
import * as say from "./phrases.ts"
import { bestSoFar, verdict } from "./verdict.ts"

const MOST_COMPARED = 4

export function heading({ event, isUpdate }: Resolved): string {
  const { type, id, key, experiment_id, blocker_id } = event
  const goal = goalIn(event)
  if (goal) return `Goal: ${say.goalText(goal)}.`
  const name = say.oneLine(id ?? key ?? experiment_id ?? blocker_id ?? "", 80)
  return `${say.joined(" ", isUpdate ? "Updated" : "Logged", type, name)}.`
}

export class Answers {
  /** The labels of the metrics whose direction has been asked for. Each is asked for once. */
  private readonly asked = new Set<string>()

  /** The sentences that follow the heading. The notebook has the event in it. */
  about(builder: NotebookBuilder, sessionID: string, { event, isUpdate, warnings }: Resolved): string {
    const sentences =
      event.type === "experiment_start"
        ? [alreadyTried(builder, sessionID, event)]
        : event.type === "goal"
          ? [newSeries(builder, event)]
          : this.results(builder, sessionID, event, isUpdate)
    return say.joined(" ", ...sentences, ...warnings)
  }

  private results(builder: NotebookBuilder, sessionID: string, event: AgentEvent, isUpdate: boolean): Sentence[] {
    if (event.type !== "experiment_end" && event.type !== "metric") return []
    const { experiments, notebook } = builder
    const isEnd = event.type === "experiment_end"
    const experiment = isEnd
      ? experiments.find(sessionID, event.experiment_id)
      : experiments.measuring(sessionID, event)
    const values = valuesOf(event)
    const metrics = isEnd ? metricsOf(notebook, experiment) : namedMetric(builder, event)

    // A result that has the goal's metric is answered about that alone.
    const goal = goalOf(notebook, sessionID)
    const ofGoal = metrics.filter(({ key }) => key === goal?.metric)
    const shown = ofGoal.length ? ofGoal : metrics
    const goalKeys = goal && ofGoal.length ? keysOf(goal) : undefined
    const counts = isEnd ? experiment?.status === "success" : values.length > 0
    const words = Object.entries(event.metrics ?? {}).filter(([, value]) => !readMeasure(value))
    return [
      isEnd && !counts && shown.length > 0 && `As a ${resultNoun(event)} it cannot be best.`,
      ...shown.slice(0, MOST_COMPARED).map((metric) => {
        const point = counts && metric.counted.findLast((each) => each.experiment === experiment)
        return point ? verdict(builder, metric, point, isUpdate) : bestSoFar(notebook, metric)
      }),
      ...values
        .filter(([key]) => goalKeys?.includes(key) ?? true)
        .flatMap(([key, measure]) => unitRemark(builder, key, measure) ?? [])
        .slice(0, MOST_COMPARED),
      isEnd && directionKept(builder, event),
      this.question(shown),
      words.length > 0 && `Warning: not a number, so not compared: ${say.pairs(Object.fromEntries(words), 4)}.`,
    ]
  }

  private question(metrics: Metric[]): Sentence {
    const unasked = metrics.filter(({ better, label }) => !better && !this.asked.has(label))
    if (unasked.length === 0) return undefined
    for (const { label } of unasked) this.asked.add(label)
    const names = unasked.map(({ label }) => say.oneLine(label, 60))
    return `Is lower or higher better for ${some(names, MOST_COMPARED)}? To track a best, log {type: "metric", key, better} once.`
  }
}

type Sentence = string | false | undefined

/** The metric of a `metric` event: the one that its value went into, or else the first of its key. */
function namedMetric({ metrics }: NotebookBuilder, { key = "", value, unit }: AgentEvent): Metric[] {
  const placed = value === undefined ? undefined : metrics.find(key, { value, unit })
  return placed ? [placed.metric] : metrics.ofKey(key).slice(0, 1)
}

function resultNoun({ status, discarded }: AgentEvent): string {
  return discarded ? "discarded run" : status === "failure" ? "failure" : "partial result"
}

function alreadyTried({ experiments, notebook }: NotebookBuilder, sessionID: string, { id }: AgentEvent): Sentence {
  const started = experiments.own(sessionID, id)
  const earlier = started && experiments.repeatedBy(started)
  return earlier && `Already tried as ${say.oneLine(say.experimentText(earlier, notebook, sessionID), 400)}.`
}

function newSeries({ notebook }: NotebookBuilder, { key = "" }: AgentEvent): string {
  const earlier = notebook.metrics.get(key)?.previous ? " Earlier results stay, as a series of their own." : ""
  return `The next result is the baseline.${earlier}`
}

function valuesOf({ key, value, unit, metrics = {} }: AgentEvent): [key: string, measure: Measure][] {
  if (key !== undefined) return value === undefined ? [] : [[key, { value, unit }]]
  return Object.entries(metrics).flatMap(([key, given]): [string, Measure][] => {
    const measure = readMeasure(given)
    return measure ? [[key, measure]] : []
  })
}

/** Says so if a value was kept apart from its key's other values, or if its unit was a guess. */
export function unitRemark({ metrics }: NotebookBuilder, key: string, measure: Measure): string | undefined {
  const metric = metrics.find(key, measure)?.metric
  const [first] = metrics.ofKey(key)
  if (!metric || !first) return undefined
  const sent = `${say.oneLine(key, 60)} ${say.amount(measure.value, measure.unit)}`
  if (metric !== first) {
    const others = first.unit ? `are in ${say.oneLine(first.unit, 20)}` : "have no unit"
    return `Warning: ${sent} is not compared with the earlier values that ${others}. Keep to one unit.`
  }
  const isGuess = !measure.unit && measure.value !== 0 && metric.unit && !metric.isUnitDeclared && !unitInKey(key)
  return isGuess ? `Took ${sent} to be in ${say.oneLine(metric.unit ?? "", 20)}.` : undefined
}

function directionKept({ experiments }: NotebookBuilder, event: AgentEvent): Sentence {
  const metric = experiments.firstMetric(event.metrics ?? {})
  if (!event.better || !metric?.better || metric.better === event.better) return undefined
  return `For ${say.oneLine(metric.key, 60)}, ${metric.better} stays better. To set a direction, log {type: "metric", key, better}.`
}
