// One of a run's worktrees. It lies beside the person's checkout, so the folders above it are the same.
import { existsSync } from "node:fs"
import { cp, mkdir, rm } from "node:fs/promises"
import { join } from "node:path"
import { fromRaw, Index, splitRecords, toRaw } from "../../common/code/files.ts"
import { Refusal } from "../../common/errors.ts"
import { fingerprint, PRIVATE_FOLDER } from "../../common/files.ts"
import { askGit, git } from "../../common/git.ts"
import { branchOf, type Project, projectOf } from "../../common/project.ts"
import type { Run } from "../../proof/runs/run.ts"
import type { Failure } from "../events.ts"
import { digest } from "../log.ts"
import type { Joined, Worktree } from "../ports.ts"
import { baselineFailureText } from "../present/reasons.ts"
import { carryFile, copyIncluded } from "./carry.ts"
import { type Marker, readMarker, writeMarker } from "./marker.ts"
import { tipOf } from "./refs.ts"
import { baseOfWork, isFurniture, saveWork, type Uncommittable } from "./work.ts"

/** Checking a large repository out may take longer than any other command of git's. */
const CHECKOUT = { timeout: 30 * 60_000 }
/** A change in one of these calls for another set-up. */
const MANIFESTS = [
  ...["package.json", "*lock.json", "*.lock", "*lock.yaml", "bun.lockb", "requirements*.txt", "pyproject.toml"],
  ...["go.mod", "Gemfile", "composer.json", ".gitmodules"],
].map((name) => `:(glob)**/${name}`)

export interface WorktreeNeeds {
  /** The person's. */
  checkout: Project
  /** From `readUncommitted`. */
  carried: readonly string[]
  /** Where files go that cannot be committed. */
  asideFolder: string
  notCode(): string[]
  /** Gives the failure, if it fails. */
  setUp(top: string, worker: number): Promise<Failure["run"] | undefined>
  /** The directory is gone, or is new under an old name. */
  forget(directory: string): Promise<void>
}

export class GitWorktree implements Worktree {
  readonly directory: string

  constructor(
    private readonly top: string,
    private readonly worker: number,
    private readonly needs: WorktreeNeeds,
  ) {
    this.directory = join(top, needs.checkout.subfolder)
  }

  exists(): boolean {
    return this.read() !== undefined
  }

  async join(tip: string, keptOn?: string): Promise<Joined> {
    const { top } = this
    if (!this.exists()) await this.create(tip)
    const aside = await this.takeBack()
    const work = keptOn && (await tipOf(top, keptOn))
    await this.checkOut(work || tip, tip)
    const conflicts = work ? await this.merge(work, tip) : []
    await this.carry()
    await this.clean()
    const tree = (await this.index().git(["write-tree"])).trim()
    const isSetUp = conflicts.length > 0 || this.marker().setUpFor === (await this.manifests(this.index()))
    const setupFailure = isSetUp ? undefined : await this.setUp()
    this.note({ base: tip, keptTip: work })
    return { tree, conflicts, ...aside, setupFailure }
  }

  lend(keptOn: string): void {
    this.note({ lentTo: keptOn })
  }

  async save(): Promise<void> {
    await this.saveIfLent()
  }

  async changesAfter(runs: readonly Run[]): Promise<string[]> {
    const written = new Set(runs.flatMap(({ changed = [] }) => changed))
    const notCode = new Set(this.needs.notCode())
    const [modified, litter] = await Promise.all([this.index().git(["diff", "-z", "--name-only"]), this.litter()])
    await this.delete(litter.filter((path) => written.has(path)))
    const added = litter.filter((path) => !written.has(path))
    return [...splitRecords(modified).map(fromRaw), ...added].filter((path) => !notCode.has(path))
  }

  /** The commits that a worker has made in it. */
  async ownCommits(): Promise<string[]> {
    const entries = this.exists() ? await askGit(this.top, ["reflog", "--format=%H %gs", "HEAD"]) : undefined
    const made = /^(\w+) (?:commit|merge|cherry-pick|revert|rebase|am|pull)(?!.*(?:Fast-forward|\(start\)))/gm
    return Array.from(entries?.matchAll(made) ?? [], ([, commit = ""]) => commit)
  }

