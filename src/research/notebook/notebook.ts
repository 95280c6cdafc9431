// A journal is one session's log of events. The notebook is what all of a project's journals add up to.
import { groupBy } from "../../common/group-by.ts"
import type { Fields } from "../../common/loose.ts"
import type { ApproachStatus, ExperimentOutcome, Goal, Range, Stamp } from "../journal/event.ts"
import type { Skipped } from "../journal/journal.ts"
import type { Metric } from "./metric.ts"

export interface NotebookItem extends Stamp {
  /** Unique within its session only. */
  id: string
}

export interface Approach extends NotebookItem {
  title: string
  description?: string
  status: ApproachStatus
  parent?: Approach
  /** The pivot that led away from it, until it is taken up again. */
  left?: Direction
}

export interface Hypothesis extends NotebookItem {
  text: string
  status?: string
  approach?: Approach
}

export interface Experiment extends NotebookItem {
  /** Its place in the project, from 1, in the order of starting. */
  number: number
  name: string
  /** `no_result`: its session or its host ended while it ran. */
  status: ExperimentOutcome | "running" | "no_result"
  approach?: Approach
  hypothesis?: Hypothesis
  params: Fields
  /** Numbers by their metric's label, and whatever else was reported. */
  metrics: Fields
  summary?: string
  ended?: string
  /** The session that logged its result, if that is not the one that started it. */
  endedBy?: string
  /** A `failure` that was a valid run, but is not to count. */
  discarded?: boolean
  /** Logbook ran `command` and read the numbers. Otherwise they are what the agent reported. */
  measured: boolean
  command?: string
  /** If the command ran several times: how often, and each metric's lowest and highest value by its label. */
  runs?: number
  ranges?: Map<string, Range>
  /** Each run's value, in the order of running. */
  samples?: Map<string, number[]>
  /** The commit that was checked out. If `dirty`, the code that ran was another. */
  commit?: string
  dirty?: boolean
  branch?: string
  /** The commit that holds the code exactly as it ran. */
  snapshot?: string
  /** Equal for snapshots that differ only in what earlier runs wrote. */
  codeID?: string
  /** The files that were edited while it ran, and the commit that holds the code from its start. */
  edited?: string[]
  startSnapshot?: string
  /** Another experiment has its id. */
  sharesID?: boolean
  /** Equal for repeats of one experiment. */
  fingerprint: string
}

export interface Decision extends Stamp {
  question?: string
  choice?: string
  alternatives?: string[]
  reasoning?: string
}

export interface Insight extends Stamp {
  text: string
  evidence?: string
}

export interface Direction extends Stamp {
  from?: string
  to?: string
  reason?: string
  from_approach_id?: string
  to_approach_id?: string
}

export interface Blocker extends NotebookItem {
  title: string
  description?: string
  severity?: string
  status: "open" | "resolved"
  fix?: string
  impact?: string
}

/** What a session has worked on. */
export interface Focus {
  /** The approaches that it touched, the latest last. */
  approaches: Set<Approach>
  latest: string
  /** The metric of the latest goal that it set. */
  goalKey?: string
}

export interface Notebook {
  approaches: Approach[]
  hypotheses: Hypothesis[]
  experiments: Experiment[]
  /** Each metric's latest series, by its label. */
  metrics: Map<string, Metric>
  /** The goal that was set last. */
  goal?: Goal
  /** The git branches that experiments ran on. */
  gitBranches: Set<string>
  /** The files that runs wrote themselves. */
  outputs: Set<string>
  decisions: Decision[]
  insights: Insight[]
  directions: Direction[]
  blockers: Blocker[]
  /** The sessions that have findings, the one that logged last at the end. */
  sessions: Map<string, Focus>
  skipped: Skipped
}

export function emptyNotebook(): Notebook {
  return {
    approaches: [],
    hypotheses: [],
    experiments: [],
    metrics: new Map(),
    gitBranches: new Set(),
    outputs: new Set(),
    decisions: [],
    insights: [],
    directions: [],
    blockers: [],
    sessions: new Map(),
    skipped: { count: 0, first: [] },
  }
}

export function hasFindings({ sessions }: Notebook): boolean {
  return sessions.size > 0
}

