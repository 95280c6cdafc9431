// Keeps plans in step with their Markdown files, and with the other sessions on those. Only the plans on a screen and
// each file's latest session are looked at. Any other catches up when it is shown or runs, so it costs a tick nothing.
import { basename, dirname } from "node:path"
import { watchFolder } from "../../../common/watch.ts"
import { fileOf } from "../../../plan/mirror/link.ts"
import type { PlanStore } from "../store.ts"

/** Lets a checkout finish, and the host tell of an undo, before the file is read. */
const SETTLING_MS = 200
/** Nothing tells of another session's crash, or that it has been idle for a day. */
const QUIET_MS = 30_000

export interface Followed {
  store: PlanStore
  /** It was fetched for a screen, which has not been told of a change since. */
  isShown?: boolean
  /** When its session last ran or was edited. */
  usedAt: number
}

export class MirrorWatch {
  private readonly watchers = new Map<string, () => void>()
  private readonly saved = new Set<string>()
  private soon: NodeJS.Timeout | undefined
  private later: NodeJS.Timeout | undefined
  private isClosed = false

  constructor(private readonly plans: () => Followed[]) {}

  /** One of the plans has changed, and may have a file now. */
  readonly changed = (): void => {
    if (this.watchers.size > 0 || this.plans().some(({ store }) => store.link)) this.lookSoon()
  }

  /** Any session's stored files have changed, which matters only to plans that share a file with it. */
  othersChanged(): void {
    if (this.watchers.size > 0) this.lookSoon()
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.soon)
    clearTimeout(this.later)
    this.watchOnly([])
  }

  private lookSoon(): void {
    if (!this.isClosed) this.soon ??= setTimeout(() => this.look(), SETTLING_MS).unref()
  }

  private look(): void {
    this.soon = undefined
    const linked = this.plans()
      .flatMap((plan) => (plan.store.link ? { ...plan, file: fileOf(plan.store.link) } : []))
      .sort((a, b) => a.usedAt - b.usedAt)
    const latest = new Map(linked.map(({ file, store }) => [file, store]))
    this.watchOnly([...latest.keys()])
    for (const { store, isShown, file } of linked) {
      if (isShown || (this.saved.has(file) && latest.get(file) === store)) void store.recordOutsideEdits()
    }
    this.saved.clear()
    clearTimeout(this.later)
    this.later = setTimeout(this.changed, QUIET_MS).unref()
  }

  private watchOnly(files: readonly string[]): void {
    for (const [file, stop] of this.watchers) if (!files.includes(file) && this.watchers.delete(file)) stop()
    for (const file of files.filter((each) => !this.watchers.has(each))) {
      const changed = (name = basename(file)) => name === basename(file) && this.saved.add(file) && this.changed()
      this.watchers.set(file, watchFolder(dirname(file), changed))
      // It may have been saved before the watcher stood.
      this.saved.add(file)
    }
  }
}
