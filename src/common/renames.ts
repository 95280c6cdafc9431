// A file's names, as git has seen it renamed.
import { existsSync } from "node:fs"
import { extname, join } from "node:path"
import { askGit } from "./git.ts"

const MOST_MOVES = 3
const RENAMES = ["-z", "--name-status", "--find-renames", "--diff-filter=R"]

/** The paths that the file had before, latest first, also where the rename is only staged. All are from the top of `worktree`. */
export async function earlierNames(worktree: string, path: string): Promise<string[]> {
  const staged = renamesIn(await askGit(worktree, ["diff", "--cached", ...RENAMES, "--"]))
  const committed = staged.find(({ to }) => to === path)?.from ?? path
  const follow = ["log", "--follow", "--no-show-signature", "--format=", ...RENAMES, "--", `:(literal)${committed}`]
  const names = [committed]
  // Git also follows a copy, and the renames of the file that was copied are not this one's.
  for (const { from, to } of renamesIn(await askGit(worktree, follow))) if (to === names.at(-1)) names.push(from)
  return [...new Set(names)].filter((name) => name !== path)
}

function renamesIn(output = ""): { from: string; to: string }[] {
  return Array.from(output.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g), ([, from = "", to = ""]) => ({ from, to }))
}

/**
 * The later names that a missing file may have: the files that are added in the index, or were by the commit that took
 * it away. Git's own guess is not used, since it takes a short checklist whose boxes were all ticked for another file.
 */
export async function addedInPlaceOf(worktree: string, path: string, moves = MOST_MOVES): Promise<string[]> {
  async function changed(kind: "A" | "D", command: readonly string[]): Promise<string[]> {
    const names = await askGit(worktree, [...command, "-z", "--name-only", "--no-renames", `--diff-filter=${kind}`])
    return names?.split("\0").filter(Boolean) ?? []
  }
  const commit = await askGit(worktree, ["rev-list", "-1", "HEAD", "--", `:(literal)${path}`])
  const inCommit = ["diff-tree", "-r", "--no-commit-id", commit || "HEAD"]
  const added = await changed("A", ["diff", "--cached"])
  if ((await changed("D", inCommit)).includes(path)) added.push(...(await changed("A", inCommit)))

  const gone = added.filter((name) => extname(name) === extname(path) && !existsSync(join(worktree, name)))
  const further = moves > 1 ? gone.slice(0, MOST_MOVES).map((name) => addedInPlaceOf(worktree, name, moves - 1)) : []
  return [...added, ...(await Promise.all(further)).flat()]
}
