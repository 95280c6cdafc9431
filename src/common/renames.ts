// A file's names, as git has seen it renamed.
import { askGit } from "./git.ts"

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
