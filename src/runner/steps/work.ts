// A job's steps up to the gate: it gets a worktree and a session, and its agent is prompted and waited for.
import { setTimeout as delay } from "node:timers/promises"
import { withoutGroups } from "../../plan/model/groups.ts"
import { progress } from "../../plan/model/progress.ts"
import { isOpen, type Task } from "../../plan/model/task.ts"
import type { Closed, JobEvent } from "../events.ts"
import { workersPlan } from "../job-plan.ts"
import type { NextStep } from "../next.ts"
import { firstPrompt, RESUME_PROMPT, setbackPrompt } from "../present/prompts.ts"
import { blockedInFileReason, withKeptWork } from "../present/reasons.ts"
import type { JobState } from "../state.ts"
import type { RunContext } from "./context.ts"

const FIRST_WAIT_MS = 2000
const LONGEST_WAIT_MS = 10 * 60_000

export async function start(run: RunContext, { job, worker }: NextStep): Promise<JobEvent> {
  const { jobs } = run.state()
  const taken = [...jobs.values()].map(({ keptOn }) => keptOn)
  const keptOn = jobs.get(job.key)?.keptOn ?? (await run.repository.freeBranchName(run.jobs.indexOf(job) + 1, taken))
  return { type: "started", title: job.title, tasks: job.tasks, worker, keptOn, sessionID: run.agents.newID("session") }
}

export async function prepare(run: RunContext, job: JobState): Promise<JobEvent> {
  const { repository, agents } = run
  const { sessionID, title, keptOn } = job
  const tip = await repository.tip()
  const tasks = workersPlan(await repository.readPlan(tip), job.tasks)
  if (!progress(tasks).workable)
    return close(run, job, "blocked", blockedInFileReason(withoutGroups(tasks), run.branch))

  const worktree = repository.worktree(job.worker)
  const joined = await worktree.join(tip, keptOn)
  if (await repository.hasOtherConfig(tip)) await agents.reloadRules(worktree.directory)
  await agents.open({ sessionID, title, directory: worktree.directory })
  await agents.assign(sessionID, tasks, keptOn)
  const others = [...run.state().jobs.values()].filter(({ last }) => last.type === "closed" && last.commit)
  const earlier = others.toSorted((a, b) => b.last.at - a.last.at)
  const hasKeptWork = await repository.hasBranch(keptOn)
  return prompted(run, firstPrompt({ file: run.file.fromDirectory, title, earlier, hasKeptWork, joined }))
}

export async function work(run: RunContext, job: JobState): Promise<JobEvent> {
  const { repository, agents } = run
  const { sessionID, last } = job
  const worktree = repository.worktree(job.worker)
  worktree.lend(job.keptOn)
  if (last.type === "prompted") await agents.prompt(sessionID, last.promptID, last.text)
  const end = await agents.turnEnd(sessionID)
  await worktree.save(agents.editedFiles(job.sessions, worktree.directory))
  // Takes back what the agent may have committed on the run's own branch.
  await repository.tip()

  if (end.kind === "interrupted") return close(run, job, "blocked", end.reason)
  if (end.kind === "loop") return { type: "set_back", setback: end }
  if (end.kind !== "stopped") return { type: "paused", pause: end }
  const hasWork = await repository.hasBranch(job.keptOn)
  return stoppedEarly(agents.tasksOf(sessionID)) ?? { type: "finished", report: end.lastWords, hasWork }
}

/** The setback of a worker whose plan still has a task to work on. */
export function stoppedEarly(tasks: readonly Task[]): JobEvent | undefined {
  if (!progress(tasks).workable) return undefined
  const open = withoutGroups(tasks).filter((task) => isOpen(task) && task.status !== "blocked")
  return { type: "set_back", setback: { kind: "stopped_early", tasks: open.map(({ id }) => id) } }
}

export async function resume(run: RunContext, job: JobState): Promise<JobEvent> {
  await delay(Math.max(0, resumesAt(job) - Date.now()), undefined, { signal: run.signal })
  return prompted(run, RESUME_PROMPT)
}

/** A busy provider is given the time that it asked for, or else twice as long as the last time. */
function resumesAt({ last, refusals }: JobState): number {
  if (last.type !== "paused" || last.pause.kind !== "provider_busy") return last.at
  return last.at + Math.max(last.pause.waitMs ?? 0, Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (refusals - 1)))
}

export function sendBack(run: RunContext, { last }: JobState): JobEvent {
  return prompted(run, last.type === "set_back" ? setbackPrompt(last.setback) : RESUME_PROMPT)
}

/** Ends a job that has merged nothing. */
export async function close(
  { repository }: RunContext,
  { keptOn }: JobState,
  state: Closed["state"],
  reason: string,
): Promise<Closed> {
  return { type: "closed", state, reason: (await repository.hasBranch(keptOn)) ? withKeptWork(reason, keptOn) : reason }
}

function prompted({ agents }: RunContext, text: string): JobEvent {
  return { type: "prompted", promptID: agents.newID("prompt"), text }
}
