// Every byte here is sent with each model request, so the words are few.

import { JOURNAL_EVENT_TYPES } from "../../research/journal/event.ts"
import type { Research } from "../research/research.ts"
import { text } from "./schema.ts"
import type { Tool } from "./tool.ts"

export const RESEARCH_GUIDANCE =
  "When you tune or compare approaches, log experiments and findings with the research tools. Not for routine coding."

const texts = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, text]))

// Some providers make a model write fields in the schema's order. One that the description names earlier would be lost.
// The description explains each of these. The journal's rarer fields, such as `severity`, are taken all the same.
const LOG_FIELDS = {
  type: { type: "string", enum: JOURNAL_EVENT_TYPES },
  ...texts("id experiment_id blocker_id title name text key"),
  value: { type: "number" },
  ...texts("question choice reasoning from to reason fix status description"),
  params: { type: "object" },
  metrics: { type: "object" },
  better: { type: "string", enum: ["lower", "higher"] },
  ...texts("summary approach_id parent_id evidence"),
}

const LOG_DESCRIPTION = `Keep a finding for later sessions. Send type and only its fields; a known id updates.
insight: text, evidence. hypothesis: text
decision: question, choice, reasoning
approach (groups runs): id, title, status active|succeeded|failed, description, parent_id
direction (a pivot): from, to, reason
blocker: title. blocker_resolved: blocker_id, fix
goal (starts a new baseline): text
Only if not using research_run:
experiment_start: name, params, approach_id
experiment_end: experiment_id or name, status success|failure|discarded (retracts any run), metrics {loss:0.3}, summary
metric: key, value, better`

const RUN_FIELDS = {
  ...texts("name command goal"),
  params: { type: "object" },
  approach_id: text,
  repeat: { type: "integer" },
}

const WHAT_A_RUN_DOES =
  'logs output like `loss: 0.3`, keeps the code in git, ranks it. Give goal once, like "min loss, time < 2000".'

const RUN_DESCRIPTION = `For an experiment, not shell: runs command after the message's earlier calls, ${WHAT_A_RUN_DOES} repeat: 5 tests noise.`

const OBSERVING_DESCRIPTION = `Run an experiment in shell, then send that exact command here (same message): ${WHAT_A_RUN_DOES} repeat: runs you made.`

export function researchTools(research: Research): Tool[] {
  return [
    {
      name: "research_run",
      description: RUN_DESCRIPTION,
      whileObserving: OBSERVING_DESCRIPTION,
      schema: { type: "object", properties: RUN_FIELDS, required: ["command"] },
      commands: "required",
      async run(input, call) {
        const { runExperiment } = await import("../research/run.ts")
        return { text: await runExperiment(research, input, call) }
      },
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
