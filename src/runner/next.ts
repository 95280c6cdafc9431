// Decides what a run does next. It is pure logic over the jobs and the log: no model has a say.
import type { OrderedJob } from "./order.ts"
import { isFresh, type JobState, type RunState } from "./state.ts"

export const MOST_ATTEMPTS = 3

export type Action = "start" | "prepare" | "work" | "resume" | "send_back" | "gate" | "land" | "give_up"

export interface NextStep {
  action: Action
  job: OrderedJob
  /** The number of its worktree. */
  worker: number
}

/** These lead to a request to the model. */
const SPENDING: readonly Action[] = ["start", "prepare", "resume", "send_back"]

/**
 * The steps to begin now, beside those `underWay`. None of either means that the command has done all that it can.
 * At most `parallel` jobs are at work, and one at a time is on its way from the gate to the branch.
 */
export function nextSteps(
  jobs: readonly OrderedJob[],
  state: RunState,
  parallel: number,
  underWay: readonly NextStep[],
): NextStep[] {
  const steps = [...underWay]
  const maySpend = !state.isOverBudget() && state.refusal() === undefined
  const wanted = jobs.flatMap((job) => {
    const known = state.jobs.get(job.key)
    const action = underWay.some((step) => step.job === job) ? undefined : actionFor(job, known, jobs, state)
    return action && (maySpend || !SPENDING.includes(action)) ? { action, job, known } : []
  })
  const rank = ({ action }: { action: Action }) => (action === "start" ? 2 : SPENDING.includes(action) ? 1 : 0)
  const isMerging = () =>
    steps.some(({ action }) => action === "gate") || state.live().some(({ last }) => last.type === "gated")

  for (const { action, job, known } of wanted.toSorted((a, b) => rank(a) - rank(b))) {
    const held = new Set([...state.live(), ...steps].map(({ worker }) => worker))
    const worker = known && known.last.type !== "closed" ? known.worker : lowestFree(held)
    if (action === "gate" && isMerging()) continue
    if (SPENDING.includes(action) && steps.length >= parallel) continue
    if (!held.has(worker) && held.size >= parallel) continue
    steps.push({ action, job, worker })
  }
  return steps.slice(underWay.length)
}

/** The jobs that it waits for and that are not merged. */
export function awaitedBy({ after }: OrderedJob, jobs: readonly OrderedJob[], state: RunState): number[] {
  return after.filter((index) => !isMerged(jobs[index] as OrderedJob, state))
}

/** Also where a person has finished its tasks by hand. */
export function isMerged({ key, tasks }: OrderedJob, state: RunState): boolean {
  const job = state.jobs.get(key)
  return job?.last.type === "closed" && (tasks.length === 0 || (job.last.state === "merged" && !isFresh(job)))
}

function actionFor(
  job: OrderedJob,
  known: JobState | undefined,
  jobs: readonly OrderedJob[],
  state: RunState,
): Action | undefined {
  if (!known || isFresh(known)) {
    const isReady = job.after.every((index) => isMerged(jobs[index] as OrderedJob, state))
    return isReady ? "start" : undefined
  }
  const { last, attempts } = known
  switch (last.type) {
    case "started":
      return "prepare"
    case "prompted":
      return "work"
    case "paused":
      return "resume"
    case "finished":
      return "gate"
    case "gated":
      return "land"
    case "set_back":
      if (attempts >= MOST_ATTEMPTS) return "give_up"
      return last.setback.kind === "lost" ? "start" : "send_back"
    case "closed":
      return undefined
  }
}

export function lowestFree(held: ReadonlySet<number>): number {
  let worker = 1
  while (held.has(worker)) worker++
  return worker
}
