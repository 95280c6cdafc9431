// The part of the fold that follows experiments from start to end, and their values into metrics.

import { type Measure, readMeasure } from "../input/values.ts"
import type { AgentEvent, Outcome, Stamp } from "../journal/event.ts"
import { setupOf } from "./fingerprint.ts"
import { Metric } from "./metric.ts"
import type { Approach, Experiment, Notebook } from "./notebook.ts"
import { Register } from "./register.ts"

type Links = Pick<Experiment, "approach" | "hypothesis">

export class Experiments extends Register<Experiment> {
  private readonly running = new Map<string, Set<Experiment>>()
  /** For each session, the last experiment that its end cut short. After a mere reload, the result still comes. */
  private readonly cutShort = new Map<string, Experiment>()
  private readonly bySetup = new Map<string, Experiment[]>()

  constructor(private readonly notebook: Notebook) {
    super("E", notebook.experiments)
  }

  start(event: AgentEvent, stamp: Stamp, id: string, links: Links): void {
    this.describe(this.own(stamp.session_id, id) ?? this.begin(id, stamp), event, links)
  }

  end(event: AgentEvent, stamp: Stamp, spareID: string, links: Links): void {
    const experiment = this.ending(stamp.session_id, event) ?? this.begin(event.experiment_id ?? spareID, stamp)
    const unfinished = experiment.ended === undefined
    this.describe(experiment, event, links)
    if (event.status && !unfinished) this.reconsider(experiment)
    experiment.status = (event.status as Outcome | undefined) ?? (unfinished ? "success" : experiment.status)
    experiment.summary = event.summary ?? experiment.summary
    experiment.commit ??= event.commit
    experiment.ended ??= stamp.ts
    this.running.get(experiment.session_id)?.delete(experiment)

    const earlier = unfinished ? Object.entries(experiment.metrics) : []
    let { better } = event
    for (const [label, value] of earlier) {
      if (typeof value === "number") this.notebook.metrics.get(label)?.add({ ...stamp, value, experiment })
    }
    for (const [key, given] of Object.entries(event.metrics ?? {})) {
      const measure = readMeasure(given)
      if (!measure) {
        report(experiment, key, given)
        continue
      }
      const metric = this.record(key, measure, stamp, { experiment })
      metric.better = better ?? metric.better
      better = undefined
    }
  }

  /** A value that is logged while one experiment runs is that experiment's. */
  measure({ key = "", value, unit, better, experiment_id }: AgentEvent, stamp: Stamp, approach?: Approach): void {
    const running = this.running.get(stamp.session_id)
    const [sole] = running?.size === 1 ? running : []
    const experiment = this.find(stamp.session_id, experiment_id) ?? sole
    const metric =
      value === undefined ? this.metric(key, unit) : this.record(key, { value, unit }, stamp, { experiment, approach })
    metric.better = better ?? metric.better
  }

  abandon(sessionID: string): void {
    for (const experiment of this.running.get(sessionID) ?? []) {
      experiment.status = "no_result"
      this.cutShort.set(sessionID, experiment)
    }
    this.running.delete(sessionID)
  }

  /** The experiment that an `experiment_end` means. Without an id, it is the latest that runs, of that name if given. */
  ending(sessionID: string, { experiment_id, name }: AgentEvent): Experiment | undefined {
    const named = this.find(sessionID, experiment_id)
    // Under another name, another session's experiment is not the one meant.
    if (named) return named.session_id === sessionID || !name || name === named.name ? named : undefined
    const wanted = experiment_id ?? name
    const candidates = [this.cutShort.get(sessionID), ...(this.running.get(sessionID) ?? [])]
    return candidates.findLast((other) => other && !other.ended && (wanted === undefined || other.name === wanted))
  }

  /** The latest other experiment with the same name and parameters. */
  twin(experiment: Experiment): Experiment | undefined {
    const setup = setupOf(experiment)
    return this.bySetup.get(setup)?.findLast((other) => other !== experiment && setupOf(other) === setup)
  }

  /** The metric that a value belongs to. One without a unit joins the first metric of its key. */
  metricFor(key: string, unit: string | undefined): Metric | undefined {
    const first = this.notebook.metrics.get(key)
    return unit && first?.unit && first.unit !== unit ? this.notebook.metrics.get(`${key} (${unit})`) : first
  }

  private metric(key: string, unit: string | undefined): Metric {
    const { metrics } = this.notebook
    const metric = this.metricFor(key, unit) ?? new Metric(key, metrics.has(key) ? `${key} (${unit})` : key)
    metric.unit ??= unit
    metric.better ??= metrics.get(key)?.better
    metrics.set(metric.label, metric)
    return metric
  }

  private record(
    key: string,
    { value, unit }: Measure,
    stamp: Stamp,
    owners: { experiment?: Experiment; approach?: Approach },
  ): Metric {
    const metric = this.metric(key, unit)
    if (owners.experiment) report(owners.experiment, metric.label, value)
    metric.add({ ...stamp, value, ...owners })
    return metric
  }

  private begin(id: string, stamp: Stamp): Experiment {
    const experiment = this.add({ id, ...stamp, name: id, status: "running", params: {}, metrics: {} })
    this.running.set(stamp.session_id, (this.running.get(stamp.session_id) ?? new Set()).add(experiment))
    return experiment
  }

  private describe(experiment: Experiment, { name, params }: AgentEvent, { approach, hypothesis }: Links): void {
    experiment.approach = approach ?? experiment.approach
    experiment.hypothesis = hypothesis ?? experiment.hypothesis
    if (!name && !params) return
    experiment.name = name ?? experiment.name
    experiment.params = params ?? experiment.params
    if (experiment.status === "success") this.reconsider(experiment)
    const setup = setupOf(experiment)
    const same = this.bySetup.get(setup)
    if (same) same.push(experiment)
    else this.bySetup.set(setup, [experiment])
  }

  private reconsider({ metrics }: Experiment): void {
    for (const label of Object.keys(metrics)) this.notebook.metrics.get(label)?.reconsider()
  }
}

// Not an assignment, which a key of `__proto__` would turn into something else.
function report({ metrics }: Experiment, label: string, value: unknown): void {
  Object.defineProperty(metrics, label, { value, enumerable: true, writable: true, configurable: true })
}
