// A run's log: one file for each plan and branch, which only its runner appends to. The plugin reads it for the budget.
import { createHash } from "node:crypto"
import { mkdirSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileError } from "../common/errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, stateFolder } from "../common/files.ts"
import { appendLines, LineReader } from "../common/lines.ts"
import { isFields } from "../common/loose.ts"
import type { LoggedEvent, RunEvent } from "./events.ts"
import { RunState } from "./state.ts"

/** Holds all that is stored about the runs of one plan. `root` is the project's, and `file` the plan's path in it. */
export function runFolder(root: string, file: string, env?: NodeJS.ProcessEnv): string {
  return join(stateFolder("opencode-logbook", env), "runs", digest(`${root}\0${file}`))
}

export function logFile(folder: string, branch: string): string {
  return join(folder, `${digest(branch)}.jsonl`)
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16)
}

export class RunLog {
  private state = new RunState()
  private readonly reader: LineReader

  constructor(readonly file: string) {
    this.reader = new LineReader(file, {
      reset: () => {
        this.state = new RunState()
      },
      // A line that a kill or a full disk cut short is a step that was never taken.
      line: (value) => void (isFields(value) && this.state.take(value as unknown as LoggedEvent)),
    })
  }

  /** Only what is new is read. */
  read(): RunState {
    try {
      this.reader.read()
      return this.state
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
  }

  add(event: RunEvent): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: PRIVATE_FOLDER })
      appendLines(this.file, [{ ...event, at: Date.now() }], PRIVATE_FILE)
    } catch (error) {
      throw fileError(`write ${this.file}`, error)
    }
  }

  clear(): void {
    rmSync(this.file, { force: true })
  }
}
