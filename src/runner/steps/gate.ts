// The gate: a job's work is joined with the branch's tip, and every check must pass on exactly that code.
import { withoutGroups } from "../../plan/model/groups.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import { doubtsOfCounts } from "../../proof/doubts/of-tests.ts"
import { hasPassed } from "../../proof/runs/run.ts"
import type { JobEvent, Pass, Setback } from "../events.ts"
import { agentsChecksOf, checkedTasks, sortOut, withFreeIDs, withTicks } from "../job-plan.ts"
import { MOST_ATTEMPTS } from "../next.ts"
import type { Joined, KeepProof } from "../ports.ts"
import { commitMessage } from "../present/commit-message.ts"
import { blockedReason, forbiddenText, strandedReason } from "../present/reasons.ts"
import type { JobState } from "../state.ts"
import { dueCommands, type GateRun, runChecks } from "./checks.ts"
import type { RunContext } from "./context.ts"
import { close, stoppedEarly } from "./work.ts"

/** A job at the gate, once its work has been joined with `parent`. */
interface Candidate {
  job: JobState
  parent: string
  /** The file's plan at `parent`, and the worker's. */
  plan: readonly Task[]
  workers: readonly Task[]
  done: ReturnType<typeof sortOut>["done"]
  blocked?: string
  joined: Joined
  /** Files that its agent wrote, and that git ignores. */
  ignored: string[]
}

/** `followsWork` says that its agent's turn has just ended, and its work been saved. */
export async function gate(run: RunContext, job: JobState, followsWork: boolean): Promise<JobEvent> {
  const { repository, agents } = run
  const { sessionID } = job
  const worktree = repository.worktree(job.worker)
  if (!followsWork) {
    // A person may have prompted it while it stood in line.
    await agents.turnEnd(sessionID)
    await worktree.save(agents.editedFiles(job.sessions, worktree.directory))
  }
  if (job.hasWork && !(await repository.hasBranch(job.keptOn))) return setBack({ kind: "lost" })

  const parent = await repository.tip()
  const [plan, workers] = [await repository.readPlan(parent), agents.tasksOf(sessionID)]
  // A gate that was killed may have reopened a task without logging it.
  const unfinished = stoppedEarly(workers)
  if (unfinished) return unfinished
  const { done, open, reworded } = sortOut(plan, job, workers)
  const blocked = open.length + reworded.length > 0 || done.length === 0 ? blockedReason(open, reworded) : undefined
  if (blocked && done.length === 0) return close(run, job, "blocked", blocked)

  const joined = await worktree.join(parent, job.keptOn, { isSaved: true })
  if (joined.stranded.length > 0) return close(run, job, "blocked", strandedReason(joined))
  // Another job must not lift a rule for this one.
  if (await repository.hasOtherConfig(parent)) await agents.reloadRules(worktree.directory)
  if (joined.conflicts.length > 0) return setBack({ kind: "conflict", files: joined.conflicts })
  if (joined.setupFailure)
    return setBack({ kind: "failed", failures: [{ run: joined.setupFailure, tasks: [] }], setAside: [] })
  const ignored = await worktree.leftOutEdits()
  if (ignored.length > 0 && !job.knowsOfIgnored && job.attempts < MOST_ATTEMPTS)
    return setBack({ kind: "ignored", files: ignored })
  return checkAndCommit(run, { job, parent, plan, workers, done, blocked, joined, ignored })
}

async function checkAndCommit(run: RunContext, candidate: Candidate): Promise<JobEvent> {
  const { repository, agents } = run
  const { job, parent, plan, workers, done, blocked } = candidate
  const agentsChecks = agentsChecksOf(plan, job, workers)
  const allAgentsChecks = [...run.state().agentsChecks.values(), ...agentsChecks]
  const checked = checkedTasks(withTicks(plan, done), allAgentsChecks, [...job.tasks, ...job.joined, ...agentsChecks])
  // The checks run in OpenCode, so meanwhile git can get the commit ready.
  const [runs, { ticked, keepProof }] = await Promise.all([
    runChecks(agents, job.sessionID, dueCommands(checked, run.checks)),
    readyToCommit(run, candidate),
  ])
  const made = Array.isArray(runs) ? runs.map((each) => each.run) : []
  const changed = await repository.worktree(job.worker).changesAfter(made)
  if (!Array.isArray(runs))
    return runs.kind === "paused"
      ? { type: "paused", pause: runs.pause }
      : close(run, job, "blocked", forbiddenText(runs))
  const failures = runs.filter((each) => !hasPassed(each.run))
  if (failures.length > 0) return sendFailuresBack(run, candidate, failures)
  if (changed.length > 0) return setBack({ kind: "files_changed", files: changed })

  const message = await messageFor(run, candidate, runs)
  const [commit] = await Promise.all([repository.commit(ticked, parent, message), keepProof(runs.map(asProof))])
  return { type: "gated", commit, parent, passes: runs.map(asPass), agentsChecks, blocked }
}

