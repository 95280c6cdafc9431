// The commits that a session made, and that have not been taken back.
import { askGit } from "../common/git.ts"
import { type Move, pastMoves } from "./head-moves.ts"
import { commandOf, type ObservedStep } from "./observed.ts"
import type { Step } from "./steps.ts"

export interface Commit {
  hash: string
  subject: string
}

const MAY_COMMIT = /\bgit\b|commit/
/** How the reflog words an action that made a commit. A fast-forward makes none. */
const MADE_A_COMMIT = /^(commit|cherry-pick|revert)\b|^(merge|pull)\b.*: Merge made by/
const TAKES_BACK = /^(reset|commit \(amend\))/

/**
 * Oldest first. `directory` is any that is left of the repository. The `recorded` steps say how they moved HEAD. Each
 * other `stored` step that ran git is given the moves of its time.
 */
export async function commitsOf(
  directory: string,
  stored: readonly (ObservedStep & { endedAt?: number })[],
  recorded: readonly Step[] = [],
): Promise<Commit[]> {
  const watched = recorded.filter(({ moves, from }) => moves && !from)
  const messages = new Set(watched.map(({ message }) => message))
  const unwatched = stored.filter(
    ({ place, calls }) => !messages.has(place.message) && calls.some((call) => MAY_COMMIT.test(commandOf(call) ?? "")),
  )
  const seen = watched.flatMap(({ moves = [] }) => moves)
  if (seen.length + unwatched.length === 0) return []

  const past = await pastMoves(directory)
  const ranThen = ({ second }: Move) =>
    unwatched.some(
      ({ startedAt, endedAt = startedAt }) => second >= Math.floor(startedAt / 1000) && second <= endedAt / 1000,
    )
  const made = [...seen, ...past.filter(ranThen)]
    .filter(({ action }) => MADE_A_COMMIT.test(action))
    .sort((a, b) => a.second - b.second)
  if (made.length === 0) return []
  const hashes = [...new Set(made.map(({ to }) => to))]
  const since = [...seen, ...past].filter(({ second }) => second >= (made[0]?.second ?? 0))
  const undone = await takenBack(directory, hashes, since)
  const kept = hashes.filter((hash) => !undone.has(hash))
  const lines = await revisions(directory, kept, "--no-walk=unsorted", "--format=%H%x00%s")
  return lines
    .map((line) => line.split("\0"))
    .flatMap(([hash = "", subject]) => (subject === undefined ? [] : { hash, subject }))
}

/** Those that a reset or an amend has left behind, and that no branch has. One that was rebased or squashed stands. */
async function takenBack(directory: string, hashes: readonly string[], moves: readonly Move[]): Promise<Set<string>> {
  const undoing = moves.filter(({ from, to, action }) => from !== to && TAKES_BACK.test(action))
  if (undoing.length === 0) return new Set()
  const onNoBranch = await revisions(directory, hashes, "--not", "HEAD", "--branches", "--tags", "--remotes")
  const left = new Set<string>()
  for (const { from, to } of onNoBranch.length > 0 ? undoing : []) {
    for (const hash of await revisions(directory, [from, `^${to}`])) left.add(hash)
  }
  return new Set(onNoBranch.filter((hash) => left.has(hash)))
}

/** Commits that git has cleared away are passed over. */
async function revisions(directory: string, given: readonly string[], ...options: string[]): Promise<string[]> {
  const input = given.map((revision) => `${revision}\n`).join("")
  const output = await askGit(directory, ["rev-list", "--ignore-missing", "--stdin", ...options, "--"], { input })
  return output ? output.split("\n") : []
}
