// One session's plan on disk. The plan file is written first and the history second, so a plan file that differs
// from its history is an outside edit, and a crash between the two loses at worst the author's name.

import { chmodSync, copyFileSync, existsSync, rmSync } from "node:fs"
import { setTimeout as delay } from "node:timers/promises"
import { fileError, messageOf, Refusal } from "../../common/errors.ts"
import { fingerprint, PRIVATE_FILE } from "../../common/files.ts"
import { type Lock, lockFile, lockOf } from "../../common/lock.ts"
import { type Change, nextChange, replay, type Write } from "../history/history.ts"
import type { Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { planFiles } from "../paths.ts"
import { type Plan, withUnrecorded } from "../plan.ts"
import { ContextLog } from "./context-log.ts"
import { HistoryFile } from "./history-file.ts"
import { type PlanFileContent, planFileText, readPlanFile } from "./plan-file.ts"

/** Some editors save by moving the file away and writing it anew. For this long, a missing file is not a deleted one. */
const SAVING_MS = 200

/** A plan that no other process can write until this is disposed of. Take it with `using`. */
export interface LockedPlan extends Disposable {
  plan(): Plan
  /** Throws if the disk has no room for these tasks. */
  reserve(tasks: readonly Task[]): void
  /** Stores the plan and its change, if there is one, and returns the new plan. */
  save(write: Write): Promise<Plan>
}

export class StoredPlan {
  readonly context: ContextLog
  private readonly files: ReturnType<typeof planFiles>
  private readonly history: HistoryFile
  private file: PlanFileContent = { tasks: [] }
  /** What was last found to agree, so that a look at unchanged files compares no tasks. */
  private inStep?: { file: PlanFileContent; changes: readonly Change[] }
  private fault: string | undefined
  private lastTurn: Promise<void> = Promise.resolve()

  constructor(sessionID: string, env?: NodeJS.ProcessEnv) {
    this.files = planFiles(sessionID, env)
    this.context = new ContextLog(this.files.context)
    this.history = new HistoryFile(this.files.history)
  }

  hasHistory(): boolean {
    return existsSync(this.files.history)
  }

  /** Neither a plan file nor a history exists. */
  isNew(): boolean {
    return !existsSync(this.files.plan) && !this.hasHistory()
  }

  /** Changes whenever the plan file does. */
  get fingerprint(): string | undefined {
    return this.file.fingerprint
  }

  /** Nothing is written. The plan is served even while its history cannot be read. */
  read(): Plan {
    this.fault = undefined
    try {
      const outside = this.readFiles()
      return outside ? withUnrecorded(this.plan(), outside) : this.plan()
    } catch (error) {
      return { ...this.plan(), warning: messageOf(error) }
    }
  }

  /** The history alone. */
  readChanges(): readonly Change[] {
    return this.history.read().changes
  }

  /** If the plan file was missing at the last reading, gives an editor the time to write it anew. */
  async untilSaved(): Promise<void> {
    if (!this.file.fingerprint) await delay(SAVING_MS)
  }

  /** An edit of the plan file is recorded first. */
  async lock(): Promise<LockedPlan> {
    const lock = await this.takeLock()
    return {
      plan: () => this.plan(),
      reserve: (tasks) => lock.reserve(this.textToSave(tasks)),
      save: async (write) => {
        const plan = this.plan()
        const change = nextChange(plan.changes, plan.tasks, write)
        if (change) await this.save(lock, write.tasks, [change])
        return this.plan()
      },
      [Symbol.dispose]: lock[Symbol.dispose],
    }
  }

  /** Continues the history with another plan's changes, provided that it is the start of those. */
  async inherit(changes: readonly Change[]): Promise<Plan> {
    using lock = await this.takeLock()
    const own = this.history.changes
    const isStart = own.length < changes.length && own.at(-1)?.at === changes[own.length - 1]?.at
    if (isStart) await this.save(lock, replay(changes), changes.slice(own.length))
    return this.plan()
  }

  remove(): void {
    for (const file of Object.values(this.files)) rmSync(file, { force: true })
    rmSync(lockOf(this.files.plan), { recursive: true, force: true })
    for (let number = 1; existsSync(this.sideFile(number)); number++) rmSync(this.sideFile(number))
  }

  private plan(): Plan {
    return {
      tasks: this.file.tasks ?? repairTree(this.history.tasks()),
      revision: this.history.changes.at(-1)?.revision ?? 0,
      changes: this.history.changes,
      warning: this.fault ?? this.file.warning,
    }
  }

  /** Catches up with both files. Returns the change that the history lacks, if the plan file was edited. */
  private readFiles(): Change | undefined {
    try {
      this.history.read()
    } finally {
      this.file = readPlanFile(this.files.plan, () => this.history, this.file)
    }
    if (this.inStep?.file === this.file && this.inStep.changes === this.history.changes) return undefined
    const { tasks, savedAt } = this.file
    const outside =
      tasks && nextChange(this.history.changes, this.history.tasks(), { tasks, by: "outside", at: savedAt })
    if (!outside) this.inStep = { file: this.file, changes: this.history.changes }
    return outside
  }

  /** This process's writers keep their order, also while they wait for another process. */
  private async takeLock(): Promise<Lock> {
    const turn = this.lastTurn
    let endTurn = () => {}
    this.lastTurn = new Promise((resolve) => {
      endTurn = resolve
    })
    let lock: Lock | undefined
    const release = () => {
      lock?.[Symbol.dispose]()
      endTurn()
    }
    try {
      await turn
      lock = await lockFile(this.files.plan)
      this.fault = undefined
      const outside = this.readFiles()
      if (outside) this.history.append([outside])
      return { ...lock, [Symbol.dispose]: release }
    } catch (error) {
      release()
      throw error
    }
  }

  private async save(lock: Lock, tasks: readonly Task[], changes: readonly Change[]): Promise<void> {
    const text = this.textToSave(tasks)
    if (!this.file.tasks || this.file.holdsMore) this.keepCopy()
    await lock.replace(text)
    this.file = { tasks: [...tasks], fingerprint: fingerprint(this.files.plan) }
    try {
      this.history.append(changes)
      this.inStep = { file: this.file, changes: this.history.changes }
    } catch (error) {
      this.fault = `The plan is saved, but not its history. ${messageOf(error)}`
    }
  }

  private textToSave(tasks: readonly Task[]): string {
    if (this.file.isNotText) throw new Refusal(this.file.warning)
    return planFileText(tasks)
  }

  private keepCopy(): void {
    let number = 1
    while (existsSync(this.sideFile(number))) number++
    try {
      copyFileSync(this.files.plan, this.sideFile(number))
      chmodSync(this.sideFile(number), PRIVATE_FILE)
    } catch (error) {
      throw fileError(`keep a copy of ${this.files.plan}`, error)
    }
  }

  private sideFile(number: number): string {
    return `${this.files.plan}.damaged-${number}`
  }
}