async function readyToCommit(
  { repository }: RunContext,
  { joined: { tree }, parent, done }: Candidate,
): Promise<{ ticked: string; keepProof: KeepProof }> {
  const ticks = done.map(({ id }) => id)
  return { ticked: await repository.tickedTree(tree, parent, ticks), keepProof: await repository.proofKeeper(tree) }
}

async function messageFor(run: RunContext, candidate: Candidate, runs: readonly GateRun[]): Promise<string> {
  const { job, workers, done, blocked, joined, ignored } = candidate
  const doubts = await run.agents.doubtsOf(job.sessionID, run.repository.worktree(job.worker).directory)
  const checkedIDs = new Set(
    runs.flatMap(({ checked }) => checked.flatMap(({ task, isOwn }) => (isOwn ? task.id : []))),
  )
  const blockedExtras = withoutGroups(workers).filter(
    ({ id, status }) => status === "blocked" && !job.tasks.some((given) => given.id === id),
  )
  const ofJob = doubtsOfRuns(runs, run.state().sound?.passes ?? [])
  if (ignored.length > 0) ofJob.push({ kind: "wrote_ignored", files: ignored })
  if (job.hasWork === false && checkedIDs.size === 0) ofJob.push({ kind: "changed_nothing" })
  return commitMessage({
    job,
    file: run.file.path,
    done: done.map((task) => ({
      task,
      isChecked: checkedIDs.has(task.workersID),
      doubts: doubts.get(task.workersID) ?? [],
    })),
    mended: job.joined.map(({ id }) => ({ id, doubts: doubts.get(id) ?? [] })),
    leftOpen: [
      ...(blocked ? [blocked] : []),
      ...blockedExtras.map(({ summary, note }) =>
        [`The agent's own task "${summary}" is blocked`, note].filter(Boolean).join(": "),
      ),
    ],
    runs,
    doubts: ofJob,
    leftOut: joined.secrets,
    spent: run.state().spent(job.sessions),
  })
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
  { job, plan, workers, joined: { secrets } }: Candidate,
  failed: readonly GateRun[],
): Promise<JobEvent> {
  const broken = failed.map(({ run, checked }) => {
    const own = checked.filter(({ isOwn }) => isOwn)
    return { run, checked: own.length > 0 ? own : checked }
  })
  const distinct = withFreeIDs([...new Set(broken.flatMap(({ checked }) => checked))], plan, workers)
  const named = broken.map(({ run, checked }) => ({
    run,
    checked: distinct.filter(({ address }) => checked.some((each) => each.address === address)),
  }))
  const reopened = named.flatMap(({ run, checked }) => checked.map((each) => ({ ...each, failure: run })))
  await agents.reopen(job.sessionID, [...new Map(reopened.map((each) => [each.address, each])).values()])
  const failures = named.map(({ run: { command, exit, timedOut, counts, output, outputFile }, checked }) => ({
    run: { command, exit, timedOut, counts, output, outputFile },
    tasks: checked.map(({ task }) => task.id),
  }))
  const joined = distinct.flatMap(({ task: { id }, address, isOwn }) => (isOwn ? [] : { id, address }))
  return { type: "set_back", setback: { kind: "failed", failures, setAside: secrets }, joined }
}

/** What only the gate can see: a flaky check, and fewer tests than the branch had before. */
function doubtsOfRuns(runs: readonly GateRun[], before: readonly Pass[]): Doubt[] {
  return runs.flatMap(({ run, flaky }): Doubt[] => [
    ...(flaky ? [{ kind: "flaky" as const, command: run.command }] : []),
    ...doubtsOfCounts(run, before.find(({ command }) => command === run.command)?.counts),
  ])
}
