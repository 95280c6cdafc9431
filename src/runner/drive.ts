// Takes the steps that `nextSteps` names, and logs what comes of each, until none is left.
import type { JobEvent } from "./events.ts"
import { type Action, type NextStep, nextSteps } from "./next.ts"
import { setbackText } from "./present/reasons.ts"
import type { JobState } from "./state.ts"
import type { RunContext } from "./steps/context.ts"
import { gate } from "./steps/gate.ts"
import { land } from "./steps/land.ts"
import { close, prepare, resume, sendBack, start, work } from "./steps/work.ts"

type Step = (run: RunContext, job: JobState, followsWork: boolean) => JobEvent | Promise<JobEvent>

const STEPS: Record<Exclude<Action, "start">, Step> = {
  prepare,
  work,
  resume,
  send_back: sendBack,
  gate,
  land,
  give_up: (run, job) => close(run, job, "failed", job.last.type === "set_back" ? setbackText(job.last.setback) : ""),
}

/** These need the job's session and its worktree, either of which a person may have deleted. */
const IN_SESSION: readonly Action[] = ["work", "gate"]

/** A step that throws ends the command: `abort` is called with its error, and the other steps are waited for. */
export async function drive(run: RunContext, parallel: number, abort: (error: unknown) => void): Promise<void> {
  const underWay = new Map<NextStep, Promise<unknown>>()
  let ended: NextStep | undefined
  for (;;) {
    const steps = run.signal.aborted ? [] : nextSteps(run.jobs, run.state(), parallel, [...underWay.keys()])
    for (const step of steps) {
      const followsWork = ended?.job === step.job && ended.action === "work"
      const logged = take(run, step, followsWork).then((event) => run.record({ job: step.job.key, ...event }))
      const end = () => {
        underWay.delete(step)
        ended = step
      }
      underWay.set(step, logged.catch(abort).finally(end))
    }
    if (underWay.size === 0) return
    await Promise.race(underWay.values())
  }
}

async function take(run: RunContext, step: NextStep, followsWork: boolean): Promise<JobEvent> {
  const job = run.state().jobs.get(step.job.key)
  if (step.action === "start" || !job) return start(run, step)
  if (!IN_SESSION.includes(step.action)) return STEPS[step.action](run, job, followsWork)
  try {
    if (await isIntact(run, job)) return await STEPS[step.action](run, job, followsWork)
  } catch (error) {
    if (run.signal.aborted || (await isIntact(run, job))) throw error
  }
  await run.agents.interrupt(job.sessionID)
  await run.repository.worktree(job.worker).save()
  return { type: "set_back", setback: { kind: "lost" } }
}

async function isIntact({ repository, agents }: RunContext, { worker, sessionID }: JobState): Promise<boolean> {
  return repository.worktree(worker).exists() && (await agents.exists(sessionID))
}
