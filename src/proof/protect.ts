// What the agent may do to checks. One that a person set is the person's: the agent can pass it, or mark its task
// blocked, and nothing else.
import { Refusal } from "../common/errors.ts"
import { quote } from "../common/loose.ts"
import type { EditResult } from "../plan/edit/apply.ts"
import type { Repairs } from "../plan/model/repairs.ts"
import { isRewording } from "../plan/model/same-work.ts"
import { byID, isOpen, patched, type Task } from "../plan/model/task.ts"
import { withDescendants } from "../plan/model/tree.ts"
import type { Plan } from "../plan/plan.ts"
import { type FlawedCheck, flawedChecks } from "./check.ts"
import { withPersonsCheck } from "./check-history.ts"

/** The edit without the new checks that cannot fail. Their tasks keep the check that they had. */
export function withoutFlawedChecks(
  before: readonly Task[],
  result: EditResult,
): EditResult & { flawed: FlawedCheck[] } {
  const kept = before.filter(({ id }) => !result.replaced.includes(id))
  const flawed = flawedChecks(result.tasks, kept)
  const [earlier, refused] = [byID(kept), new Set(flawed.map(({ id }) => id))]
  const asBefore = (task: Task) => patched(task, { id: task.id, check: earlier.get(task.id)?.check })
  return { ...result, tasks: result.tasks.map((task) => (refused.has(task.id) ? asBefore(task) : task)), flawed }
}

/** A finished task that is renamed to other work does not bring the old work's proof along. */
export function withoutBorrowedProof(before: readonly Task[], result: EditResult, repairs: Repairs): EditResult {
  const earlier = byID(
    before.filter(({ id, status, check }) => status === "done" && check && !result.replaced.includes(id)),
  )
  const tasks = result.tasks.map((task) => {
    const old = earlier.get(task.id)
    if (!old || task.status !== "done" || old.check !== task.check || isRewording(old.summary, task.summary))
      return task
    repairs.add(`${quote(task.id)} names other work now, so its check is cleared`)
    return patched(task, { id: task.id, check: null })
  })
  return { ...result, tasks }
}

/** Refuses an edit by the agent that would get round such a check. */
export function protectChecks(before: Plan, { tasks, replaced }: EditResult): void {
  const guarded = withPersonsCheck(before)
  if (guarded.length === 0) return
  const after = byID(tasks)
  const [wasCancelled, isCancelled] = [cancelled(before.tasks), cancelled(tasks)]
  for (const task of guarded) {
    const now = replaced.includes(task.id) ? undefined : after.get(task.id)
    const refuse = (what: string) =>
      new Refusal(
        `The user set the check of ${quote(task.id)} (${quote(task.summary)}), so you cannot ${what}. ` +
          "Keep the task as it is and make its check pass, or mark it blocked with a note.",
      )
    if (now && now.check !== task.check) throw refuse("change or clear that check")
    if (!isOpen(task)) continue
    if (!now) throw refuse("remove or replace that task")
    if (isCancelled.has(task.id) && !wasCancelled.has(task.id)) throw refuse("cancel that task or one above it")
    if (now.status === "cancelled") throw refuse("cancel that task")
  }
}

/** The ids of the cancelled tasks and of all tasks below them. */
function cancelled(tasks: readonly Task[]): Set<string> {
  return withDescendants(
    tasks,
    tasks.flatMap(({ id, status }) => (status === "cancelled" ? id : [])),
  )
}
