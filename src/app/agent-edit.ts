// A call of `tasks` or `todowrite`: parse, apply, save, announce, answer. A task that has a check is finished in a
// second save, after the check, so that the plan is never locked while a command runs.
import { Refusal } from "../common/errors.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { finish, finishUnchecked, startNext } from "../plan/edit/finish.ts"
import { protectChecks } from "../plan/edit/protect.ts"
import { taskKeys, usedIDs } from "../plan/history/identity.ts"
import { type Edit, isRead } from "../plan/input/read-edit.ts"
import { byID, patched, type Task } from "../plan/model/task.ts"
import { settleGroups } from "../plan/model/tree.ts"
import { describePlan, describeResult } from "../plan/present/describe.ts"
import { markTold, seenByModel } from "../plan/present/notes.ts"
import type { Plan, PlanStore } from "../plan/store/store.ts"
import type { App } from "./app.ts"
import { describeChecks } from "./checks/answer.ts"
import { hasFailed, hasPassed, type Verdict } from "./checks/checks.ts"
import type { Call } from "./tools/tool.ts"

/** What the first save of a call has done. */
interface Applied {
  before: Plan
  plan: Plan
  dropped: Task[]
  /** The tasks that the call finishes once their checks have passed. */
  waiting: Task[]
}

export async function editAsAgent(
  app: App,
  call: Call,
  input: unknown,
  parse: (input: unknown) => Edit,
): Promise<string> {
  const edit = await refusingWhole(() => parse(input))
  const store = await app.plans.store(call.sessionID)
  if (isRead(edit)) return read(app, store, edit)

  const applied = await refusingWhole(() => apply(store, call, edit))
  announceBlocked(app, call.sessionID, applied)

  const { waiting, dropped } = applied
  const verdicts = new Map<string, Verdict>()
  let { plan } = applied
  try {
    for (const command of new Set(waiting.flatMap(({ check }) => check ?? []))) {
      const tasks = waiting.filter(({ check }) => check === command)
      verdicts.set(command, await app.checks.judge(call, applied.plan, command, tasks))
    }
  } finally {
    // What has passed is finished, also if a later check is denied or interrupted.
    if (waiting.length > 0) plan = await finishChecked(store, call, edit, applied, verdicts)
  }

  const result = [describeResult({ tasks: plan.tasks, dropped }), String(edit.repairs), plan.warning]
  return [result.filter(Boolean).join(" "), ...describeChecks(waiting, verdicts, plan.tasks)].join("\n")
}

async function refusingWhole<Result>(step: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await step()
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} The plan is unchanged.`) : error
  }
}

async function read({ options }: App, store: PlanStore, { repairs }: Edit): Promise<string> {
  const plan = await store.open()
  // Without notes, reading is the one way for the model to learn of a person's edits.
  if (!options.injectEveryRound) markTold(store, plan)
  return [describePlan(plan.tasks), String(repairs), plan.warning].filter(Boolean).join("\n")
}

/** Saves all of the edit that has no check to wait for. */
async function apply(store: PlanStore, { callID, place }: Call, edit: Edit): Promise<Applied> {
  using locked = await store.lock()
  const before = locked.plan

  const seen = edit.list ? seenByModel(before, store.context.read().told) : before.tasks
  if (seen !== before.tasks) edit.repairs.add("kept the edits that the user made meanwhile")
  const result = applyEdit(before.tasks, edit, seen, usedIDs(before.changes))
  protectChecks(before, result)
  const { tasks: finished, waiting } = finishUnchecked(before.tasks, result)
  const tasks = moveOn(finished, edit.done.length > 0 && waiting.length === 0)

  const plan = await locked.save({ tasks, replaced: result.replaced, by: "agent", call: callID, place })
  return { before, plan, dropped: result.dropped, waiting }
}

/** Finishes the waiting tasks whose checks have passed. One that someone has edited meanwhile is left as it is. */
async function finishChecked(
  store: PlanStore,
  { callID, place }: Call,
  edit: Edit,
  { plan: earlier, waiting }: Applied,
  verdicts: ReadonlyMap<string, Verdict>,
): Promise<Plan> {
  using locked = await store.lock()
  const { plan } = locked
  const now = byID(plan.tasks)
  const unchanged = waiting.filter(({ id, status, check }) => {
    const isSameTask = taskKeys(plan.changes).get(id) === taskKeys(earlier.changes).get(id)
    return isSameTask && now.get(id)?.status === status && now.get(id)?.check === check
  })
  const passed = unchanged.filter(({ check }) => !check || hasPassed(verdicts.get(check)))
  const disproved = byID(
    unchanged.filter(({ status, check = "" }) => status === "done" && hasFailed(verdicts.get(check))),
  )

  const reopened = plan.tasks.map((task) =>
    disproved.has(task.id) ? patched(task, { id: task.id, status: "in_progress" }) : task,
  )
  const finished = finish(reopened, new Set(passed.map(({ id }) => id)))
  const tasks = moveOn(finished, edit.done.length > 0 && passed.length > 0)
  return await locked.save({ tasks, by: "agent", call: callID, place })
}

/** Brings the groups up to date, and starts the next task if asked to. Only this says which tasks may be started. */
function moveOn(tasks: readonly Task[], starts: boolean): Task[] {
  const settled = settleGroups(tasks)
  return starts ? settleGroups(startNext(settled, () => true)) : settled
}

/** The store announces the change itself, as it does for every writer. */
function announceBlocked({ events }: App, sessionID: string, { before, plan }: Applied): void {
  const earlier = byID(before.tasks)
  const tasks = plan.tasks.filter(({ id, status }) => status === "blocked" && earlier.get(id)?.status !== "blocked")
  if (tasks.length > 0) events.emit("tasks.blocked", { sessionID, tasks })
}
