// The `tasks` tool. Every byte of its description and schema is sent with each model request.
import { type Edit, readEdit } from "../../plan/input/read-edit.ts"
import { OPTIONAL_FIELDS, PRIORITIES, type ValueOfKind } from "../../plan/model/fields.ts"
import { STATUSES } from "../../plan/model/task.ts"
import { listOf, text, texts } from "./schema.ts"
import type { Answer, Call, Tool } from "./tool.ts"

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

/** Reads a call's input with `parse`, applies it to the session's plan, and answers. */
export type EditPlan = (call: Call, input: unknown, parse: (input: unknown) => Edit) => Promise<Answer>

function describe(howChecksRun: string): string {
  return (
    'Keep the plan for work of 3+ steps; the user sees it live. tasks sets the list. done ("T1" or "T1,T2") finishes ' +
    "tasks and starts the next. update changes only the given fields (a new id adds a task), remove deletes, {} reads. " +
    "open makes a .md checklist the plan and ticks it. " +
    `check: shell command, safe to repeat, exits 0 once its task is done; ${howChecksRun}. ` +
    "If stuck, set blocked with a note. Send changes in the same message as your real work."
  )
}

export function tasksTool(editPlan: EditPlan): Tool {
  return {
    name: "tasks",
    description: describe("done runs it for you, after earlier calls"),
    whileObserving: describe("run exactly that before done"),
    commands: "optional",
    schema: {
      type: "object",
      properties: {
        tasks: listOf(fields, ["id", "summary"]),
        update: listOf({ ...fields, clear: texts }, ["id"]),
        remove: texts,
        done: text,
        open: text,
      },
    },
    run: (input, call) => editPlan(call, input, readEdit),
  }
}
