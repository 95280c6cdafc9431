// The events that an agent logs. The journal's format is that of opencode-research-tracker.
import type { Fields } from "../../common/loose.ts"

/** The largest line that is written to a journal. */
export const EVENT_BYTES = 64 * 1024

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
} as const

export type EventType = keyof typeof FIELDS
export type Field = (typeof FIELDS)[EventType][number] | "commit"
export type Better = "lower" | "higher"
export type ApproachStatus = "active" | "succeeded" | "failed" | "abandoned" | "paused"
export type Outcome = "success" | "failure" | "partial"

export const EVENT_TYPES = Object.keys(FIELDS) as EventType[]

interface Structured {
  params?: Fields
  metrics?: Fields
  value?: number
  better?: Better
  alternatives?: string[]
}

/** Flat, as the model sends it and the journal holds it. A blank field is absent. */
export type AgentEvent = { type: EventType } & Structured & { [Name in Exclude<Field, keyof Structured>]?: string }

/** Where and when something was logged. */
export interface Stamp {
  session_id: string
  ts: string
}

export type Entry = Stamp & { line: number; event: AgentEvent | { type: "session_start" | "session_end" } }
