// The `tasks` tool. Every byte of its description and schema is sent with each model request.
import { readEdit } from "../../plan/input/read-edit.ts"
import { OPTIONAL_FIELDS, PRIORITIES, type ValueOfKind } from "../../plan/model/fields.ts"
import { STATUSES } from "../../plan/model/task.ts"
import { editAsAgent } from "../agent-edit.ts"
import type { App } from "../app.ts"
import { listOf, text, texts } from "./schema.ts"
import type { Tool } from "./tool.ts"

const KINDS: Record<keyof ValueOfKind, object> = {
  text,
  ids: texts,
  priority: { type: "string", enum: PRIORITIES },
  flag: { type: "boolean" },
}

const offered = OPTIONAL_FIELDS.filter(([, { input }]) => input === "offered")
const fields = {
  id: text,
  parent_id: text,
  status: { type: "string", enum: STATUSES },
  summary: text,
  ...Object.fromEntries(offered.map(([name, { kind }]) => [name, KINDS[kind]])),
}

export function tasksTool(app: App): Tool {
  return {
    name: "tasks",
    description:
      "Keep the plan for work of 3+ steps; the user sees it live. tasks replaces the list, update changes only the " +
      "given fields (a new id with a summary adds a task; clear unsets fields), remove deletes subtrees, {} reads. " +
      "After the first list send only what changed, in the same message as your next real tool call. " +
      "End each task done, cancelled, or blocked with a note.",
    schema: {
      type: "object",
      properties: {
        tasks: listOf(fields, ["id", "summary"]),
        update: listOf({ ...fields, clear: texts }, ["id"]),
        remove: texts,
      },
    },
    run: (input, call) => editAsAgent(app, call, input, readEdit),
  }
}
