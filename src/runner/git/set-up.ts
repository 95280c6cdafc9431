// What a set-up has left in a worktree, and whether another is due.
import { join } from "node:path"
import { type Index, splitRecords } from "../../common/code/files.ts"
import { digestOf } from "../../common/digest.ts"
import { fingerprint } from "../../common/files.ts"
import type { WorktreeFiles } from "./files.ts"
import type { Marker } from "./marker.ts"

const MANIFESTS = [
  ...["package.json", "*lock.json", "*.lock", "*lock.yaml", "bun.lockb", "requirements*.txt", "pyproject.toml"],
  ...["go.mod", "Gemfile", "composer.json", ".gitmodules"],
].map((name) => `:(glob)**/${name}`)

/** Changes with the files that list the project's dependencies. */
export async function manifestsDigest(index: Index): Promise<string> {
  return digestOf(await index.git(["ls-files", "-z", "--stage", "--", ...MANIFESTS]), 16)
}

/** What it has changed in tracked files, as in a lockfile, is no job's work and is taken back. */
export async function afterSetUp(files: WorktreeFiles): Promise<Pick<Marker, "setUp" | "setUpFor">> {
  const index = files.index()
  const changed = splitRecords(await index.git(["diff", "-z", "--name-only", "--ignore-submodules=all"]))
  if (changed.length > 0) await index.git(["checkout-index", "--force", "--index", "-z", "--stdin"], changed)
  const made = (await files.untracked()).map((path) => [path, fingerprint(join(files.top, path)) ?? ""])
  return { setUp: Object.fromEntries(made), setUpFor: await manifestsDigest(index) }
}
