// Applies what the notebook knows to a new event, before it is saved: the ids and the status that it left out are
// filled in, so that its line means the same to every reader.
import { Refusal } from "../../common/errors.ts"
import { quote, spelling } from "../../common/loose.ts"
import { clip, some } from "../../common/words.ts"
import { type AgentEvent, type Goal, goalEvent, goalIn } from "../journal/event.ts"
import type { NotebookBuilder } from "./builder.ts"
import { goalOf, isWithin, keysOf, openBlockers } from "./notebook.ts"

export interface Resolved {
  event: AgentEvent
  /** It changes an item that was logged before. */
  isUpdate: boolean
  /** Sentences about ids that did not mean what the agent may have thought. */
  warnings: string[]
  repairs: string[]
}

export function resolve(builder: NotebookBuilder, sessionID: string, sent: AgentEvent): Resolved {
  const resolved: Resolved = { event: { ...sent }, isUpdate: false, warnings: [], repairs: [] }
  const { event } = resolved
  const goal = goalIn(event)
  if (goal) return { ...resolved, event: { ...event, ...goalEvent(withKnownKeys(builder, goal), false) } }
  useGoalSpelling(builder, sessionID, resolved)
  if (event.type === "experiment_start") resolveStart(builder, sessionID, resolved)
  else if (event.type === "experiment_end") resolveEnd(builder, sessionID, resolved)
  else if (event.type === "blocker_resolved") event.blocker_id ??= soleBlockerID(builder, sessionID)
  else if (event.type === "metric") resolveMetric(builder, sessionID, resolved)
  else if (event.type === "approach" || event.type === "hypothesis" || event.type === "blocker") {
    const { type, title, text, description } = event
    if (!event.id && !title && !text && !description) {
      throw new Refusal(
        `This ${type} needs a ${type === "hypothesis" ? "text" : "title"}, or the id of an earlier one.`,
      )
    }
    const indexes = { approach: builder.approaches, hypothesis: builder.hypotheses, blocker: builder.blockers }
    event.id ??= indexes[type].freshID()
    resolved.isUpdate = builder.subject(sessionID, event) !== undefined
  }
  resolved.warnings.push(...referenceWarnings(builder, sessionID, sent))
  return resolved
}

/** A result for `Val loss` must not escape the goal `min val_loss` by becoming a metric of its own. */
function useGoalSpelling({ notebook }: NotebookBuilder, sessionID: string, { event, repairs }: Resolved): void {
  const goal = goalOf(notebook, sessionID)
  if (!goal) return
  const taken = new Set(Object.keys(event.metrics ?? {}))
  const respelled = (key: string) => {
    const wanted = keysOf(goal).find((each) => spelling(each) === spelling(key))
    if (!wanted || wanted === key || taken.has(wanted) || notebook.metrics.has(key)) return key
    taken.add(wanted)
    repairs.push(`read ${quote(key)} as ${wanted}`)
    return wanted
  }
  event.key &&= respelled(event.key)
  event.metrics &&= Object.fromEntries(Object.entries(event.metrics).map(([key, value]) => [respelled(key), value]))
}

function resolveStart({ experiments }: NotebookBuilder, sessionID: string, resolved: Resolved): void {
  const { event } = resolved
  const known = experiments.own(sessionID, event.id)
  if (known?.ended) {
    Object.assign(event, { id: experiments.freshID(), asked_id: known.id })
    resolved.warnings.push(`${clip(known.id, 40)} has already ended, so this is a new run.`)
  }
  event.id ??= experiments.freshID()
  resolved.isUpdate = known !== undefined && !known.ended
}

function resolveEnd({ experiments }: NotebookBuilder, sessionID: string, resolved: Resolved): void {
  const { event } = resolved
  const experiment = experiments.ending(sessionID, event)
  const other = experiment ? undefined : experiments.find(sessionID, event.experiment_id)
  if (!experiment && event.discarded && !event.metrics && !event.name) {
    throw new Refusal("To discard an earlier run, give its experiment_id.")
  }
  if (other) {
    const whose = other.session_id === sessionID ? "an earlier run" : "another session's run"
    resolved.warnings.push(`${clip(other.id, 40)} is ${whose}, which stays as it was.`)
  }
  event.experiment_id = experiment?.id ?? (other ? undefined : event.experiment_id) ?? experiments.freshID()
  resolved.isUpdate = experiment?.ended !== undefined
  if (event.status) return
  if (experiment?.ended) Object.assign(event, { status: experiment.status, discarded: experiment.discarded })
  else {
    event.status = "success"
    resolved.repairs.push("took the missing status as success")
  }
}

function resolveMetric(builder: NotebookBuilder, sessionID: string, { event, warnings }: Resolved): void {
  const named = builder.experiments.find(sessionID, event.experiment_id)
  if (named && !builder.experiments.measuring(sessionID, event)) {
    warnings.push(`${clip(named.id, 40)} is another session's run, which stays as it was.`)
  }
}

/** The goal in the notebook's spelling of its metrics: its `val_loss` may mean `Val loss`. */
export function withKnownKeys({ notebook: { metrics } }: NotebookBuilder, { metric, better, limits }: Goal): Goal {
  const known = (name: string) =>
    (metrics.get(name) ?? [...metrics.values()].find(({ key }) => spelling(key) === spelling(name)))?.key ?? name
  return { metric: known(metric), better, limits: limits.map((limit) => ({ ...limit, metric: known(limit.metric) })) }
}

function soleBlockerID(builder: NotebookBuilder, sessionID: string): string {
  const blocker = builder.soleBlocker(sessionID)
  if (blocker) return blocker.id
  const open = openBlockers(builder.notebook).map(({ id, title }) => clip(`${id} ${title}`, 60))
  throw new Refusal(`blocker_resolved needs a blocker_id. Open blockers: ${some(open, 5) || "none"}.`)
}

function referenceWarnings(builder: NotebookBuilder, sessionID: string, event: AgentEvent): string[] {
  const { approaches, hypotheses, experiments, blockers } = builder
  const indexes = {
    parent_id: approaches,
    approach_id: approaches,
    from_approach_id: approaches,
    to_approach_id: approaches,
    hypothesis_id: hypotheses,
    experiment_id: experiments,
    blocker_id: blockers,
  }
  const warnings = Object.entries(indexes).flatMap(([field, index]) => {
    const id = event[field as keyof typeof indexes]
    const needsNoStart = field === "experiment_id" && (event.name || experiments.ending(sessionID, event))
    return id && !needsNoStart && !index.find(sessionID, id) ? [`Warning: ${field} ${quote(id)} was never logged.`] : []
  })
  const parent = approaches.find(sessionID, event.parent_id)
  const child = parent && approaches.find(sessionID, event.id)
  if (child && child === builder.subject(sessionID, event) && isWithin(parent, child)) {
    warnings.push("Warning: an approach cannot be below itself, so its parent stays.")
  }
  return warnings
}
