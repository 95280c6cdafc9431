// The commits that a session made. Git's reflog tells when each was made in a worktree, and the steps tell by whom.
import { askGit } from "../common/git.ts"
import { commandOf, type ObservedStep } from "./observed.ts"

export interface Commit {
  hash: string
  subject: string
}

const MAY_COMMIT = /\bgit\b|commit/
/** How the reflog words an action that made a commit. A fast-forward makes none. */
const MADE_A_COMMIT = /^(commit|cherry-pick|revert)\b|^(merge|pull)\b.*: Merge made by/
const AMENDED = "commit (amend)"

/** Oldest first: the worktree's commits that were made while one of these steps ran git. */
export async function commitsOf(
  directory: string,
  steps: readonly (ObservedStep & { endedAt?: number })[],
): Promise<Commit[]> {
  const committing = steps.filter(({ calls }) => calls.some((call) => MAY_COMMIT.test(commandOf(call) ?? "")))
  if (committing.length === 0) return []
  const format = "--format=%gd%x00%gs%x00%H%x00%s"
  const reflog = await askGit(directory, [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--date=unix",
    format,
    "HEAD",
    "--",
  ])
  const entries = (reflog?.split("\n") ?? []).map((line) => line.split("\0")).reverse()
  return entries.flatMap(([selector = "", action = "", hash = "", subject = ""], index) => {
    // The reflog counts whole seconds.
    const second = Number(/\{(\d+)\}/.exec(selector)?.[1])
    const isOurs = committing.some(
      ({ startedAt, endedAt = startedAt }) => second >= Math.floor(startedAt / 1000) && second <= endedAt / 1000,
    )
    const isReplaced = entries[index + 1]?.[1]?.startsWith(AMENDED)
    return isOurs && MADE_A_COMMIT.test(action) && !isReplaced ? { hash, subject } : []
  })
}
