// The gate: a job's work is joined with the branch's tip, and every check must pass on exactly that code.
import { setTimeout as delay } from "node:timers/promises"
import type { Task } from "../../plan/model/task.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import { doubtsOfCounts } from "../../proof/doubts/of-tests.ts"
import { hasPassed } from "../../proof/runs/run.ts"
import type { Gated, JobEvent, Pass, Setback } from "../events.ts"
import { agentsChecksOf, checkedTasks, sortOut, withTicks } from "../job-plan.ts"
import type { Joined, Reopened } from "../ports.ts"
import { commitMessage } from "../present/commit-message.ts"
import { blockedReason, checkedOutText, forbiddenText, strandedReason } from "../present/reasons.ts"
import type { JobState } from "../state.ts"
import { dueCommands, type GateRun, runChecks } from "./checks.ts"
import type { RunContext } from "./context.ts"
import { close } from "./work.ts"

const LOOK_AGAIN_MS = 250

export async function gate(run: RunContext, job: JobState): Promise<JobEvent> {
  const { repository, agents } = run
  const { sessionID } = job
  const worktree = repository.worktree(job.worker)
  // A person may have prompted it while it stood in line.
  await agents.turnEnd(sessionID)
  await worktree.save()

  const parent = await repository.tip()
  const [plan, workers] = [await repository.readPlan(parent), agents.tasksOf(sessionID)]
  const { done, open, reworded } = sortOut(plan, job, workers)
  const blocked = open.length + reworded.length > 0 || done.length === 0 ? blockedReason(open, reworded) : undefined
  if (blocked && done.length === 0) return close(run, job, "blocked", blocked)

  const joined = await worktree.join(parent, job.keptOn)
  if (joined.stranded.length > 0) return close(run, job, "blocked", strandedReason(joined))
  if (joined.conflicts.length > 0) return setBack({ kind: "conflict", files: joined.conflicts })
  if (joined.setupFailure)
    return setBack({ kind: "failed", failures: [{ run: joined.setupFailure, tasks: [] }], setAside: [] })

  const agentsChecks = agentsChecksOf(plan, job, workers)
  const allAgentsChecks = [...run.state().agentsChecks.values(), ...agentsChecks]
  const checked = checkedTasks(withTicks(plan, done), allAgentsChecks, [...job.tasks, ...job.joined, ...agentsChecks])
  const runs = await runChecks(agents, sessionID, dueCommands(checked, run.checks))
  const changed = await worktree.changesAfter(Array.isArray(runs) ? runs.map((each) => each.run) : [])
  if (!Array.isArray(runs))
    return runs.kind === "paused"
      ? { type: "paused", pause: runs.pause }
      : close(run, job, "blocked", forbiddenText(runs))
  const failures = runs.filter((each) => !hasPassed(each.run))
  if (failures.length > 0) return sendFailuresBack(run, job, failures, joined)
  if (changed.length > 0) return setBack({ kind: "files_changed", files: changed })

  const doubts = await agents.doubtsOf(sessionID, worktree.directory)
  const message = commitMessage({
    job,
    file: run.file.path,
    done: done.map((task) => ({ task, doubts: doubts.get(task.workersID) ?? [] })),
    mended: job.joined.map(({ id }) => ({ id, doubts: doubts.get(id) ?? [] })),
    blocked,
    runs,
    doubts: doubtsOfGate(runs, run.state().sound?.passes ?? []),
    leftOut: joined.secrets,
    spent: run.state().spent(job.sessions),
  })
  const commit = await repository.commit({ tree: joined.tree, parent, ticks: done.map(({ id }) => id), message })
  await repository.keepProof(commit, runs.map(asProof))
  return { type: "gated", commit, parent, passes: runs.map(asPass), agentsChecks, blocked }
}

export async function land(run: RunContext, { keptOn, last }: JobState): Promise<JobEvent> {
  const { commit, parent, blocked } = last as Gated
  for (let isTold = false; ; isTold = true) {
    const result = await run.repository.land(commit, parent)
    if (result === "overtaken") return { type: "finished" }
    if (result === "landed") break
    if (!isTold) run.needsPerson(checkedOutText(run.branch, result.checkedOutIn))
    await delay(LOOK_AGAIN_MS, undefined, { signal: run.signal })
  }
  await run.repository.deleteBranch(keptOn)
  return { type: "closed", state: blocked ? "blocked" : "merged", commit, reason: blocked }
}

export function asProof({ run, checked }: GateRun): { run: GateRun["run"]; tasks: Task[] } {
  return { run, tasks: checked.map(({ task }) => task) }
}

export function asPass({ run: { command, counts } }: GateRun): Pass {
  return { command, counts }
}

function setBack(setback: Setback): JobEvent {
  return { type: "set_back", setback }
}

/** For each failed command, the job's own tasks are reopened. Where it has none, the earlier ones join its plan. */
async function sendFailuresBack(
  { agents }: RunContext,
  { sessionID }: JobState,
  failed: readonly GateRun[],
  { secrets }: Joined,
): Promise<JobEvent> {
  const broken = failed.map(({ run, checked }) => {
    const own = checked.filter(({ isOwn }) => isOwn)
    return { run, checked: own.length > 0 ? own : checked }
  })
  const all = broken.flatMap(({ run, checked }) => checked.map((each) => ({ ...each, failure: run })))
  const distinct = [...new Map(all.map((each) => [each.task.id, each])).values()]
  const reopened = distinct.map((each): Reopened => ({ ...each, isEarlier: !each.isOwn }))
  await agents.reopen(sessionID, reopened)
  const failures = broken.map(({ run: { command, exit, timedOut, counts, output, outputFile }, checked }) => ({
    run: { command, exit, timedOut, counts, output, outputFile },
    tasks: checked.map(({ task }) => task.id),
  }))
  const joined = distinct.flatMap(({ task: { id }, address, isOwn }) => (isOwn ? [] : { id, address }))
  return { type: "set_back", setback: { kind: "failed", failures, setAside: secrets }, joined }
}

/** What only the gate can see: a flaky check, and fewer tests than the branch had before. */
function doubtsOfGate(runs: readonly GateRun[], before: readonly Pass[]): Doubt[] {
  return runs.flatMap(({ run, flaky }): Doubt[] => [
    ...(flaky ? [{ kind: "flaky" as const, command: run.command }] : []),
    ...doubtsOfCounts(run, before.find(({ command }) => command === run.command)?.counts),
  ])
}
