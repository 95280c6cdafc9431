// Moves the run's branch to a commit that has passed the gate.
import { setTimeout as delay } from "node:timers/promises"
import type { Gated, JobEvent } from "../events.ts"
import { checkedOutText } from "../present/reasons.ts"
import type { JobState } from "../state.ts"
import type { RunContext } from "./context.ts"

const LOOK_AGAIN_MS = 250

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
