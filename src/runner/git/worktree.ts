// One of a run's worktrees. It lies beside the person's checkout, so the folders above it are the same.
import { cp, mkdir, rm } from "node:fs/promises"
import { join } from "node:path"
import pLimit from "p-limit"
import { fromRaw, splitRecords } from "../../common/code/files.ts"
import { Refusal } from "../../common/errors.ts"
import { PRIVATE_FOLDER } from "../../common/files.ts"
import { askGit, git } from "../../common/git.ts"
import { branchOf, type Project, projectOf } from "../../common/project.ts"
import type { Run } from "../../proof/runs/run.ts"
import type { Failure } from "../events.ts"
import type { Joined, Worktree } from "../ports.ts"
import { baselineFailureText } from "../present/reasons.ts"
import { carryFile, copyIncluded } from "./carry.ts"
import { WorktreeFiles } from "./files.ts"
import { CHECKOUT, joinWork } from "./join.ts"
import { removeMarker, type Uncommittable, writeMarker } from "./marker.ts"
import { tipOf } from "./refs.ts"
import { afterSetUp, manifestsDigest } from "./set-up.ts"
import { type NotWork, saveWork } from "./work.ts"

/** `git worktree` fails if it reads another worktree's record while that is being written. */
const oneAtATime = pLimit(1)

export interface WorktreeNeeds extends NotWork {
  /** The person's. */
  checkout: Project
  /** From `readUncommitted`. */
  carried: readonly string[]
  /** Where files go that cannot be committed. */
  asideFolder: string
  /** Gives the failure, if it fails. */
  setUp(top: string, worker: number): Promise<Failure["run"] | undefined>
  /** The directory is gone, or is new under an old name. */
  forget(directory: string): Promise<void>
}

export class GitWorktree implements Worktree {
  readonly directory: string
  private readonly files: WorktreeFiles

  constructor(
    private readonly top: string,
    private readonly worker: number,
    private readonly needs: WorktreeNeeds,
  ) {
    this.directory = join(top, needs.checkout.subfolder)
    this.files = new WorktreeFiles(top)
  }

  exists(): boolean {
    return this.files.findMarker() !== undefined
  }

  async join(tip: string, keptOn?: string, { isSaved = false } = {}): Promise<Joined> {
    const { files, needs } = this
    if (!this.exists()) await this.create(tip)
    if (!isSaved) await this.save()
    const aside = await this.takeBack()
    const work = keptOn ? await tipOf(needs.checkout.worktree, keptOn) : undefined
    const { tree, conflicts } = await joinWork(files, { tip, work, carried: needs.carried })
    await this.carry()
    const [strays, manifests] = await Promise.all([files.strays(), manifestsDigest(files.index())])
    await files.delete(strays)
    // Another worktree's job may have changed the dependencies.
    const isDue = conflicts.length === 0 && files.marker().setUpFor !== manifests
    const setupFailure = isDue ? await this.setUpAgain() : undefined
    files.note({ base: tip, keptTip: work })
    return { tree, conflicts, ...aside, setupFailure }
  }

  lend(keptOn: string): void {
    this.files.note({ lentTo: keptOn })
  }

  async save(edited?: string[]): Promise<void> {
    const { files, top } = this
    if (edited) files.note({ edited })
    const { lentTo } = files.findMarker() ?? {}
    if (!lentTo) return
    // Whichever branch the worker has switched to is let go of, so that nothing of ours moves it.
    if (branchOf(projectOf(top))) await askGit(top, ["update-ref", "--no-deref", "HEAD", "HEAD"])
    files.note({ uncommittable: await saveWork(files, lentTo, this.needs) })
  }

  async changesAfter(runs: readonly Run[]): Promise<string[]> {
    const { files } = this
    const written = new Set(runs.flatMap(({ changed = [] }) => changed))
    const notCode = new Set(this.needs.notCode())
    const [modified, strays] = await Promise.all([files.index().git(["diff", "-z", "--name-only"]), files.strays()])
    await files.delete(strays.filter((path) => written.has(path)))
    const added = strays.filter((path) => !written.has(path))
    return [...splitRecords(modified).map(fromRaw), ...added].filter((path) => !notCode.has(path))
  }

