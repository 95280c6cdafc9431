// What an account does not know, and why.
import { existsSync } from "node:fs"
import { nearestLeft } from "../../common/whereabouts.ts"
import { count, some } from "../../common/words.ts"
import { sumOf } from "../../ledger/tally.ts"
import { readContinuation } from "../../plan/continuation.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { cutOffWarning } from "../work/session-work.ts"
import type { Part } from "./parts.ts"

/** A step that took longer may well have waited for a permission. */
const LONG_STEP_MS = 60_000
const MOST_NAMED = 3

export function gapsIn(parts: readonly Part[], where: Where): string[] {
  const shares = [...new Set(parts.map(({ share }) => share))]
  const ids = new Set(shares.map(({ id }) => id))
  const others = (sessionIDs: readonly string[]) => [...new Set(sessionIDs)].filter((id) => !ids.has(id))
  const steps = parts.flatMap((part) => part.steps)
  const unrecorded = shares.flatMap(({ work }) => work.unrecorded)
  const unpriced = sumOf(steps.filter(({ cost }) => cost === 0)).tokens
  const sources = others(steps.flatMap(({ from }) => from ?? []))
  const takers = others(shares.flatMap(({ id }) => readContinuation(id)?.sessionID ?? []))
  const mayHaveWaited = unrecorded.some(
    ({ calls, startedAt, endedAt = 0 }) => calls.length > 0 && endedAt - startedAt > LONG_STEP_MS,
  )
  const gaps = [
    shares.some(({ session }) => session?.source === "legacy") && "The old Go OpenCode stored only the session's cost.",
    parts.some(({ tasks }) => tasks.length > 0) &&
      unrecorded.length > 0 &&
      `Logbook did not record ${count(unrecorded.length, "step")}, whose cost and files belong to no task.`,
    cutOffWarning(steps),
    mayHaveWaited && "The working time may include waits for a permission, which OpenCode does not store.",
    steps.some(({ unseenChanges }) => unseenChanges) &&
      "Files that commands changed are not listed: OpenCode takes no snapshots outside git, or with snapshots off.",
    parts.some(({ total }) => total.cost > 0) &&
      unpriced > 0 &&
      `The cost leaves out ${count(Math.round(unpriced), "token")} of a model with no price.`,
    sources.length > 0 &&
      `The plan was begun in ${some(sources, MOST_NAMED)}. What was spent there is not counted here.`,
    takers.length > 0 &&
      `The plan was continued in ${some(takers, MOST_NAMED)}. What was done there is not shown here.`,
    shares.some(({ directory, jobOf }) => !jobOf && !existsSync(nearestLeft(directory, where))) &&
      "The session's directory is gone, so its commits are not listed.",
  ]
  return gaps.filter((gap) => typeof gap === "string")
}
