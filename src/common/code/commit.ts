// The code id of a commit's files, which need not be checked out anywhere.

import { createHash } from "node:crypto"
import { join } from "node:path"
import { borrowing, git } from "../git.ts"
import type { Project } from "../project.ts"
import { OWN_FILES, splitRecords, toRaw } from "./files.ts"
import { inStore } from "./store.ts"
import { editTree } from "./trees.ts"

const SHA1_LENGTH = 40

/**
 * The result gives the id that a fresh checkout of a commit or tree has without some paths. A submodule counts as its
 * commit, as it does there.
 */
export async function committedCode(
  project: Project,
  commit: string,
): Promise<(without: readonly string[]) => Promise<string | undefined>> {
  const { worktree, git: folders } = project
  const tree = (await git(worktree, ["rev-parse", `${commit}^{tree}`])).trim()
  const empty = createHash(tree.length === SHA1_LENGTH ? "sha1" : "sha256")
    .update("tree 0\0")
    .digest("hex")
  const globs = OWN_FILES.map((glob) => `:(glob)${glob}`)
  const listing = ["diff-tree", "-r", "-z", "--name-only", empty, tree, "--", ...globs]
  const own = splitRecords(await git(worktree, listing, { encoding: "latin1" }))
  const repository = borrowing([join(folders?.shared ?? worktree, "objects")])
  return (without) => {
    const edits = new Map([...own, ...without.map(toRaw)].map((path) => [path, undefined]))
    return inStore(project, ({ objects }) =>
      editTree(worktree, { GIT_OBJECT_DIRECTORY: objects, ...repository }, tree, edits),
    )
  }
}
