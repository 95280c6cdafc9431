// The `todowrite` tool, for models and prompts that know only that name. It writes the same plan as `tasks`.
import { readTodos } from "../../plan/input/read-edit.ts"
import { PRIORITIES } from "../../plan/model/fields.ts"
import { listOf, text } from "./schema.ts"
import type { EditPlan } from "./tasks.ts"
import type { Tool } from "./tool.ts"

const fields = {
  content: text,
  status: { type: "string", enum: ["pending", "in_progress", "completed", "cancelled"] },
  priority: { type: "string", enum: PRIORITIES },
  activeForm: text,
}

export function todowriteDescription(besideTasks: boolean): string {
  const steer = besideTasks ? " Prefer the tasks tool: it keeps the same plan and takes only what changed." : ""
  return `Replace the whole todo list, which the user sees live.${steer}`
}

export function todowriteTool(editPlan: EditPlan, besideTasks: boolean): Tool {
  return {
    name: "todowrite",
    description: todowriteDescription(besideTasks),
    commands: "optional",
    schema: { type: "object", properties: { todos: listOf(fields, ["content", "status"]) }, required: ["todos"] },
    run: (input, call) => editPlan(call, input, readTodos),
  }
}
