// Looks at the plans that mirror a file whenever that file, or any session's plan, has changed.
import { basename, dirname } from "node:path"
import { watchFolder } from "../../../common/watch.ts"
import { fileOf } from "../../../plan/mirror/link.ts"
import type { PlanStore } from "../store.ts"

/** Lets a checkout finish, and the host tell of an undo, before the file is read. */
const SETTLING_MS = 200
/** Nothing tells of another session's crash, or that it has been idle for a day. */
const QUIET_MS = 30_000

export class MirrorWatch {
  private readonly watchers = new Map<string, () => void>()
  private soon: NodeJS.Timeout | undefined
  private later: NodeJS.Timeout | undefined
  private isClosed = false

  constructor(private readonly stores: () => PlanStore[]) {}

  readonly changed = (): void => {
    if (this.soon || this.isClosed || (this.watchers.size === 0 && !this.stores().some(({ link }) => link))) return
    this.soon = setTimeout(() => this.look(), SETTLING_MS).unref()
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.soon)
    clearTimeout(this.later)
    this.watchOnly([])
  }

  private look(): void {
    this.soon = undefined
    const stores = this.stores().filter(({ link }) => link)
    this.watchOnly(stores.flatMap(({ link }) => (link ? fileOf(link) : [])))
    for (const store of stores) void store.recordOutsideEdits()
    clearTimeout(this.later)
    this.later = setTimeout(this.changed, QUIET_MS).unref()
  }

  private watchOnly(files: readonly string[]): void {
    for (const [file, stop] of this.watchers) if (!files.includes(file) && this.watchers.delete(file)) stop()
    for (const file of files) {
      const changed = (name = basename(file)) => name === basename(file) && this.changed()
      if (!this.watchers.has(file)) this.watchers.set(file, watchFolder(dirname(file), changed))
    }
  }
}