  leftOutEdits(): Promise<string[]> {
    return this.files.untrackedAmong(this.files.marker().edited ?? [])
  }

  /** The commits that a worker has made in it. */
  async ownCommits(): Promise<string[]> {
    const entries = this.exists() ? await askGit(this.top, ["reflog", "--format=%H %gs", "HEAD"]) : undefined
    const made = /^(\w+) (?:commit|merge|cherry-pick|revert|rebase|am|pull)(?!.*(?:Fast-forward|\(start\)))/gm
    return Array.from(entries?.matchAll(made) ?? [], ([, commit = ""]) => commit)
  }

  async remove(): Promise<void> {
    const { files, top } = this
    if (this.exists()) {
      await this.save()
      await this.takeBack()
      // Without its marker, a worktree that a kill leaves half removed is never used again.
      removeMarker(files.gitFolder())
    }
    await this.needs.forget(this.directory)
    await rm(top, { recursive: true, force: true, maxRetries: 3 })
    await oneAtATime(() => askGit(this.needs.checkout.worktree, ["worktree", "remove", "--force", "--force", top]))
  }

  private async create(tip: string): Promise<void> {
    const { top, worker, files } = this
    const { worktree: checkout } = this.needs.checkout
    await this.remove()
    const add = ["worktree", "add", "--quiet", "--detach", "--no-checkout", "--force", "--force", top, tip]
    await oneAtATime(() => git(checkout, add))
    await git(top, ["reset", "--quiet", "--hard", "--no-recurse-submodules"], CHECKOUT)
    await mkdir(this.directory, { recursive: true })
    await copyIncluded(checkout, top)
    const failure = await this.needs.setUp(top, worker)
    if (failure) throw new Refusal(baselineFailureText(failure, "setup"))
    writeMarker(files.gitFolder(), { worker, base: tip, carried: {}, ...(await afterSetUp(files)) })
  }

  private async setUpAgain(): Promise<Failure["run"] | undefined> {
    const { files } = this
    const failure = await this.needs.setUp(this.top, this.worker)
    const { setUp, setUpFor } = await afterSetUp(files)
    files.note({ setUp, setUpFor: failure ? undefined : setUpFor })
    return failure
  }

  /** Ends the loan, once the work is saved. After this, all that the files held is somewhere else too. */
  private async takeBack(): Promise<Uncommittable & Pick<Joined, "asideIn">> {
    const { files } = this
    const { lentTo, setUpFor, uncommittable } = files.marker()
    const { secrets = [], stranded = [] } = uncommittable ?? {}
    const asideIn = join(this.needs.asideFolder, `${new Date().toISOString().replace(/\W/g, "")}-${this.worker}`)
    for (const path of [...secrets, ...stranded]) {
      await mkdir(asideIn, { recursive: true, mode: PRIVATE_FOLDER })
      await cp(join(this.top, path), join(asideIn, path), { recursive: true, verbatimSymlinks: true })
    }
    if (lentTo) {
      // The worker has installed what it added. A submodule that is taken away must be set up again.
      const isSetUp = stranded.length === 0 && setUpFor !== undefined
      files.note({
        lentTo: undefined,
        uncommittable: undefined,
        setUpFor: isSetUp ? await manifestsDigest(files.index("saved-index")) : undefined,
      })
    }
    await files.delete([...secrets, ...stranded])
    return { secrets, stranded, asideIn }
  }

  private async carry(): Promise<void> {
    const { files, top } = this
    const { checkout, carried: paths } = this.needs
    // Noted first: a copy that no marker names would be taken for work.
    files.note({ carried: Object.fromEntries(paths.map((path) => [path, ""])) })
    if (paths.length === 0) return
    await files.index().update(["--skip-worktree"], await files.trackedAmong(paths))
    files.note({ carried: Object.fromEntries(paths.map((path) => [path, carryFile(checkout.worktree, top, path)])) })
  }
}