export function openBlockers({ blockers }: Notebook): Blocker[] {
  return blockers.filter(({ status }) => status === "open")
}

/** An active approach that a pivot has led away from is "left". */
export function approachState({ status, left }: Approach): ApproachStatus | "left" {
  return left && status === "active" ? "left" : status
}

/** The active approach that was touched last: by this session if it has one, or else by any. */
export function activeApproach({ sessions }: Notebook, sessionID?: string): Approach | undefined {
  const own = sessionID === undefined ? undefined : sessions.get(sessionID)
  return [...sessions.values(), ...(own ? [own] : [])]
    .flatMap(({ approaches }) => [...approaches])
    .findLast((approach) => approachState(approach) === "active")
}

/** The goal that a session follows: that of the metric which it last set one for, or else the project's latest. */
export function goalOf({ sessions, metrics, goal }: Notebook, sessionID?: string): Goal | undefined {
  const key = sessionID === undefined ? undefined : sessions.get(sessionID)?.goalKey
  return (key === undefined ? undefined : metrics.get(key)?.goal) ?? goal
}

/** The keys of a goal's metric and of its limits' metrics. */
export function keysOf(goal: Goal): string[] {
  return [goal, ...goal.limits].map(({ metric }) => metric)
}

/** The metrics that an experiment has a number for. */
export function metricsOf({ metrics }: Notebook, experiment: Experiment | undefined): Metric[] {
  const labels = Object.keys(experiment?.metrics ?? {}).filter(
    (label) => typeof experiment?.metrics[label] === "number",
  )
  return labels.flatMap((label) => metrics.get(label) ?? [])
}

/** Whether one of the experiment's metrics has had a new baseline since. */
export function isOfEarlierSeries(notebook: Notebook, experiment: Experiment): boolean {
  return metricsOf(notebook, experiment).some((metric) => metric.previous && !metric.has(experiment))
}

/** The goal's metric first, then those that it limits, those of other goals, those with a direction, and the rest. */
export function rankedMetrics(notebook: Notebook, sessionID?: string): Metric[] {
  const followed = goalOf(notebook, sessionID)
  const rank = ({ key, goal, better, lastExperiment }: Metric) => {
    // If the goal's key came in units that do not convert, the one in use leads.
    if (key === followed?.metric) return -(lastExperiment?.number ?? 0)
    if (followed?.limits.some(({ metric }) => metric === key)) return 1
    return goal ? 2 : better ? 3 : 4
  }
  return [...notebook.metrics.values()].sort((a, b) => rank(a) - rank(b))
}

/** The commit that holds an experiment's code, if one is known to. */
export function codeOf({ snapshot, commit, dirty, edited }: Experiment): string | undefined {
  return snapshot ?? (dirty || edited ? undefined : commit)
}

/** An experiment's git branch, where the notebook has several to tell apart. */
export function branchToName({ gitBranches }: Notebook, experiment: Experiment | undefined): string | undefined {
  return gitBranches.size > 1 ? experiment?.branch : undefined
}

export function isWithin(approach: Approach, ancestor: Approach): boolean {
  for (let step: Approach | undefined = approach; step; step = step.parent) if (step === ancestor) return true
  return false
}

export interface ApproachNode {
  approach: Approach
  depth: number
  experiments: Experiment[]
}

/** The approaches from top to bottom, each followed by those below it. */
export function approachTree({ approaches, experiments }: Notebook): ApproachNode[] {
  const known = new Set(approaches)
  const children = groupBy(approaches, ({ parent }) => (parent && known.has(parent) ? parent : undefined))
  const tried = groupBy(experiments, ({ approach }) => approach)
  const below = (parent: Approach | undefined, depth: number): ApproachNode[] =>
    (children.get(parent) ?? []).map((approach) => ({ approach, depth, experiments: tried.get(approach) ?? [] }))
  const nodes: ApproachNode[] = []
  const stack = below(undefined, 0).reverse()
  for (let node = stack.pop(); node; node = stack.pop()) {
    nodes.push(node)
    for (const child of below(node.approach, node.depth + 1).reverse()) stack.push(child)
  }
  return nodes
}
