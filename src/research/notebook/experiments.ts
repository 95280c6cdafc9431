// Follows experiments from start to end, and puts their values into metrics.
import type { Fields } from "../../common/loose.ts"
import type { AgentEvent, ExperimentOutcome, Range, Stamp } from "../journal/event.ts"
import { type Measure, own, readMeasure } from "../journal/values.ts"
import { fingerprintOf } from "./fingerprint.ts"
import { IdIndex } from "./id-index.ts"
import type { Metric } from "./metric.ts"
import type { Metrics } from "./metrics.ts"
import { type Experiment, isOfEarlierSeries, type Notebook } from "./notebook.ts"

type Links = Pick<Experiment, "approach" | "hypothesis">

export class Experiments extends IdIndex<Experiment> {
  /** For each session, its running experiments, each with the id that the agent gave it. */
  private readonly running = new Map<string, Map<Experiment, string>>()
  /** For each session, the last experiment that its end cut short. After a mere reload, the result still comes. */
  private readonly cutShort = new Map<string, Experiment>()
  private readonly byFingerprint = new Map<string, Experiment[]>()

  constructor(
    prefix: string,
    private readonly notebook: Notebook,
    private readonly metrics: Metrics,
  ) {
    super(prefix, notebook.experiments)
  }

  /** Starting a finished experiment again makes a new one. */
  start(event: AgentEvent, stamp: Stamp, id: string, links: Links): void {
    const known = this.own(stamp.session_id, id)
    this.describe(known && !known.ended ? known : this.begin(id, stamp, event.asked_id), event, links)
  }

  end(event: AgentEvent, stamp: Stamp, spareID: string, links: Links): void {
    const experiment = this.ending(stamp.session_id, event) ?? this.begin(event.experiment_id ?? spareID, stamp)
    if (!experiment.ended) this.finish(experiment, event, stamp)
    if (event.status) {
      // If the agent calls a failed run a success, that is its word and no longer our measurement.
      const hadFailed = experiment.status !== "success" && !experiment.discarded
      if (hadFailed && event.status === "success" && !event.measured) experiment.measured = false
      experiment.status = event.status as ExperimentOutcome
      experiment.discarded = (event.status === "failure" && event.discarded) || undefined
    }
    experiment.summary = event.summary ?? experiment.summary
    this.describe(experiment, event, links)
    for (const key in event.metrics) this.setValue(experiment, key, event.metrics[key], event)
    this.setDirection(event)
    this.refresh(experiment)
  }

  /** Gives a `metric` event's value to the experiment that it names, or to the only one that runs. False if none. */
  addValue(sessionID: string, event: AgentEvent, measure: Measure): boolean {
    const experiment = this.measuring(sessionID, event)
    if (!experiment) return false
    this.setNumber(experiment, event.key ?? "", measure, event)
    this.refresh(experiment)
    return true
  }

  abandon(sessionID: string): void {
    for (const experiment of this.runningIn(sessionID)) {
      experiment.status = "no_result"
      this.cutShort.set(sessionID, experiment)
    }
    this.running.delete(sessionID)
  }

  /** The sessions that have an experiment running. */
  busySessions(): string[] {
    return [...this.running].flatMap(([sessionID, experiments]) => (experiments.size > 0 ? sessionID : []))
  }

  runningIn(sessionID: string): Experiment[] {
    return [...(this.running.get(sessionID)?.keys() ?? [])]
  }

  /** The experiment that a `metric` event's value belongs to. */
  measuring(sessionID: string, { experiment_id }: AgentEvent): Experiment | undefined {
    const named = this.named(sessionID, experiment_id)
    if (named) return named.ended && named.session_id !== sessionID ? undefined : named
    return this.running.get(sessionID)?.size === 1 ? this.runningIn(sessionID)[0] : undefined
  }

  /**
   * The experiment that an `experiment_end` means; undefined if it tells of a new one. Without an id, it is the latest
   * that runs, of that name if one is given.
   */
  ending(sessionID: string, event: AgentEvent): Experiment | undefined {
    const named = this.named(sessionID, event.experiment_id)
    if (named) return isMeant(named, sessionID, event) ? named : undefined
    const wanted = event.experiment_id ?? event.name
    const candidates = [this.cutShort.get(sessionID), ...this.runningIn(sessionID)]
    return candidates.findLast((other) => other && !other.ended && (wanted === undefined || other.name === wanted))
  }

  /** The latest other experiment that this one repeats. One from before a change of the benchmark does not count. */
  repeatedBy(experiment: Experiment): Experiment | undefined {
    const { fingerprint } = experiment
    const same = this.byFingerprint.get(fingerprint)
    const latest = same?.findLast((each) => each !== experiment && each.fingerprint === fingerprint)
    return latest && !isOfEarlierSeries(this.notebook, latest) ? latest : undefined
  }

  /** The first metric of an `experiment_end`. A remark such as `device: "cuda"` is none, but `loss: "NaN"` is. */
  firstMetric(values: Fields): Metric | undefined {
    const isMetric = (key: string) => this.metrics.ofKey(key).length > 0 || /^-?(nan|inf)/i.test(String(values[key]))
    return this.metrics.ofKey(Object.keys(values).find(isMetric) ?? "")[0]
  }

