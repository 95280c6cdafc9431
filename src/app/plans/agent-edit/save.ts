// Applies and saves an agent's edit. A task that has a check is finished in a second save, after the check, so that
// the plan is never locked while a command runs.
import { applyEdit, type EditResult } from "../../../plan/edit/apply.ts"
import { taskToStart, withStatus } from "../../../plan/edit/start-next.ts"
import { usedIDs } from "../../../plan/history/identity.ts"
import { jobOf, protectJob } from "../../../plan/history/job.ts"
import { type Edit, isRead } from "../../../plan/input/read-edit.ts"
import { editForFile, givesWay, numberAdditions } from "../../../plan/mirror/edit.ts"
import type { Task } from "../../../plan/model/task.ts"
import { settleGroups } from "../../../plan/model/tree.ts"
import type { Plan } from "../../../plan/plan.ts"
import { seenByModel } from "../../../plan/present/notes.ts"
import { freeTasks } from "../../../plan/present/shared.ts"
import type { Note } from "../../../plan/store/context-log.ts"
import type { FlawedCheck } from "../../../proof/check.ts"
import { finishUnchecked } from "../../../proof/finish.ts"
import { protectChecks, withoutBorrowedProof, withoutFlawedChecks } from "../../../proof/protect.ts"
import type { Call } from "../../tools/tool.ts"
import type { PlanStore } from "../store.ts"

/** What the first save of a call has done. */
export interface Saved {
  before: Plan
  plan: Plan
  dropped: Task[]
  /** The tasks that the call finishes once their checks have passed. */
  waiting: Task[]
  /** The checks that were not taken. */
  flawed: FlawedCheck[]
}

export interface MovedOn {
  tasks: Task[]
  startedNext?: string
}

/** Saves all of the edit that has no check to wait for. */
export async function applyAndSave(store: PlanStore, call: Call, edit: Edit): Promise<Saved> {
  if (isRead(edit)) {
    const plan = await store.recordOutsideEdits()
    return { before: plan, plan, dropped: [], waiting: [], flawed: [] }
  }
  // An earlier call of the message may edit the plan's file, or switch the branch.
  if (store.link) await call.waitForEarlierCalls?.()
  const { before, after, dropped, waiting, flawed } = await store.edit((plan) => {
    const letsGo = givesWay(plan, edit)
    if (letsGo) edit.repairs.add(`let go of ${plan.file?.path}, whose plan is finished`)
    const { flawed, ...result } = apply(letsGo ? { ...plan, file: undefined } : plan, edit, store.context.read().told)
    const { tasks: finished, waiting } = finishUnchecked(plan.tasks, result)
    const moved = moveOn(finished, plan, edit.done.length > 0 && waiting.length === 0)
    return {
      write: { ...authorOf(call), ...moved, replaced: result.replaced, ...(letsGo && { file: null }) },
      dropped: result.dropped,
      waiting,
      flawed,
    }
  }, call.permit)
  return { before, plan: after, dropped, waiting, flawed }
}

export function authorOf({ callID, place }: Call) {
  return { by: "agent", call: callID, place } as const
}

function apply(plan: Plan, given: Edit, told: readonly Note[]): EditResult & { flawed: FlawedCheck[] } {
  const { tasks, file } = plan
  const used = usedIDs(plan.changes)
  if (file && given.list?.length === 0) {
    given.repairs.add(`let go of ${file.path}, which is left as it is`)
    return { ...applyEdit(tasks, given, tasks, used), dropped: [], flawed: [] }
  }
  const seen = given.list || file ? seenByModel(plan, told) : tasks
  const job = jobOf(plan.changes)
  const forJob = job &&
    given.list && { ...editForFile({ ...given, remove: [] }, job.file, tasks, seen), remove: given.remove }
  const edit = file ? numberAdditions(editForFile(given, file.path, tasks, seen), tasks, used) : forJob || given
  if (edit.list && seen !== tasks) edit.repairs.add("kept the edits that the user made meanwhile")
  const applied = applyEdit(tasks, edit, seen, used)
  const result = withoutFlawedChecks(tasks, withoutBorrowedProof(tasks, applied, edit.repairs))
  if (job) protectJob(plan.changes, tasks, result.tasks)
  protectChecks(plan, result)
  return result
}

/** Brings the groups up to date and, if asked to, starts the next task that no other session has taken. */
export function moveOn(tasks: readonly Task[], { file }: Plan, starts: boolean): MovedOn {
  const settled = settleGroups(tasks)
  const next = starts && taskToStart(freeTasks({ tasks: settled, file }))
  return next ? { tasks: withStatus(settled, next.id, "in_progress"), startedNext: next.id } : { tasks: settled }
}
