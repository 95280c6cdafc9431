// How git's HEAD moved in a worktree, as its reflog tells: by commits, and by what brings in work from elsewhere.
import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from "node:fs"
import { join } from "node:path"
import * as v from "valibot"
import { askGit } from "../common/git.ts"
import type { Project } from "../common/project.ts"

export const MoveSchema = v.looseObject({
  from: v.string(),
  to: v.string(),
  /** In whole seconds since 1970. */
  second: v.number(),
  /** In the reflog's words, such as `commit: Add the parser`. */
  action: v.string(),
})

export type Move = v.InferOutput<typeof MoveSchema>

const REFLOG_LINE = /^([0-9a-f]+) ([0-9a-f]+) .*> (\d+) [+-]\d+\t(.*)$/gm
const OWN_COMMIT = /^(commit( \((amend|initial)\))?|revert):/
const NO_COMMIT = /^0+$/

/**
 * Returns the function that gives the moves from now until it is called, or nothing if there is no reflog file. It goes
 * by the file's length, since the times in it are too coarse to tell one step from the next.
 */
export function watchHead({ git }: Project): () => Move[] | undefined {
  if (!git) return () => undefined
  const reflog = join(git.own, "logs", "HEAD")
  const length = () => statSync(reflog, { throwIfNoEntry: false })?.size
  const start = length() ?? 0
  return () => {
    const end = length()
    if (end === undefined) return undefined
    const added = end > start ? textBetween(reflog, start, end) : ""
    return [...added.matchAll(REFLOG_LINE)].map(([, from = "", to = "", second, action = ""]) => ({
      from,
      to,
      second: Number(second),
      action,
    }))
  }
}

/** All that the reflog still has, oldest first. */
export async function pastMoves(directory: string): Promise<Move[]> {
  const options = ["--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H%x00%gd%x00%gs"]
  const reflog = await askGit(directory, ["log", ...options, "HEAD", "--"])
  const entries = (reflog ? reflog.split("\n") : []).map((line) => line.split("\0")).reverse()
  return entries.map(([to = "", selector = "", action = ""], index) => ({
    from: entries[index - 1]?.[0] ?? to,
    to,
    second: Number(/\{(\d+)\}/.exec(selector)?.[1]),
    action,
  }))
}

/**
 * The files that git has brought into the worktree with these moves, or with a merge that began at `since` or later and
 * is unfinished. One that was also changed by hand is not among them.
 */
export async function broughtByGit(
  { worktree, git }: Project,
  moves: readonly Move[],
  since: number,
): Promise<string[]> {
  const merging = git && unfinishedMerge(git.own, since)
  const arrivals = moves.filter(
    ({ from, to, action }) => from !== to && !NO_COMMIT.test(from) && !OWN_COMMIT.test(action),
  )
  const ranges = [...arrivals.map(({ from, to }) => `${from}..${to}`), ...(merging ? [`HEAD...${merging}`] : [])]
  if (ranges.length === 0) return []

  const list = async (...args: string[]) => (await askGit(worktree, args))?.split("\0") ?? []
  const names = ["-z", "--name-only", "--no-renames"]
  // Before all else, as the next step may change files again.
  const status = await list("status", "-z", "--porcelain", "--branch", "--no-renames", "--untracked-files=no")
  const byHand = new Set(status.filter((line) => !merging || /^[^U][MDT] /.test(line)).map((line) => line.slice(3)))
  // Of a merge that was committed by hand, these are the files that differ from both sides.
  for (const { to } of moves.filter(({ action }) => /^(commit|revert)\b/.test(action))) {
    for (const path of await list("diff-tree", "-r", "-c", "--root", "--no-commit-id", ...names, to)) byHand.add(path)
  }
  const brought: string[][] = []
  for (const range of ranges) brought.push(await list("diff", ...names, range, "--"))
  return brought.flat().filter((path) => !byHand.has(path))
}

/** The commit that is being merged. */
function unfinishedMerge(gitFolder: string, since: number): string | undefined {
  const file = ["MERGE_HEAD", "SQUASH_MSG"].map((name) => join(gitFolder, name)).find((each) => existsSync(each))
  return file && statSync(file).mtimeMs >= since ? /[0-9a-f]{40,}/.exec(readFileSync(file, "utf8"))?.[0] : undefined
}

function textBetween(file: string, start: number, end: number): string {
  const [descriptor, bytes] = [openSync(file, "r"), Buffer.alloc(end - start)]
  try {
    return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, start))
  } finally {
    closeSync(descriptor)
  }
}
