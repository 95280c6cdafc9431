// A call of `tasks` or `todowrite`: parse, apply, save, announce, answer.
import { Refusal } from "../common/errors.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { usedIDs } from "../plan/history/identity.ts"
import { type Edit, isRead } from "../plan/input/read-edit.ts"
import { byID } from "../plan/model/task.ts"
import { describePlan, describeResult } from "../plan/present/describe.ts"
import { markTold, seenByModel } from "../plan/present/notes.ts"
import type { Plan } from "../plan/store/store.ts"
import type { App } from "./app.ts"
import type { Call } from "./tools/tool.ts"

export async function editAsAgent(
  app: App,
  call: Call,
  input: unknown,
  parse: (input: unknown) => Edit,
): Promise<string> {
  try {
    const edit = parse(input)
    return await (isRead(edit) ? read(app, call, edit) : change(app, call, edit))
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} The plan is unchanged.`) : error
  }
}

async function change(app: App, { sessionID, callID, place }: Call, edit: Edit): Promise<string> {
  const store = await app.plans.store(sessionID)
  using locked = await store.lock()
  const before = locked.plan

  const seen = edit.list ? seenByModel(before, store.context.read().told) : before.tasks
  if (seen !== before.tasks) edit.repairs.add("kept the edits that the user made meanwhile")
  const result = applyEdit(before.tasks, edit, seen, usedIDs(before.changes))

  const { tasks, replaced } = result
  const after = await locked.save({ tasks, replaced, by: "agent", call: callID, place })

  announceBlocked(app, sessionID, before, after)

  return [describeResult(result), String(edit.repairs), after.warning].filter(Boolean).join(" ")
}

async function read({ plans, options }: App, { sessionID }: Call, { repairs }: Edit): Promise<string> {
  const store = await plans.store(sessionID)
  const plan = await store.open()
  // Without notes, reading is the one way for the model to learn of a person's edits.
  if (!options.injectEveryRound) markTold(store, plan)
  return [describePlan(plan.tasks), String(repairs), plan.warning].filter(Boolean).join("\n")
}

/** The store announces the change itself, as it does for every writer. */
function announceBlocked({ events }: App, sessionID: string, before: Plan, after: Plan): void {
  const earlier = byID(before.tasks)
  const tasks = after.tasks.filter(({ id, status }) => status === "blocked" && earlier.get(id)?.status !== "blocked")
  if (tasks.length > 0) events.emit("tasks.blocked", { sessionID, tasks })
}