  async remove(): Promise<void> {
    if (this.exists()) await this.takeBack()
    await this.needs.forget(this.directory)
    await rm(this.top, { recursive: true, force: true, maxRetries: 3 })
    await askGit(this.needs.checkout.worktree, ["worktree", "remove", "--force", "--force", this.top])
  }

  private async create(tip: string): Promise<void> {
    const { top, worker } = this
    const { worktree: checkout } = this.needs.checkout
    await this.remove()
    await git(checkout, ["worktree", "add", "--quiet", "--detach", "--force", "--force", top, tip], CHECKOUT)
    await mkdir(this.directory, { recursive: true })
    await copyIncluded(checkout, top)
    const failure = await this.needs.setUp(top, worker)
    if (failure) throw new Refusal(baselineFailureText(failure, "setup"))
    writeMarker(this.gitFolder(), { worker, base: tip, carried: {}, ...(await this.afterSetUp({})) })
  }

  private async setUp(): Promise<Failure["run"] | undefined> {
    const failure = await this.needs.setUp(this.top, this.worker)
    const { setUp, setUpFor } = await this.afterSetUp(this.marker().carried)
    this.note({ setUp, setUpFor: failure ? undefined : setUpFor })
    return failure
  }

  /** What it has changed in tracked files, as in a lockfile, is no job's work and is taken back. */
  private async afterSetUp(carried: Marker["carried"]): Promise<Pick<Marker, "setUp" | "setUpFor">> {
    const index = this.index()
    const changed = splitRecords(await index.git(["diff", "-z", "--name-only", "--ignore-submodules=all"]))
    if (changed.length > 0) await index.git(["checkout-index", "--force", "--index", "-z", "--stdin"], changed)
    const made = (await this.untracked()).filter((path) => !(path in carried))
    const setUp = Object.fromEntries(made.map((path) => [path, fingerprint(join(this.top, path)) ?? ""]))
    return { setUp, setUpFor: await this.manifests(index) }
  }

  private async saveIfLent(): Promise<Uncommittable> {
    const { top } = this
    const marker = this.read()
    if (!marker?.lentTo) return { secrets: [], stranded: [] }
    // Whichever branch the worker has switched to is let go of, so that nothing of ours moves it.
    if (branchOf(projectOf(top))) await askGit(top, ["update-ref", "--no-deref", "HEAD", "HEAD"])
    return saveWork({ top, gitFolder: this.gitFolder(), marker, notCode: this.needs.notCode() }, marker.lentTo)
  }

  /** Ends the loan. After this, all that the files held is somewhere else too. */
  private async takeBack(): Promise<Uncommittable & Pick<Joined, "asideIn">> {
    const { lentTo } = this.marker()
    const { secrets, stranded } = await this.saveIfLent()
    const asideIn = join(this.needs.asideFolder, `${new Date().toISOString().replace(/\W/g, "")}-${this.worker}`)
    for (const path of [...secrets, ...stranded]) {
      await mkdir(asideIn, { recursive: true, mode: PRIVATE_FOLDER })
      await cp(join(this.top, path), join(asideIn, path), { recursive: true, verbatimSymlinks: true })
    }
    if (lentTo) {
      // The worker has installed what it added. A submodule that is taken away must be set up again.
      const saved = new Index(this.top, join(this.gitFolder(), "logbook-index"))
      const isSetUp = stranded.length === 0 && this.marker().setUpFor !== undefined
      this.note({ lentTo: undefined, setUpFor: isSetUp ? await this.manifests(saved) : undefined })
    }
    await this.delete([...secrets, ...stranded])
    return { secrets, stranded, asideIn }
  }

