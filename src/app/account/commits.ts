// A plan's commits: those that its sessions made, and those that a run made for it.
import { askGit } from "../../common/git.ts"
import { nearestLeft } from "../../common/whereabouts.ts"
import { type Commit, commitsOf } from "../../ledger/commits.ts"
import { TRAILERS } from "../../runner/trailers.ts"
import type { Where } from "../../sessions/database/locations.ts"
import type { Part } from "./parts.ts"

export interface PlanCommit extends Commit {
  /** Only a run's commit has these. `files` lacks the plan's own. */
  tasks?: string[]
  sessions?: string[]
  /** What its gate doubted. */
  doubts?: string[]
  files?: string[]
}

/** Oldest first. `revisions` are as `git log` takes them, and `names` the paths that the plan's file has had. */
export async function readCommits(
  worktree: string,
  revisions: readonly string[],
  names: readonly string[],
): Promise<PlanCommit[]> {
  const values = (key: string) => `%(trailers:key=${key},valueonly,unfold,separator=%x1f)`
  const fields = ["%H", "%s", ...Object.values(TRAILERS).map(values)].join("%x00")
  const flags = ["-z", "--reverse", "--no-show-signature", "--no-renames", "--name-only", `--format=%x1e${fields}`]
  const listed = (values: string) => values.split("\x1f").filter(Boolean)
  const log = await askGit(worktree, ["log", ...flags, ...revisions, "--"])
  return (log?.split("\x1e").slice(1) ?? []).map((record) => {
    const [hash = "", subject = "", plan = "", tasks = "", doubts = "", sessions = "", ...paths] = record.split("\0")
    if (!names.includes(plan)) return { hash, subject }
    const files = paths.map((path) => path.replace(/^\n/, "")).filter((path) => path && !names.includes(path))
    return { hash, subject, tasks: listed(tasks), doubts: listed(doubts), sessions: listed(sessions), files }
  })
}

/** The commits that runs of the plan have made, and that `tip` holds. */
export async function runCommits(worktree: string, tip: string, names: readonly string[]): Promise<PlanCommit[]> {
  const filters = names.map((name) => `--grep=${TRAILERS.plan}: ${name}`)
  return (await readCommits(worktree, ["--fixed-strings", ...filters, tip], names)).filter(({ tasks }) => tasks)
}

/** A worker's own commits are not listed: the run has made one commit of its job. */
export async function commitsOfParts(
  parts: readonly Part[],
  ofRuns: readonly PlanCommit[],
  worktree: string,
  where: Where,
): Promise<PlanCommit[]> {
  const lists = [ofRuns]
  for (const { share, steps } of parts.filter(({ share }) => !share.jobOf)) {
    const messages = new Set(steps.map(({ message }) => message))
    const stored = share.work.stored.filter(({ place }) => messages.has(place.message))
    lists.push(await commitsOf(nearestLeft(share.directory, where), stored, steps))
  }
  const commits = [...new Map(lists.flat().map((commit) => [commit.hash, commit])).values()]
  return lists.filter((list) => list.length > 0).length > 1 ? byTime(commits, worktree) : commits
}

async function byTime(commits: readonly PlanCommit[], worktree: string): Promise<PlanCommit[]> {
  const input = commits.map(({ hash }) => `${hash}\n`).join("")
  const listing = await askGit(worktree, ["rev-list", "--no-walk", "--timestamp", "--stdin"], { input })
  const times = new Map(Array.from(listing?.matchAll(/(\d+) (\w+)/g) ?? [], ([, time, hash]) => [hash, Number(time)]))
  return commits.toSorted((a, b) => (times.get(a.hash) ?? 0) - (times.get(b.hash) ?? 0))
}
