// The other words that a stored line may have for types, fields and statuses: other tools and people write journals too.
// They are part of the format, so changing one changes what old journals say. A word for models alone goes in `input/`.
import { Refusal } from "../../common/errors.ts"
import { type Fields, quote, spelling, vocabulary } from "../../common/loose.ts"
import {
  type ApproachStatus,
  type Better,
  type EventType,
  type ExperimentOutcome,
  FIELDS,
  type Field,
  JOURNAL_EVENT_TYPES,
} from "./event.ts"
import { isFiller } from "./values.ts"

const typeNamed = vocabulary<EventType>({
  approach: "",
  hypothesis: "",
  experiment_start: "start_experiment experiment_started",
  experiment_end: "end_experiment experiment_ended experiment_result",
  metric: "measurement",
  decision: "",
  insight: "finding observation",
  direction: "pivot direction_change",
  blocker: "",
  blocker_resolved: "resolve_blocker unblocked",
  goal: "",
})

export function readType(given: unknown): EventType {
  const type = typeof given === "string" && typeNamed(given)
  if (type) return type
  const fault = given === undefined ? "The type is missing" : `There is no type ${quote(given)}`
  throw new Refusal(`${fault}. The types are ${JOURNAL_EVENT_TYPES.join(", ")}.`)
}

export const approachStatusNamed = vocabulary<ApproachStatus>({
  active: "in_progress started running ongoing open exploring doing trying new",
  succeeded: "success successful done completed complete finished worked works",
  failed: "failure fail error dead_end",
  abandoned: "cancelled canceled dropped discarded rejected skipped stopped",
  paused: "on_hold parked blocked pending waiting deferred",
})

export const outcomeNamed = vocabulary<ExperimentOutcome>({
  success: "succeeded successful ok pass passed done completed complete finished keep kept improved",
  failure: "failed fail error errored crash crashed oom timeout timed_out diverged discard discarded rejected",
  partial: "inconclusive incomplete mixed partial_success interrupted aborted cancelled canceled stopped",
})

export const directionNamed = vocabulary<Better>({
  lower: "low min minimize minimise less smaller down decrease lower_is_better",
  higher: "high max maximize maximise more larger bigger greater up increase higher_is_better",
})

/** For each type, the keys that stand in for a field that is missing. */
const STAND_INS: Record<EventType, Partial<Record<Field, string[]>>> = {
  approach: { id: ["approach_id"], title: ["name", "text"], description: ["reason", "summary"], parent_id: ["parent"] },
  hypothesis: { id: ["hypothesis_id"], text: ["hypothesis", "title", "description", "summary"] },
  experiment_start: { id: ["experiment_id"], name: ["title", "description", "text"], params: ["parameters", "config"] },
  experiment_end: {
    experiment_id: ["id"],
    status: ["outcome"],
    summary: ["text", "description"],
    metrics: ["results"],
  },
  metric: { key: ["name", "metric"] },
  decision: { question: ["title"], choice: ["decision", "text"], reasoning: ["reason", "rationale"] },
  insight: { text: ["insight", "summary", "description", "title", "content"] },
  direction: { reason: ["reasoning", "text", "description"] },
  blocker: { id: ["blocker_id"], title: ["name", "text", "summary"] },
  blocker_resolved: { blocker_id: ["id"], fix: ["resolution", "text", "summary", "description"] },
  goal: { key: ["metric"] },
}

const KEYS = new Set<string>(["ts", "session_id", "source", "type", ...Object.values(FIELDS).flat()])
const KEY_BY_SPELLING = new Map([...KEYS].map((key) => [spelling(key), key]))

/** The fields that are not blank, under our spelling of their keys. */
export function byKey(fields: Fields): Map<string, unknown> {
  const given = new Map<string, unknown>()
  for (const [key, value] of Object.entries(fields)) {
    if (!isFiller(value)) given.set(KEYS.has(key) ? key : (KEY_BY_SPELLING.get(spelling(key)) ?? key), value)
  }
  return given
}

/** The key that holds a field: its own, or one that stands in for it. */
export function keyHolding(given: Map<string, unknown>, type: EventType, field: Field): string | undefined {
  return given.has(field) ? field : STAND_INS[type][field]?.find((other) => given.has(other))
}
