// Tells a benchmark's own output, such as a log that git does not ignore, from the code that it runs.
import { createHash } from "node:crypto"
import { lstat, readFile } from "node:fs/promises"
import { join } from "node:path"
import { CODE_PATHS, fromRaw } from "../../common/code/files.ts"
import type { LeftOut } from "../../common/code/left-out.ts"
import { askGit } from "../../common/git.ts"

/** By path, a text that changes whenever the file is written. */
export type FileVersions = ReadonlyMap<string, string>

/** An output is an untracked file that was last written during a run. One that is edited afterwards is code again. */
export class Outputs {
  private known: FileVersions = new Map()

  constructor(private readonly worktree: string) {}

  /** With `writtenBefore`, in ms since 1970, those that were there at that time and have not been written since. */
  async untracked(writtenBefore = Infinity): Promise<FileVersions> {
    const listed = await askGit(this.worktree, ["ls-files", "-z", "--others", "--exclude-standard", ...CODE_PATHS])
    const versions = new Map<string, string>()
    for (const path of (listed ?? "").split("\0").filter(Boolean)) {
      const stats = await lstat(join(this.worktree, path)).catch(() => undefined)
      if (stats && stats.mtimeMs < writtenBefore) versions.set(path, `${stats.size}:${stats.mtimeMs}`)
    }
    return versions
  }

  /** Call it after a run, with the tree and the untracked files from before it. Equal for code that differs only in outputs. */
  async codeID(tree: string, before: FileVersions, leftOut: readonly LeftOut[] = []): Promise<string | undefined> {
    const [after, entries] = await Promise.all([this.untracked(), askGit(this.worktree, ["ls-tree", "-r", "-z", tree])])
    const { known } = this
    const isOutput = (path: string) =>
      before.get(path) !== after.get(path) || (known.has(path) && known.get(path) === before.get(path))
    this.known = new Map([...after].filter(([path]) => isOutput(path)))
    const code = entries?.split("\0").filter((entry) => !isOutput(entry.slice(entry.indexOf("\t") + 1)))
    // A setting in `.env` changes a run as the code does, though no snapshot has it.
    const secrets = leftOut.filter(({ reason }) => reason === "secret").map(({ path }) => fromRaw(path))
    for (const path of secrets.filter((path) => !isOutput(path))) {
      code?.push(path, await readFile(join(this.worktree, path), "latin1").catch(() => ""))
    }
    return code && createHash("sha256").update(code.join("\0")).digest("hex").slice(0, 16)
  }
}
