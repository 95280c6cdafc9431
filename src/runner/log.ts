// A run's log: one file for each plan and branch, which only its runner appends to. The plugin reads it for the budget.
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { digestOf } from "../common/digest.ts"
import { fileError } from "../common/errors.ts"
import { logbookFolder } from "../common/files.ts"
import { appendPrivately, LineReader } from "../common/lines.ts"
import { isFields } from "../common/loose.ts"
import { projectOf } from "../common/project.ts"
import { formerRoots } from "../common/whereabouts.ts"
import type { LoggedEvent, RunEvent } from "./events.ts"
import { RunState } from "./state.ts"

/** Holds all that is stored about the runs of one plan. `root` is the project's, and `file` the plan's path in it. */
export function runFolder(root: string, file: string, env?: NodeJS.ProcessEnv): string {
  const under = (top: string) => join(logbookFolder(env), "runs", digestOf(`${top}\0${file}`, 16))
  if (existsSync(under(root))) return under(root)
  return formerRoots(projectOf(root), env).map(under).find(existsSync) ?? under(root)
}

export function logFile(folder: string, branch: string): string {
  return join(folder, `${digestOf(branch, 16)}.jsonl`)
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
    appendPrivately(this.file, [{ ...event, at: Date.now() }])
  }

  clear(): void {
    rmSync(this.file, { force: true })
  }
}
