// What a logged event is told in return: how it stands against what the project already knows.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { readMeasure } from "../input/values.ts"
import type { AgentEvent } from "../journal/event.ts"
import { type Fold, isWithin } from "../notebook/fold.ts"
import type { Metric, Point } from "../notebook/metric.ts"
import { openBlockers } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"

const MOST_COMPARED = 4

/** The event with the ids and the status that it left out, so that its line means the same to every reader. */
export function completed(fold: Fold, sessionID: string, event: AgentEvent, repairs: string[]): AgentEvent {
  const { type, id, title, text, description } = event
  if (type === "experiment_start") return { ...event, id: id ?? fold.experiments.freshID() }
  if (type === "experiment_end") {
    const experiment = fold.experiments.ending(sessionID, event)
    const status = event.status ?? (experiment?.ended ? experiment.status : "success")
    if (!event.status && !experiment?.ended) repairs.push("took the missing status as success")
    return { ...event, experiment_id: experiment?.id ?? event.experiment_id ?? fold.experiments.freshID(), status }
  }
  if (type === "blocker_resolved") {
    const blocker_id = event.blocker_id ?? fold.soleBlocker(sessionID)?.id
    if (blocker_id) return { ...event, blocker_id }
    const open = openBlockers(fold.notebook).map((blocker) => say.brief(`${blocker.id} ${blocker.title}`, 60))
    throw new Refusal(`blocker_resolved needs a blocker_id. Open blockers: ${some(open, 5) || "none"}.`)
  }
  if (id || (type !== "approach" && type !== "hypothesis" && type !== "blocker")) return event
  const wording = type === "hypothesis" ? "text" : "title"
  if (!title && !text && !description)
    throw new Refusal(`This ${type} needs a ${wording}, or the id of an earlier one.`)
  const register = { approach: fold.approaches, hypothesis: fold.hypotheses, blocker: fold.blockers }[type]
  return { ...event, id: register.freshID() }
}

/** Looks at the notebook before the event is in it. The result gives the answer once it is. */
export function prepareAnswer(
  fold: Fold,
  sessionID: string,
  event: AgentEvent,
): (after: Fold, asked: Set<string>) => string[] {
  const { type, id, experiment_id, blocker_id, key } = event
  const known = fold.subject(sessionID, event) ?? (type === "experiment_start" && fold.experiments.own(sessionID, id))
  const name = say.brief(id ?? key ?? experiment_id ?? blocker_id ?? "", 80)
  const heading = `${say.joined(" ", known ? "Updated" : "Logged", type, name)}.`
  const warnings = unknownReferences(fold, sessionID, event)
  const ending = type === "experiment_end" ? fold.experiments.ending(sessionID, event) : undefined
  // What was logged while the experiment ran only counts now.
  const pending = Object.entries(ending && !ending.ended ? ending.metrics : {})
  const metrics = Object.fromEntries([...pending, ...Object.entries(event.metrics ?? {})])
  const values = valuesOf({ ...event, metrics }).map((value) => ({
    ...value,
    best: fold.experiments.metricFor(value.key, value.unit)?.best,
  }))

  return (after, asked) => {
    const { experiments } = after
    const started = type === "experiment_start" ? experiments.own(sessionID, id) : undefined
    const twin = started && experiments.twin(started)
    const measured = values.flatMap(({ key, unit, ...rest }) => {
      const metric = experiments.metricFor(key, unit)
      return metric ? [{ metric, ...rest }] : []
    })
    const counts = type === "metric" || event.status === "success"
    const verdicts = measured.slice(0, MOST_COMPARED).map(({ metric, value, best }) => {
      const point = metric.counted.findLast((point) => type === "metric" || point.experiment?.id === experiment_id)
      return counts && point && point.value === value ? verdict(metric, point, best) : bestSoFar(metric)
    })
    const unasked = measured.map(({ metric }) => metric).filter(({ better, label }) => !better && !asked.has(label))
    for (const { label } of unasked) asked.add(label)
    return [
      heading,
      twin && `Already tried as ${say.brief(say.experimentText(twin), 400)}.`,
      started?.ended && `It has already ended (${started.status}); use a new id for a new run.`,
      !counts &&
        measured.length > 0 &&
        `As a ${event.status === "failure" ? "failure" : "partial result"} it cannot be best.`,
      ...verdicts,
      unasked.length > 0 && question(unasked),
      ...warnings,
    ].filter((sentence) => typeof sentence === "string")
  }
}

function valuesOf({ key, value, unit, metrics = {} }: AgentEvent): { key: string; value?: number; unit?: string }[] {
  if (key !== undefined) return [{ key, value, unit }]
  return Object.entries(metrics).flatMap(([key, given]) => {
    const measure = readMeasure(given)
    return measure ? [{ key, ...measure }] : []
  })
}

function verdict(metric: Metric, point: Point, before: Point | undefined): string | undefined {
  const { baseline, best } = metric
  const result = `${say.brief(metric.label, 60)} ${say.amount(point.value, metric.unit)}`
  if (!baseline || point === baseline) return `${result} is the baseline.`
  const fromBaseline = `${say.change(baseline.value, point.value)} from the baseline`
  if (!best) return `${result} is ${fromBaseline}.`
  const rival = best === point ? before : best
  if (!rival || (rival.experiment === point.experiment && point.experiment))
    return `${result} is the best, ${fromBaseline}.`
  const noise = metric.withinNoise(point.value, rival.value) ? ` That is within noise: ${say.spread(metric)}.` : ""
  const against = `${say.change(rival.value, point.value)} from ${say.valueBy(metric, rival)}`
  if (best === point)
    return `${result} is a new best: ${say.joined(", ", against, rival !== baseline && fromBaseline)}.${noise}`
  if (point.value === best.value) return `${result} equals the best, ${say.valueBy(metric, best)}.`
  return `${result} is worse than the best: ${against}.${noise}`
}

function bestSoFar(metric: Metric): string | undefined {
  return metric.best && `The best ${say.brief(metric.label, 60)} is ${say.valueBy(metric, metric.best)}.`
}

function question(metrics: Metric[]): string {
  const names = some(
    metrics.map(({ label }) => say.brief(label, 60)),
    MOST_COMPARED,
  )
  return `Is lower or higher better for ${names}? To track a best, log {type: "metric", key, better} once.`
}

function unknownReferences(fold: Fold, sessionID: string, event: AgentEvent): string[] {
  const { approaches, hypotheses, experiments, blockers } = fold
  const registers = {
    parent_id: approaches,
    approach_id: approaches,
    from_approach_id: approaches,
    to_approach_id: approaches,
    hypothesis_id: hypotheses,
    experiment_id: experiments,
    blocker_id: blockers,
  }
  const warnings = Object.entries(registers).flatMap(([field, register]) => {
    const id = event[field as keyof typeof registers]
    const whole = field === "experiment_id" && event.name
    return id && !whole && !register.find(sessionID, id) ? [`Warning: ${field} ${quote(id)} was never logged.`] : []
  })
  const parent = approaches.find(sessionID, event.parent_id)
  const child = parent && approaches.find(sessionID, event.id)
  if (child && child === fold.subject(sessionID, event) && isWithin(parent, child)) {
    warnings.push("Warning: an approach cannot be below itself, so its parent stays.")
  }
  const words = Object.entries(event.metrics ?? {}).filter(([, value]) => !readMeasure(value))
  if (words.length) warnings.push(`Warning: not a number, so not compared: ${say.pairs(Object.fromEntries(words), 4)}.`)
  return warnings
}
