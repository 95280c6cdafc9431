// What a listing needs of a session's plan.

import { readContinuation } from "../plan/continuation.ts"
import type { JobLink } from "../plan/history/history.ts"
import { jobOf } from "../plan/history/job.ts"
import { withoutGroups } from "../plan/model/groups.ts"
import { progress } from "../plan/model/progress.ts"
import { label, type Task } from "../plan/model/task.ts"
import type { MirroredFile, Plan } from "../plan/plan.ts"
import { readPlan } from "../plan/reader.ts"
import type { PlanSummary } from "./session.ts"

export interface ListedPlan {
  summary: PlanSummary | null
  blocked: Task[]
  /** Some task can be worked on, and no other session has taken the plan over. */
  workable?: boolean
  /** Only if a done task has a check. */
  checked?: Plan
  file?: MirroredFile
  job?: JobLink
}

export function readListedPlan(id: string, env?: NodeJS.ProcessEnv): ListedPlan {
  try {
    const plan = readPlan(id, env)
    const { tasks, file } = plan
    const { done, total, active, open, blocked, workable } = progress(tasks)
    // A plan that was taken over is the new session's to answer for.
    const isOwn = open > 0 && !readContinuation(id, env)
    return {
      file,
      job: jobOf(plan.changes),
      checked: tasks.some(({ status, check }) => status === "done" && check) ? plan : undefined,
      summary: total > 0 ? { done, total, current: active ? label(active) : null, open, blocked } : null,
      blocked: isOwn ? withoutGroups(tasks).filter(({ status }) => status === "blocked") : [],
      workable: isOwn && workable,
    }
  } catch {
    return { summary: null, blocked: [] } // One plan must not spoil the list. `logbook show` names the cause.
  }
}
