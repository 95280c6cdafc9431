// A check that a person set is the person's: the agent can pass it, or mark its task blocked, and nothing else.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { checkHistories } from "../history/checks.ts"
import { taskKeys } from "../history/identity.ts"
import { byID, isOpen, type Task } from "../model/task.ts"
import { withDescendants } from "../model/tree.ts"
import type { Plan } from "../plan.ts"
import type { EditResult } from "./apply.ts"

/** The tasks whose present check a person set. */
export function withPersonsCheck({ tasks, changes }: Plan): Task[] {
  const isPersons = ({ id, check }: Task) =>
    check &&
    checkHistories(changes)
      .get(taskKeys(changes).get(id) ?? "")
      ?.setByPerson.get(check)
  return tasks.filter(isPersons)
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
