// Every byte here is sent with each model request, so the words are few.
import { EVENT_TYPES, FIELDS } from "../../research/journal/event.ts"
import type { Research } from "../research.ts"
import type { Tool } from "./tool.ts"

export const RESEARCH_GUIDANCE =
  "When you experiment (tuning, benchmarking, comparing approaches), record each approach, experiment and finding " +
  "with research_log as it happens, and check research_recall before retrying an idea. Routine coding needs neither."

const text = { type: "string" }

const LOG_FIELDS = {
  type: { type: "string", enum: EVENT_TYPES },
  ...Object.fromEntries(Object.values(FIELDS).flatMap((fields) => fields.map((field) => [field, text]))),
  params: { type: "object" },
  metrics: { type: "object" },
  value: { type: "number" },
  better: { type: "string", enum: ["lower", "higher"] },
  alternatives: { type: "array", items: text },
}

const LOG_DESCRIPTION =
  "Log one research event. approach: title, status (active|succeeded|failed|abandoned|paused), description. " +
  "hypothesis, insight: text. experiment_start: name, params, approach_id. " +
  "experiment_end: experiment_id, status (success|failure|partial), metrics {key: number}, better (for the first), summary. " +
  "metric: key, value. decision: question, choice. direction: from, to, reason. blocker: title. " +
  "blocker_resolved: blocker_id, fix. Omit id to get one; reuse it to update."

export function researchTools(research: Research): Tool[] {
  return [
    {
      name: "research_log",
      description: LOG_DESCRIPTION,
      schema: { type: "object", properties: LOG_FIELDS, required: ["type"] },
      run: (input, { sessionID }) => research.log(sessionID, input),
    },
    {
      name: "research_recall",
      description: "Search this project's research from all sessions. {} gives a digest.",
      schema: { type: "object", properties: { query: text, approach: text, metric: text } },
      run: (input, { sessionID }) => research.recall(sessionID, input),
    },
  ]
}
