// One session's plan on disk. The plan file is written first and the history second, so a plan file that differs
// from its history is an outside edit, and a crash between the two loses at worst the author's name.
import { chmodSync, copyFileSync, existsSync, rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { fileError, messageOf } from "../../common/errors.ts"
import { fingerprint, PRIVATE_FILE } from "../../common/files.ts"
import { lockOf, whileLocked } from "../../common/lock.ts"
import { diff } from "../history/diff.ts"
import { type Change, replay } from "../history/history.ts"
import type { Task } from "../model/task.ts"
import { mend } from "../model/tree.ts"
import { ContextLog } from "./context-log.ts"
import { HistoryFile } from "./history-file.ts"
import { planFiles, type Reading, readPlanFile } from "./plan-file.ts"

/** Some editors save by moving the file away and writing it anew. For this long, a missing file is not a deleted one. */
const SAVING_MS = 200

export interface Plan {
  tasks: readonly Task[]
  revision: number
  changes: readonly Change[]
  warning?: string
}

/** The plan to store, and what the history is to say about it. */
export type Revision = Pick<Change, "by" | "call" | "reverts" | "restores"> & { tasks: readonly Task[]; at?: number }

type Save = (tasks: readonly Task[], changes: readonly Change[]) => void

export class PlanStore {
  readonly context: ContextLog
  private readonly files: ReturnType<typeof planFiles>
  private readonly history: HistoryFile
  private file: Reading = { tasks: [] }
  /** What was last found to agree, so that a look at unchanged files compares no tasks. */
  private inStep?: { file: Reading; changes: readonly Change[] }
  private trouble: string | undefined
  private reported: string | undefined
  private lastWrite: Promise<unknown> = Promise.resolve()

  /** `changed` is told whenever this store finds or leaves the plan other than it last did. */
  constructor(
    sessionID: string,
    private readonly changed: (plan: Plan) => void = () => {},
  ) {
    this.files = planFiles(sessionID)
    this.context = new ContextLog(this.files.context)
    this.history = new HistoryFile(this.files.history)
  }

  /** Neither a plan file nor a history exists. */
  isNew(): boolean {
    return !existsSync(this.files.plan) && !existsSync(this.files.history)
  }

  /** The plan now. An outside edit is recorded on the way. A fault of the disk becomes the plan's warning. */
  async open(): Promise<Plan> {
    this.trouble = undefined
    try {
      if (!this.readFiles()) return this.report()
      if (!this.file.fingerprint) await delay(SAVING_MS)
      await this.locked(() => {})
    } catch (error) {
      this.trouble = messageOf(error)
    }
    return this.report()
  }

  /** Stores what `revise` makes of the plan, while no other process can write. If it throws, nothing changes. */
  write(revise: (plan: Plan) => Revision | undefined): Promise<Plan> {
    return this.locked((save) => {
      const plan = this.plan()
      const revision = revise(plan)
      const change = revision && this.changeTo(revision, plan.tasks)
      if (revision && change) save(revision.tasks, [change])
    })
  }

  /** Continues the history with another plan's changes, provided that it is the start of those. */
  inherit(changes: readonly Change[]): Promise<Plan> {
    return this.locked((save) => {
      const own = this.history.changes
      const isStart = own.length < changes.length && own.at(-1)?.at === changes[own.length - 1]?.at
      if (isStart) save(replay(changes), changes.slice(own.length))
    })
  }

  remove(): void {
    for (const file of Object.values(this.files)) rmSync(file, { force: true })
    rmSync(lockOf(this.files.plan), { recursive: true, force: true })
    for (let number = 1; existsSync(this.sideFile(number)); number++) rmSync(this.sideFile(number))
  }

  private report(): Plan {
    const plan = this.plan()
    const state = [plan.revision, this.file.fingerprint, plan.warning].join()
    const isNews = state !== this.reported
    this.reported = state
    if (isNews) this.changed(plan)
    return plan
  }

  private plan(): Plan {
    return {
      tasks: this.file.tasks ?? mend(this.history.tasks()),
      revision: this.history.changes.at(-1)?.revision ?? 0,
      changes: this.history.changes,
      warning: this.trouble ?? this.file.warning,
    }
  }

  /** Catches up with both files. Returns the change that the history lacks, if the plan file was edited. */
  private readFiles(): Change | undefined {
    try {
      this.history.read()
    } finally {
      // The plan is served even while its history cannot be read.
      this.file = readPlanFile(this.files.plan, () => this.history.tasks(), this.file)
    }
    if (this.inStep?.file === this.file && this.inStep.changes === this.history.changes) return undefined
    const { tasks, savedAt } = this.file
    const outside = tasks && this.changeTo({ tasks, by: "outside", at: savedAt }, this.history.tasks())
    if (!outside) this.inStep = { file: this.file, changes: this.history.changes }
    return outside
  }

  private changeTo({ tasks, at = Date.now(), ...author }: Revision, from: readonly Task[]): Change | undefined {
    const difference = diff(from, tasks)
    if (!difference && !author.reverts && !author.restores) return undefined
    const last = this.history.changes.at(-1)
    const time = Math.max(Math.min(at, Date.now()), last ? Date.parse(last.at) : 0)
    return { revision: (last?.revision ?? 0) + 1, at: new Date(time).toISOString(), ...author, ...difference }
  }

  /** Writes keep their order, also while they wait for another process. */
  private locked(work: (save: Save) => void): Promise<Plan> {
    const write = this.lastWrite.then(async () => {
      await whileLocked(this.files.plan, (replace) => {
        this.trouble = undefined
        const outside = this.readFiles()
        if (outside) this.history.append([outside])
        work((tasks, changes) => this.save(tasks, changes, replace))
      })
      return this.report()
    })
    this.lastWrite = write.catch(() => {})
    return write
  }

  private save(tasks: readonly Task[], changes: readonly Change[], replace: (text: string) => void): void {
    if (!this.file.tasks) this.keepDamagedFile()
    replace(`${JSON.stringify(tasks, null, 2)}\n`)
    this.file = { tasks: [...tasks], fingerprint: fingerprint(this.files.plan) }
    try {
      this.history.append(changes)
    } catch (error) {
      this.trouble = `The plan is saved, but not its history. ${messageOf(error)}`
    }
  }

  private keepDamagedFile(): void {
    let number = 1
    while (existsSync(this.sideFile(number))) number++
    try {
      copyFileSync(this.files.plan, this.sideFile(number))
      chmodSync(this.sideFile(number), PRIVATE_FILE)
    } catch (error) {
      throw fileError(`keep a copy of the unreadable ${this.files.plan}`, error)
    }
  }

  private sideFile(number: number): string {
    return `${this.files.plan}.damaged-${number}`
  }
}
