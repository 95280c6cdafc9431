// The history on disk: one change a line, only ever appended to.

import { fileError } from "../../common/errors.ts"
import { PRIVATE_FILE } from "../../common/files.ts"
import { appendLines, LineReader } from "../../common/lines.ts"
import { applyDiff } from "../history/diff.ts"
import type { Change } from "../history/history.ts"
import type { Task } from "../model/task.ts"
import { decodeChange } from "./decode.ts"
import { upgradeChange } from "./upgrade.ts"

export class HistoryFile {
  /** Replaced and never changed, so that a plan that was handed out stays as it was. */
  changes: readonly Change[] = []
  private incoming: Change[] = []
  private skipped: number[] = []
  private readonly result = new Map<string, Task>()
  private readonly reader: LineReader

  constructor(private readonly file: string) {
    this.reader = new LineReader(file, {
      reset: () => {
        this.changes = []
        this.incoming = []
        this.skipped = []
        this.result.clear()
      },
      line: (value, number) => {
        const change = decodeChange(value)
        if (change) this.take(upgradeChange(change, this.result))
        else this.skipped.push(number)
      },
    })
  }

  /** The tasks that the changes lead to. After a lost line they may need `repairTree`. */
  tasks(): Task[] {
    return [...this.result.values()]
  }

  /** The numbers of the lines that hold no change. */
  unreadable(): number[] {
    return this.skipped.concat(this.reader.torn ?? [])
  }

  /** Catches up with the file, reading only what is new. */
  read(): this {
    try {
      this.reader.read()
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
    if (this.incoming.length > 0) this.changes = this.changes.concat(this.incoming.splice(0))
    return this
  }

  append(changes: readonly Change[]): void {
    try {
      appendLines(this.file, changes, PRIVATE_FILE)
    } catch (error) {
      throw fileError(`write ${this.file}`, error)
    }
    this.read()
  }

  private take(change: Change): void {
    applyDiff(this.result, change)
    this.incoming.push(change)
  }
}
