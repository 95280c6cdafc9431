// The other words that models use for types, fields and statuses.
import { vocabulary } from "../../common/loose.ts"
import type { ApproachStatus, Better, EventType, Field, Outcome } from "../journal/event.ts"

export const typeNamed = vocabulary<EventType>({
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
})

export const approachStatus = vocabulary<ApproachStatus>({
  active: "in_progress started running ongoing open exploring doing trying new",
  succeeded: "success successful done completed complete finished worked works",
  failed: "failure fail error dead_end",
  abandoned: "cancelled canceled dropped discarded rejected skipped stopped",
  paused: "on_hold parked blocked pending waiting deferred",
})

export const outcome = vocabulary<Outcome>({
  success: "succeeded successful ok pass passed done completed complete finished keep kept improved",
  failure: "failed fail error errored crash crashed oom timeout timed_out diverged discard discarded rejected",
  partial: "inconclusive incomplete mixed partial_success interrupted aborted cancelled canceled stopped",
})

export const direction = vocabulary<Better>({
  lower: "low min minimize minimise less smaller down decrease lower_is_better",
  higher: "high max maximize maximise more larger bigger greater up increase higher_is_better",
})

/** For each type, the keys that stand in for a field that is missing. */
export const STAND_INS: Record<EventType, Partial<Record<Field, string[]>>> = {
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
}
