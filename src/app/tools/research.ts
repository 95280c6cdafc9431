// Every byte here is sent with each model request, so the words are few.

import { JOURNAL_EVENT_TYPES } from "../../research/journal/event.ts"
import type { Research } from "../research/research.ts"
import { runExperiment } from "../research/run.ts"
import { text } from "./schema.ts"
import type { Tool } from "./tool.ts"

export const RESEARCH_GUIDANCE =
  "When you tune or compare approaches, log experiments and findings with the research tools. Not for routine coding."

const texts = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, text]))

// Some providers make a model write fields in the schema's order. One that the description names earlier would be lost.
const LOG_FIELDS = {
  type: { type: "string", enum: JOURNAL_EVENT_TYPES },
  ...texts("id experiment_id blocker_id title name text key"),
  value: { type: "number" },
  ...texts("unit question choice from to reason fix status description"),
  params: { type: "object" },
  metrics: { type: "object" },
  better: { type: "string", enum: ["lower", "higher"] },
  ...texts("summary approach_id hypothesis_id parent_id from_approach_id to_approach_id"),
  alternatives: { type: "array", items: text },
  ...texts("reasoning evidence severity impact"),
}

const LOG_DESCRIPTION =
  "Log an event. approach: title, status (active|succeeded|failed|paused). " +
  "hypothesis, insight: text. goal (new baseline): text. experiment_start: name, params. " +
  "experiment_end: experiment_id, status (success|failure|partial|discarded), metrics, better (for the first). " +
  "metric: key, value. decision: question, choice. direction: from, to, reason. blocker: title. " +
  "blocker_resolved: blocker_id, fix. Reuse an id to update."

const RUN_FIELDS = {
  ...texts("name command goal"),
  params: { type: "object" },
  approach_id: text,
  repeat: { type: "integer" },
}

const RUN_DESCRIPTION =
  "For an experiment, not shell: runs command after the message's earlier calls, logs output lines like " +
  '`loss: 0.3` and the code, ranks it. Give goal once, like "min loss, time < 2000". repeat measures noise.'

const OBSERVING_DESCRIPTION =
  "Run an experiment in shell, then send that exact command here (same message): logs output lines like " +
  '`loss: 0.3` and the code, ranks it. Give goal once, like "min loss, time < 2000". repeat: runs you made.'

export function researchTools(research: Research): Tool[] {
  return [
    {
      name: "research_run",
      description: RUN_DESCRIPTION,
      whileObserving: OBSERVING_DESCRIPTION,
      schema: { type: "object", properties: RUN_FIELDS, required: ["command"] },
      commands: "required",
      run: async (input, call) => ({ text: await runExperiment(research, input, call) }),
    },
    {
      name: "research_log",
      description: LOG_DESCRIPTION,
      schema: { type: "object", properties: LOG_FIELDS, required: ["type"] },
      run: async (input, { sessionID }) => ({ text: await research.log(sessionID, input) }),
    },
    {
      name: "research_recall",
      description: "Search past research before a retry. {} gives a digest.",
      schema: { type: "object", properties: { query: text, approach: text, metric: text } },
      run: async (input, { sessionID }) => ({ text: await research.recall(sessionID, input) }),
    },
  ]
}
