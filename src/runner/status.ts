// Each job as a person or a program sees it.

import { some } from "../common/words.ts"
import { type Spent, spentText } from "../ledger/budget.ts"
import { awaitedBy, isMerged } from "./next.ts"
import type { OrderedJob } from "./order.ts"
import { pauseText } from "./present/reasons.ts"
import { isFresh, type JobState, type RunState } from "./state.ts"

export interface JobStatus {
  job: OrderedJob
  /** Missing until it has been started. */
  known?: JobState
  state: "waiting" | "working" | "checking" | "merged" | "blocked" | "failed"
  /** The ids of its tasks, also of those that it has merged. */
  tasks: string[]
  commit?: string
  reason?: string
  spent: Spent
}

/** While no command `isRunning`, no job is at work. */
export function statusOf(jobs: readonly OrderedJob[], state: RunState, isRunning: boolean): JobStatus[] {
  return jobs.map((job) => {
    const known = state.jobs.get(job.key)
    const begun = isFresh(known) ? undefined : known
    const tasks = (begun ?? job).tasks.map(({ id }) => id)
    const facts = { job, known, tasks, spent: state.spent(known?.sessions ?? []) }
    if (begun?.last.type === "closed") {
      const { state: closedAs, commit, reason } = begun.last
      return isMerged(job, state)
        ? { ...facts, state: "merged", commit }
        : { ...facts, state: closedAs, commit, reason }
    }
    if (!isRunning) return { ...facts, state: "waiting", reason: whyWaiting(job, jobs, state) }
    if (!begun || begun.last.type === "paused") return { ...facts, state: "waiting" }
    return { ...facts, state: ["finished", "gated"].includes(begun.last.type) ? "checking" : "working" }
  })
}

function whyWaiting(job: OrderedJob, jobs: readonly OrderedJob[], state: RunState): string | undefined {
  const awaited = awaitedBy(job, jobs, state).map((index) => jobs[index] as OrderedJob)
  const stuck = awaited.filter(
    ({ key }) => state.jobs.get(key)?.last.type === "closed" && !isFresh(state.jobs.get(key)),
  )
  if (stuck.length > 0)
    return `It waits for ${some(
      stuck.map(({ title }) => JSON.stringify(title)),
      3,
    )}.`
  const [{ budget }, refusal] = [state, state.refusal()]
  if (refusal) return pauseText({ kind: "provider_refused", text: refusal })
  return budget && state.isOverBudget() ? `The budget is used up: ${spentText(budget, state.spent())}.` : undefined
}
