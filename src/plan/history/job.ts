// A worker of `logbook run` has a plan of its own, which holds one job of a file's plan.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { byID, type Task } from "../model/task.ts"
import type { Change, JobLink } from "./history.ts"

export function jobOf(changes: readonly Change[]): JobLink | undefined {
  return changes[0]?.job
}

/** The runner ticks a box for the task that it handed out, so that task must stay what it was. */
export function protectJob(changes: readonly Change[], before: readonly Task[], after: readonly Task[]): void {
  const [earlier, now] = [byID(before), byID(after)]
  for (const { id } of changes.flatMap(({ job, add = [] }) => (job ? add : []))) {
    if (now.get(id)?.summary === earlier.get(id)?.summary) continue
    throw new Refusal(
      `${quote(id)} is part of your job, so you cannot remove or rename it. Finish it, or mark it blocked with a note.`,
    )
  }
}
