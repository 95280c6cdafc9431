import { Refusal } from "../../common/errors.ts"
import { applyEdit } from "../../plan/edit/apply.ts"
import { type Edit, isRead, readEdit, readTodos } from "../../plan/input/read-edit.ts"
import { PRIORITIES, STATUSES } from "../../plan/model/task.ts"
import { describeOutcome, describePlan } from "../../plan/present/describe.ts"
import { markTold, seenByModel } from "../../plan/present/notes.ts"
import type { PlanStore } from "../../plan/store/store.ts"
import type { App } from "../app.ts"
import type { Options } from "../options.ts"
import type { Plans } from "../plans.ts"
import type { Call, Tool } from "./tool.ts"

const text = { type: "string" }
const texts = { type: "array", items: text }
const priority = { type: "string", enum: PRIORITIES }
const fields = {
  id: text,
  parent_id: text,
  status: { type: "string", enum: STATUSES },
  summary: text,
  note: text,
  priority,
  active_form: text,
  depends_on: texts,
}

function listOf(properties: object, required: string[]): object {
  return { type: "array", items: { type: "object", properties, required } }
}

export function tasksTool({ plans, options }: App): Tool {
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
    run: (input, call) => run(plans, options, () => readEdit(input), call),
  }
}

export function todowriteDescription(besideTasks: boolean): string {
  const steer = besideTasks ? " Prefer the tasks tool: it keeps the same plan and takes only what changed." : ""
  return `Replace the whole todo list, which the user sees live.${steer}`
}

export function todowriteTool({ plans, options }: App): Tool {
  const status = { type: "string", enum: ["pending", "in_progress", "completed", "cancelled"] }
  return {
    name: "todowrite",
    description: todowriteDescription(options.tasks),
    schema: {
      type: "object",
      properties: { todos: listOf({ content: text, status, priority, activeForm: text }, ["content", "status"]) },
      required: ["todos"],
    },
    run: (input, call) => run(plans, options, () => readTodos(input), call),
  }
}

async function run(plans: Plans, options: Options, read: () => Edit, { sessionID, callID }: Call): Promise<string> {
  try {
    const edit = read()
    const store = await plans.store(sessionID)
    if (!isRead(edit)) return await change(store, edit, callID)
    const plan = await store.open()
    // Without notes, reading is the one way for the model to learn of a person's edits.
    if (!options.injectEveryRound) markTold(store, plan)
    return [describePlan(plan.tasks), String(edit.repairs), plan.warning].filter(Boolean).join("\n")
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} The plan is unchanged.`) : error
  }
}

async function change(store: PlanStore, edit: Edit, call: string): Promise<string> {
  let result = ""
  const { warning } = await store.write((plan) => {
    const seen = edit.list ? seenByModel(plan, store.context.read().notes) : plan.tasks
    const outcome = applyEdit(plan.tasks, edit, seen)
    if (seen !== plan.tasks) edit.repairs.add("kept the edits that the user made meanwhile")
    result = describeOutcome(outcome)
    return { tasks: outcome.tasks, by: "agent", call }
  })
  return [result, String(edit.repairs), warning].filter(Boolean).join(" ")
}
