// What a project's journals add up to.
import type { Fields } from "../../common/loose.ts"
import type { ApproachStatus, Outcome, Stamp } from "../journal/event.ts"
import type { Metric } from "./metric.ts"

export interface Item extends Stamp {
  /** Unique within its session only. */
  id: string
}

export interface Approach extends Item {
  title: string
  description?: string
  status: ApproachStatus
  parent?: Approach
  /** The pivot that led away from it, until it is taken up again. */
  left?: Direction
}

export interface Hypothesis extends Item {
  text: string
  status?: string
  approach?: Approach
}

export interface Experiment extends Item {
  name: string
  /** `no_result`: its session ended while it ran. */
  status: Outcome | "running" | "no_result"
  approach?: Approach
  hypothesis?: Hypothesis
  params: Fields
  /** Numbers by their metric's label, and whatever else was reported. */
  metrics: Fields
  summary?: string
  commit?: string
  ended?: string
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

export interface Blocker extends Item {
  title: string
  description?: string
  severity?: string
  status: "open" | "resolved"
  fix?: string
  impact?: string
}

export interface Unreadable {
  file: string
  /** Absent when the whole file cannot be read. */
  line?: number
  reason: string
}

/** What a session has worked on. */
export interface Focus {
  /** The approaches that it touched, the latest last. */
  approaches: Set<Approach>
  latest: string
}

export interface Notebook {
  approaches: Approach[]
  hypotheses: Hypothesis[]
  experiments: Experiment[]
  /** By label. */
  metrics: Map<string, Metric>
  decisions: Decision[]
  insights: Insight[]
  directions: Direction[]
  blockers: Blocker[]
  /** The sessions that have findings, the one that logged last at the end. */
  sessions: Map<string, Focus>
  /** How many lines are unreadable, and where the first of them are. */
  skipped: { count: number; first: Unreadable[] }
}

export function emptyNotebook(): Notebook {
  return {
    approaches: [],
    hypotheses: [],
    experiments: [],
    metrics: new Map(),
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

/** The active approach that was touched last: by this session if it has one, or else by any. */
export function activeApproach({ sessions }: Notebook, sessionID?: string): Approach | undefined {
  const own = sessionID === undefined ? undefined : sessions.get(sessionID)
  return [...sessions.values(), ...(own ? [own] : [])]
    .flatMap(({ approaches }) => [...approaches])
    .findLast(({ status, left }) => status === "active" && !left)
}

/** The metrics, those with a direction first: they are the ones being optimised. */
export function rankedMetrics({ metrics }: Notebook): Metric[] {
  return [...metrics.values()].sort((a, b) => Number(!a.better) - Number(!b.better))
}

export interface Branch {
  approach: Approach
  depth: number
  experiments: Experiment[]
}

/** The approaches from top to bottom, each followed by those below it. */
export function approachTree({ approaches, experiments }: Notebook): Branch[] {
  const known = new Set(approaches)
  const children = groupBy(approaches, ({ parent }) => (parent && known.has(parent) ? parent : undefined))
  const tried = groupBy(experiments, ({ approach }) => approach)
  const below = (parent: Approach | undefined, depth: number): Branch[] =>
    (children.get(parent) ?? []).map((approach) => ({ approach, depth, experiments: tried.get(approach) ?? [] }))
  const branches: Branch[] = []
  const stack = below(undefined, 0).reverse()
  for (let branch = stack.pop(); branch; branch = stack.pop()) {
    branches.push(branch)
    for (const child of below(branch.approach, branch.depth + 1).reverse()) stack.push(child)
  }
  return branches
}

export function groupBy<Value, Key>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>()
  for (const value of values) {
    const key = keyOf(value)
    const group = groups.get(key)
    if (group) group.push(value)
    else groups.set(key, [value])
  }
  return groups
}
