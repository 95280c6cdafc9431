// Version 0.2 kept files such as an untracked `.env` in its snapshots, which `git push --mirror` sends.
import { existsSync } from "node:fs"
import { mkdir, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { askGit, git } from "../git.ts"
import type { Project } from "../project.ts"
import { mask } from "../secrets.ts"
import { leftOutTrailers, unstageSecrets } from "./left-out.ts"
import { withScratchIndex } from "./snapshot.ts"

/** In the git folder, once this is done. */
const DONE = "logbook/snapshots-without-secrets"

/**
 * Makes each snapshot that has a secret again without it, once for a repository. Journals name a snapshot by its id, so
 * a replace ref leads from the old id to the new commit.
 */
export async function takeSecretsFromSnapshots(project: Project): Promise<void> {
  const { worktree, git: folders } = project
  if (!folders || existsSync(join(folders.shared, DONE))) return
  const format = "--format=%(refname) %(tree) %(objectname) %(parent)"
  const listing = await git(worktree, ["for-each-ref", format, "refs/logbook"])
  for (const record of listing.split("\n").filter(Boolean)) {
    const [ref, tree, old = "", parent] = record.split(" ")
    // Under other names lie later snapshots, and a submodule's own commits.
    if (ref !== `refs/logbook/${tree}`) continue
    const clean = await withoutSecrets(worktree, old, parent || undefined)
    if (clean === old) continue
    const input = `update ${ref} ${clean} ${old}\nupdate refs/replace/${old} ${clean}\n`
    await git(worktree, ["update-ref", "--stdin"], { input })
  }
  if (!listing) return
  await mkdir(dirname(join(folders.shared, DONE)), { recursive: true })
  await writeFile(join(folders.shared, DONE), "")
}

/** The commit that stands for a snapshot now. A branch must not bring the old one back. */
export async function currentSnapshot(worktree: string, snapshot: string): Promise<string> {
  return (await askGit(worktree, ["rev-parse", "--verify", "--quiet", `refs/replace/${snapshot}`])) ?? snapshot
}

/** The same commit, if it has none. */
function withoutSecrets(worktree: string, snapshot: string, parent: string | undefined): Promise<string> {
  return withScratchIndex(worktree, async (index) => {
    const [commit] = await Promise.all([
      git(worktree, ["cat-file", "commit", snapshot]),
      index.git(["read-tree", snapshot]),
    ])
    const trailers = leftOutTrailers(await unstageSecrets(index, parent))
    if (!trailers && mask(commit) === commit) return snapshot
    const tree = (await index.git(["write-tree"])).trim()
    const input = mask(commit).replace(/^tree \w+/, `tree ${tree}`) + (trailers && `\n${trailers}`)
    return (await git(worktree, ["hash-object", "-t", "commit", "-w", "--stdin"], { input })).trim()
  })
}
