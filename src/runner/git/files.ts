// The files of one of a run's worktrees, with the marker that says whose they are.
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { fromRaw, Index, type RawPath, splitRecords, toRaw } from "../../common/code/files.ts"
import { fingerprint } from "../../common/files.ts"
import { projectOf } from "../../common/project.ts"
import { type Marker, readMarker, writeMarker } from "./marker.ts"

/** OpenCode writes these by itself, to install what its plugins need. */
export const HOSTS_OWN = /(?:^|\/)\.opencode\/(?:package(?:-lock)?\.json|bun\.lock|\.gitignore|node_modules)$/

export class WorktreeFiles {
  constructor(readonly top: string) {}

  /** Undefined if the worktree is gone, or was never finished. */
  findMarker(): Marker | undefined {
    const project = projectOf(this.top)
    return existsSync(this.top) && project.worktree === this.top ? readMarker(project) : undefined
  }

  marker(): Marker {
    const marker = this.findMarker()
    if (!marker) throw new Error(`The worktree ${this.top} is gone.`)
    return marker
  }

  note(changes: Partial<Marker>): void {
    const before = this.marker()
    const after = { ...before, ...changes }
    if (JSON.stringify(after) !== JSON.stringify(before)) writeMarker(this.gitFolder(), after)
  }

  gitFolder(): string {
    const { worktree, git } = projectOf(this.top)
    if (!git || worktree !== this.top) throw new Error(`The worktree ${this.top} is gone.`)
    return git.own
  }

  /** The worktree's own, or the one that its work was last saved through. */
  index(name: "index" | "saved-index" = "index"): Index {
    return new Index(this.top, join(this.gitFolder(), name))
  }

  async untracked(index = this.index()): Promise<string[]> {
    return splitRecords(await index.listUntracked()).map(fromRaw)
  }

  async trackedAmong(paths: readonly string[]): Promise<RawPath[]> {
    const wanted = new Set(paths.map(toRaw))
    const tracked = wanted.size > 0 ? splitRecords(await this.index().git(["ls-files", "-z"])) : []
    return tracked.filter((path) => wanted.has(path))
  }

  /** Those of the paths that are there, and that no commit of these files would hold. */
  async untrackedAmong(paths: readonly string[]): Promise<string[]> {
    const tracked = new Set(await this.trackedAmong(paths))
    return paths.filter((path) => !tracked.has(toRaw(path)) && existsSync(join(this.top, path)))
  }

  /** A test for the new files that are there on purpose and are no job's: the set-up's, OpenCode's and those carried in. */
  furnitureTest(): (path: string) => boolean {
    const { setUp, carried } = this.marker()
    const isAsSetUp = (path: string) => Object.hasOwn(setUp, path) && setUp[path] === fingerprint(join(this.top, path))
    return (path) => Object.hasOwn(carried, path) || HOSTS_OWN.test(path) || isAsSetUp(path)
  }

  /** The untracked files that are no furniture. */
  async strays(): Promise<string[]> {
    const isFurniture = this.furnitureTest()
    return (await this.untracked()).filter((path) => !isFurniture(path))
  }

  async delete(paths: readonly string[]): Promise<void> {
    for (const path of paths) await rm(join(this.top, path), { recursive: true, force: true })
  }
}
