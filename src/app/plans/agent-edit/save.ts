// Applies and saves an agent's edit. A task that has a check is finished in a second save, after the check, so that
// the plan is never locked while a command runs.
import { applyEdit, type EditResult } from "../../../plan/edit/apply.ts"
import { finish, finishUnchecked, startNext } from "../../../plan/edit/finish.ts"
import { protectChecks } from "../../../plan/edit/protect.ts"
import { taskKeys, usedIDs } from "../../../plan/history/identity.ts"
import { type Edit, isRead } from "../../../plan/input/read-edit.ts"
import { editForFile, numberAdditions } from "../../../plan/mirror/edit.ts"
import { readyTasks } from "../../../plan/model/progress.ts"
import { byID, patched, type Task } from "../../../plan/model/task.ts"
import { settleGroups } from "../../../plan/model/tree.ts"
import type { Plan } from "../../../plan/plan.ts"
import { seenByModel } from "../../../plan/present/notes.ts"
import { freeTasks } from "../../../plan/present/shared.ts"
import type { Note } from "../../../plan/store/context-log.ts"
import { type Checks, hasFailed, hasPassed, type Verdict } from "../../checks/checks.ts"
import type { Call } from "../../tools/tool.ts"
import type { PlanStore } from "../store.ts"

/** What the first save of a call has done. */
export interface Saved {
  before: Plan
  plan: Plan
  dropped: Task[]
  /** The tasks that the call finishes once their checks have passed. */
  waiting: Task[]
}

/** Saves all of the edit that has no check to wait for. */
export async function applyAndSave(store: PlanStore, call: Call, edit: Edit): Promise<Saved> {
  if (isRead(edit)) {
    const plan = await store.recordOutsideEdits()
    return { before: plan, plan, dropped: [], waiting: [] }
  }
  // An earlier call of the message may edit the plan's file, or switch the branch.
  if (store.link) await call.waitForEarlierCalls?.()
  const { before, after, dropped, waiting } = await store.edit((plan) => {
    const result = apply(plan, edit, store.context.read().told)
    const { tasks: finished, waiting } = finishUnchecked(plan.tasks, result)
    const tasks = moveOn(finished, plan, edit.done.length > 0 && waiting.length === 0)
    return { write: { ...authorOf(call), tasks, replaced: result.replaced }, dropped: result.dropped, waiting }
  }, call.permit)
  return { before, plan: after, dropped, waiting }
}

function authorOf({ callID, place }: Call) {
  return { by: "agent", call: callID, place } as const
}

function apply(plan: Plan, given: Edit, told: readonly Note[]): EditResult {
  const { tasks, file } = plan
  const used = usedIDs(plan.changes)
  if (file && given.list?.length === 0) {
    given.repairs.add(`let go of ${file.path}, which is left as it is`)
    return { ...applyEdit(tasks, given, tasks, used), dropped: [] }
  }
  const seen = given.list || file ? seenByModel(plan, told) : tasks
  const edit = file ? numberAdditions(editForFile(given, file.path, tasks, seen), tasks, used) : given
  if (edit.list && seen !== tasks) edit.repairs.add("kept the edits that the user made meanwhile")
  const result = applyEdit(tasks, edit, seen, used)
  protectChecks(plan, result)
  return result
}

/** Gets a verdict on each waiting task's check, by command, and finishes those that have passed. */
export async function finishChecked(
  checks: Checks,
  store: PlanStore,
  call: Call,
  edit: Edit,
  saved: Saved,
): Promise<{ plan: Plan; verdicts: Map<string, Verdict> }> {
  const verdicts = new Map<string, Verdict>()
  let { plan } = saved
  if (saved.waiting.length === 0) return { plan, verdicts }
  try {
    for (const command of new Set(saved.waiting.flatMap(({ check }) => check ?? []))) {
      const tasks = saved.waiting.filter(({ check }) => check === command)
      verdicts.set(command, await checks.judge(call, saved.plan, command, tasks))
    }
  } finally {
    // What has passed is finished, also if a later check is denied or interrupted.
    const revise = (now: Plan) => ({ write: { ...authorOf(call), tasks: applyVerdicts(now, edit, saved, verdicts) } })
    plan = (await store.edit(revise, call.permit)).after
  }
  return { plan, verdicts }
}

/** A waiting task that someone has edited meanwhile is left as it is. */
function applyVerdicts(plan: Plan, edit: Edit, saved: Saved, verdicts: ReadonlyMap<string, Verdict>): Task[] {
  const now = byID(plan.tasks)
  const unchanged = saved.waiting.filter(({ id, status, check }) => {
    const isSameTask = taskKeys(plan.changes).get(id) === taskKeys(saved.plan.changes).get(id)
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
  return moveOn(finished, plan, edit.done.length > 0 && passed.length > 0)
}

/** Brings the groups up to date and, if asked to, starts the next task that no other session has taken. */
function moveOn(tasks: readonly Task[], { file }: Plan, starts: boolean): Task[] {
  const settled = settleGroups(tasks)
  if (!starts) return settled
  const free = new Set(readyTasks(freeTasks({ tasks: settled, file })).map(({ id }) => id))
  return settleGroups(startNext(settled, ({ id }) => free.has(id)))
}
