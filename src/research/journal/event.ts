// The events of a journal. Its format is that of opencode-research-tracker, with more fields.

import { Refusal } from "../../common/errors.ts"
import type { Fields } from "../../common/loose.ts"
import { count } from "../../common/words.ts"

/** The largest line that is written to a journal. */
export const EVENT_BYTES = 64 * 1024

/** The metric that Logbook adds to each run: the seconds that its command took. */
export const WALL_TIME = "wall_s"

export const FIELDS = {
  approach: ["id", "title", "description", "status", "parent_id"],
  hypothesis: ["id", "text", "approach_id", "status"],
  experiment_start: ["id", "name", "approach_id", "hypothesis_id", "params"],
  experiment_end: ["experiment_id", "status", "summary", "metrics", "better"],
  metric: ["key", "value", "unit", "better", "approach_id"],
  decision: ["question", "choice", "alternatives", "reasoning"],
  insight: ["text", "evidence"],
  direction: ["from", "to", "reason", "from_approach_id", "to_approach_id"],
  blocker: ["id", "title", "description", "severity"],
  blocker_resolved: ["blocker_id", "fix", "impact"],
  goal: ["key", "better"],
} as const

export type EventType = keyof typeof FIELDS
export type Field = (typeof FIELDS)[EventType][number] | "commit"
export type Better = "lower" | "higher"
export type ApproachStatus = "active" | "succeeded" | "failed" | "abandoned" | "paused"
export type ExperimentOutcome = "success" | "failure" | "partial"

export const JOURNAL_EVENT_TYPES = Object.keys(FIELDS) as EventType[]

/** With these, one `experiment_end` can tell of a whole experiment. */
const MORE_FIELDS: Partial<Record<EventType, Field[]>> = {
  experiment_end: ["name", "params", "approach_id", "hypothesis_id", "commit"],
  metric: ["experiment_id"],
}

/** An event needs one of these. */
const CONTENT: Record<EventType, Field[]> = {
  approach: ["title", "description", "status", "parent_id"],
  hypothesis: ["text", "status", "approach_id"],
  experiment_start: ["name", "params", "id"],
  experiment_end: ["status", "summary", "metrics"],
  metric: ["value", "better", "unit"],
  decision: ["choice", "question", "reasoning"],
  insight: ["text", "evidence"],
  direction: ["to", "reason", "from", "to_approach_id", "from_approach_id"],
  blocker: ["title", "description", "severity"],
  blocker_resolved: ["blocker_id", "fix"],
  goal: ["key"],
}

export const COMPARISONS = ["<", "<=", ">", ">="] as const

/** A bound that a run must keep to be the best, such as `time < 2000`. */
export interface Limit {
  metric: string
  is: (typeof COMPARISONS)[number]
  value: number
  unit?: string
}

/** One metric to lower or raise, and limits on others. */
export interface Goal {
  metric: string
  better: Better
  limits: Limit[]
}

export type Range = [low: number, high: number]

/** The fields that Logbook works out itself. A model cannot set them, so its claim never passes for a measurement. */
export interface OwnFields {
  /** Of an `experiment_start`: the id that the agent asked for, which a finished experiment has. */
  asked_id?: string
  /** Logbook ran the command and read the numbers from its output. */
  measured?: boolean
  /** How often the command ran, if more than once, and the lowest and highest value of each metric. */
  runs?: number
  ranges?: Record<string, Range>
  /** Each run's value, in the order of running. */
  samples?: Record<string, number[]>
  /** The commit under `refs/logbook/` that holds the code as it ran. */
  snapshot?: string
  /** Equal for snapshots that differ only in what earlier runs wrote. */
  code_id?: string
  /** The files that the run wrote itself. */
  wrote?: string[]
  /** The files that were edited while it ran. Its code is then unknown, and `start_snapshot` only holds that of its start. */
  edited?: string[]
  start_snapshot?: string
  /** The work tree differed from `commit`. */
  dirty?: boolean
  branch?: string
  /** Of a `failure`: the run was valid, but is not to count. */
  discarded?: boolean
  /** Of a `goal`. */
  limits?: Limit[]
  new_series?: boolean
}

interface StructuredFields {
  params?: Fields
  metrics?: Fields
  value?: number
  better?: Better
  alternatives?: string[]
}

type TextFields = { [Name in Exclude<Field, keyof StructuredFields> | "command"]?: string }

/** Flat, as the model sends it and the journal holds it. A blank field is absent. */
export type AgentEvent = { type: EventType } & StructuredFields & TextFields & OwnFields

/** Where and when something was logged. */
export interface Stamp {
  session_id: string
  ts: string
}

/** A journal's line that matters to the notebook. */
export type JournalEntry = Stamp & { line: number; event: AgentEvent | { type: "session_start" | "session_end" } }

export function fieldsOf(type: EventType): Field[] {
  return [...FIELDS[type], ...(MORE_FIELDS[type] ?? [])]
}

/** Why the event says nothing, if it does not. */
export function whatIsMissing(event: AgentEvent): string | undefined {
  const { type } = event
  if (type === "goal" && !goalIn(event)) return "A goal needs a key, better and a list of limits."
  const lacksKey = type === "metric" && !event.key
  if (!lacksKey && CONTENT[type].some((field) => field in event)) return undefined
  return `${lacksKey ? "metric needs a key" : `This ${type} is empty`}. Its fields are ${FIELDS[type].join(", ")}.`
}

export function goalIn({ type, key, better, limits }: AgentEvent): Goal | undefined {
  return type === "goal" && key && better && limits ? { metric: key, better, limits } : undefined
}

/** With `newSeries`, the metric's later values get a new baseline and are not compared with its earlier ones. */
export function goalEvent({ metric, better, limits }: Goal, newSeries: boolean): AgentEvent {
  return { type: "goal", key: metric, better, limits, ...(newSeries && { new_series: true }) }
}

export function checkSize(event: object): void {
  const bytes = Buffer.byteLength(JSON.stringify(event))
  if (bytes <= EVENT_BYTES) return
  throw new Refusal(`An event is at most 64 kB, and this has ${count(bytes, "byte")}. Put long output in a file.`)
}