  /** A running experiment also answers to the id that the agent asked for, as its end may be in the same message. */
  private named(sessionID: string, id: string | undefined): Experiment | undefined {
    const found = this.find(sessionID, id)
    if (!found?.ended) return found
    return [...(this.running.get(sessionID) ?? [])].findLast(([, asked]) => asked === id)?.[0] ?? found
  }

  private begin(id: string, { session_id, ts }: Stamp, askedID = id): Experiment {
    const number = this.notebook.experiments.length + 1
    const blank = { params: {}, metrics: {}, measured: false, fingerprint: "" }
    const namesake = this.find(session_id, id)
    const experiment = this.add({ id, session_id, ts, number, name: id, status: "running", ...blank })
    if (namesake) namesake.sharesID = experiment.sharesID = true
    this.running.set(session_id, (this.running.get(session_id) ?? new Map()).set(experiment, askedID))
    return experiment
  }

  /** Only the first end says which code ran. */
  private finish(
    experiment: Experiment,
    { commit, dirty, branch, snapshot, code_id, measured, runs, wrote = [], edited, start_snapshot }: AgentEvent,
    stamp: Stamp,
  ): void {
    Object.assign(experiment, {
      status: "success",
      ended: stamp.ts,
      commit,
      dirty,
      branch,
      snapshot,
      codeID: code_id,
      runs,
    })
    experiment.measured = measured === true
    if (edited) Object.assign(experiment, { edited, startSnapshot: start_snapshot })
    for (const path of wrote) this.notebook.outputs.add(path)
    if (stamp.session_id !== experiment.session_id) experiment.endedBy = stamp.session_id
    if (branch) this.notebook.gitBranches.add(branch)
    this.running.get(experiment.session_id)?.delete(experiment)
  }

  private describe(experiment: Experiment, event: AgentEvent, { approach, hypothesis }: Links): void {
    const { name, params, command, snapshot } = event
    experiment.approach = approach ?? experiment.approach
    experiment.hypothesis = hypothesis ?? experiment.hypothesis
    experiment.command ??= command
    if (!name && !params && !snapshot) return
    experiment.name = name ?? experiment.name
    experiment.params = params ?? experiment.params
    experiment.fingerprint = fingerprintOf(experiment)
    const same = this.byFingerprint.get(experiment.fingerprint)
    if (same) same.push(experiment)
    else this.byFingerprint.set(experiment.fingerprint, [experiment])
  }

  /** What is not a number is kept as it was reported, but never in the place of a number. */
  private setValue(experiment: Experiment, key: string, given: unknown, event: AgentEvent): void {
    const measure = readMeasure(given)
    if (measure) this.setNumber(experiment, key, measure, event)
    else if (typeof experiment.metrics[key] !== "number")
      store(experiment, key, typeof given === "number" ? String(given) : given)
  }

  private setNumber(experiment: Experiment, key: string, measure: Measure, event: AgentEvent): void {
    const { measured, ranges, samples = {} } = event
    const { metric, value } = this.metrics.place(key, measure)
    const before = experiment.metrics[metric.label]
    if (typeof before !== "number") metric.addExperiment(experiment)
    store(experiment, metric.label, value)
    if (!measured && before !== value) {
      experiment.measured = false
      experiment.ranges?.delete(metric.label)
      experiment.samples?.delete(metric.label)
    }
    const range = ranges && (own(ranges, key) as Range | undefined)
    if (!range) return
    const scale = value / measure.value || 1
    experiment.ranges = (experiment.ranges ?? new Map()).set(metric.label, [range[0] * scale, range[1] * scale])
    const values = (own(samples, key) as number[] | undefined)?.map((each) => each * scale)
    if (values) experiment.samples = (experiment.samples ?? new Map()).set(metric.label, values)
  }

  /** `better` is about the first metric. It does not name that metric, so it never changes a direction that is set. */
  private setDirection({ better, metrics }: AgentEvent): void {
    if (!better || !metrics) return
    const metric = this.firstMetric(metrics)
    if (metric && !metric.better) this.metrics.declare(metric.key, { better })
  }

  private refresh(experiment: Experiment): void {
    for (const label in experiment.metrics) this.notebook.metrics.get(label)?.refresh(experiment)
  }
}

/** Whether an `experiment_end` is about the experiment that has its id, and not about another run under that id. */
function isMeant(experiment: Experiment, sessionID: string, event: AgentEvent): boolean {
  const { name = experiment.name, params = experiment.params, metrics, discarded } = event
  const isOwn = experiment.session_id === sessionID
  if (!experiment.ended) return isOwn || name === experiment.name
  if (!isOwn && experiment.endedBy !== sessionID) return discarded === true && !metrics && name === experiment.name
  const wasDescribed = experiment.fingerprint !== ""
  if (!metrics || !wasDescribed) return true
  const isSameSetup = fingerprintOf({ ...experiment, name, params }) === experiment.fingerprint
  return isSameSetup || (name === experiment.name && onlyAdds(experiment, metrics))
}

/** Whether parameters and these values would only fill in what the experiment lacks. */
function onlyAdds({ params, metrics }: Experiment, values: Fields): boolean {
  const isKept = ([key, value]: [string, unknown]) => (own(metrics, key) ?? value) === value
  return Object.keys(params).length === 0 && Object.entries(values).every(isKept)
}

function store({ metrics }: Experiment, label: string, value: unknown): void {
  if (label !== "__proto__") metrics[label] = value
  else Object.defineProperty(metrics, label, { value, enumerable: true, writable: true, configurable: true })
}
