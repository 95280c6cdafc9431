// Runs the checks before any work, so that an old failure is never blamed on a job.
import { Refusal, Unavailable } from "../../common/errors.ts"
import { hasPassed } from "../../proof/runs/run.ts"
import { checkedTasks } from "../job-plan.ts"
import { lowestFree } from "../next.ts"
import { baselineFailureText, changedByChecksText, forbiddenText, pauseText } from "../present/reasons.ts"
import { dueCommands, runChecks } from "./checks.ts"
import type { RunContext } from "./context.ts"
import { asPass, asProof } from "./gate.ts"

/** Refuses unless the set-up, `--check` and the checks of the ticked tasks pass on the branch's tip. */
export async function checkBaseline(run: RunContext): Promise<void> {
  const { repository, agents } = run
  const state = run.state()
  if (state.baselineSessionID) await agents.discard(state.baselineSessionID)
  const commit = await repository.tip()
  const due = dueCommands(checkedTasks(await repository.readPlan(commit), [...state.agentsChecks.values()]), run.checks)
  const known = state.sound?.commit === commit ? state.sound.passes : []
  for (const { command } of known) due.delete(command)
  if (due.size === 0 && state.live().length > 0) return

  const worktree = repository.worktree(lowestFree(new Set(state.live().map(({ worker }) => worker))))
  const { tree, setupFailure } = await worktree.join(commit)
  if (setupFailure) throw new Refusal(baselineFailureText(setupFailure, "setup"))
  if (due.size === 0) return
  const sessionID = agents.newID("session")
  run.record({ type: "baseline_started", sessionID })
  let passes = known
  try {
    await agents.open({ sessionID, title: `Checks before running ${run.file.path}`, directory: worktree.directory })
    await agents.assign(sessionID, [], run.branch)
    const runs = await runChecks(agents, sessionID, due)
    if (!Array.isArray(runs))
      throw runs.kind === "paused" ? new Unavailable(pauseText(runs.pause)) : new Refusal(forbiddenText(runs))
    const failed = runs.find((each) => !hasPassed(each.run))
    if (failed)
      throw new Refusal(
        baselineFailureText(
          failed.run,
          failed.checked.map(({ task }) => task.id),
        ),
      )
    const changed = await worktree.changesAfter(runs.map((each) => each.run))
    if (changed.length > 0) throw new Refusal(changedByChecksText(changed))
    const keepProof = await repository.proofKeeper(tree)
    await keepProof(runs.map(asProof))
    passes = [...known, ...runs.map(asPass)]
  } finally {
    await agents.discard(sessionID)
    run.record({ type: "baseline_ended", commit, passes })
  }
}