  private async checkOut(commit: string, tip: string): Promise<void> {
    const index = this.index()
    const hidden = await this.tracked(Object.keys(this.marker().carried))
    if (hidden.length > 0) {
      // Git will not replace a file that it is told to skip. The others stay, so OpenCode sees no change of its rules.
      const moved = await Promise.all(
        [commit, tip].map((to) => index.git(["diff", "-z", "--name-only", "--cached", to])),
      )
      const replaced = new Set(moved.flatMap(splitRecords))
      const isStale = (path: string) => replaced.has(path) || !this.needs.carried.includes(fromRaw(path))
      await index.update(["--no-skip-worktree"], hidden.filter(isStale))
    }
    for (const left of ["rebase-merge", "rebase-apply"])
      await rm(join(this.gitFolder(), left), { recursive: true, force: true })
    await git(this.top, ["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit], CHECKOUT)
  }

  /** With `work` checked out, brings in what `tip` has gained since that began. It returns the files in conflict. */
  private async merge(work: string, tip: string): Promise<string[]> {
    const [index, base] = [this.index(), await baseOfWork(this.top, work, tip)]
    const unmerged = new Set<string>()
    if (base !== tip) {
      await this.clean()
      const sides = { [`GITHEAD_${work}`]: "this job", [`GITHEAD_${tip}`]: "merged before" }
      const failure = await index.git(["merge-recursive", base, "--", work, tip], [], sides).then(
        () => undefined,
        (error) => error,
      )
      for (const path of splitRecords(await index.git(["diff-files", "-z", "--name-only", "--diff-filter=U"])))
        unmerged.add(path)
      if (failure && unmerged.size === 0) throw failure
      await index.update(["--add", "--remove"], [...unmerged])
    }
    await git(this.top, ["update-ref", "--no-deref", "HEAD", tip])
    // An agent may have left the markers of an earlier conflict in.
    const marked = [
      "diff",
      "-z",
      "--cached",
      "--name-only",
      "--diff-filter=d",
      "-G^(<<<<<<< this job|>>>>>>> merged before)",
      tip,
    ]
    return [...new Set([...unmerged, ...splitRecords(await index.git(marked))])].map(fromRaw)
  }

  private async carry(): Promise<void> {
    const { checkout, carried: paths } = this.needs
    // Noted first: a copy that no marker names would be taken for work.
    const noted = Object.fromEntries(paths.map((path) => [path, ""]))
    this.note({ carried: noted })
    if (paths.length === 0) return
    await this.index().update(["--skip-worktree"], await this.tracked(paths))
    this.note({
      carried: Object.fromEntries(paths.map((path) => [path, carryFile(checkout.worktree, this.top, path)])),
    })
  }

  private async clean(): Promise<void> {
    await this.delete(await this.litter())
  }

  private async litter(): Promise<string[]> {
    const marker = this.marker()
    return (await this.untracked()).filter((path) => !isFurniture(this.top, marker, path))
  }

  private async untracked(): Promise<string[]> {
    return splitRecords(await this.index().listUntracked()).map(fromRaw)
  }

  private async tracked(paths: readonly string[]): Promise<string[]> {
    const wanted = new Set(paths.map(toRaw))
    return wanted.size > 0
      ? splitRecords(await this.index().git(["ls-files", "-z"])).filter((path) => wanted.has(path))
      : []
  }

  private async manifests(index: Index): Promise<string> {
    return digest(await index.git(["ls-files", "-z", "--stage", "--", ...MANIFESTS]))
  }

  private async delete(paths: readonly string[]): Promise<void> {
    for (const path of paths) await rm(join(this.top, path), { recursive: true, force: true })
  }

  private index(): Index {
    return new Index(this.top, join(this.gitFolder(), "index"))
  }

  private gitFolder(): string {
    const { worktree, git: folders } = projectOf(this.top)
    if (!folders || worktree !== this.top) throw new Error(`The worktree ${this.top} is gone.`)
    return folders.own
  }

  private read(): Marker | undefined {
    const project = projectOf(this.top)
    return existsSync(this.top) && project.worktree === this.top ? readMarker(project) : undefined
  }

  private marker(): Marker {
    const marker = this.read()
    if (!marker) throw new Error(`The worktree ${this.top} is gone.`)
    return marker
  }

  private note(changes: Partial<Marker>): void {
    writeMarker(this.gitFolder(), { ...this.marker(), ...changes })
  }
}
