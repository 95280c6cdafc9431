// A person's check binds every session on the plan's file.
import { readMirror } from "../../../plan/mirror/disk.ts"
import { underOurIDs } from "../../../plan/mirror/follow.ts"
import { type CheckChange, shareChecks } from "../../../plan/mirror/shared-checks.ts"
import { byID } from "../../../plan/model/task.ts"
import type { Plan } from "../../../plan/plan.ts"
import { withPersonsCheck } from "../../../proof/check-history.ts"

/** Shares the checks that are a person's in `plan`, and that they have taken away those that it lost since `before`. */
export async function sharePersonsChecks(before: Plan, plan: Plan): Promise<void> {
  const { file } = before
  if (!file || file.unreadable) return
  const now = byID(plan.tasks)
  const changes: CheckChange[] = [
    ...withPersonsCheck(plan).map(({ id, check = "" }) => ({ id, check })),
    ...before.tasks.flatMap(({ id, check }) =>
      check && now.has(id) && !now.get(id)?.check ? { id, check, removed: true } : [],
    ),
  ]
  if (changes.length === 0) return
  await shareChecks(file, { ...file, tasks: underOurIDs(readMirror(file).document, plan).tasks }, changes)
}
