// Every run of a check in one project, whichever session or worktree made it. The file is only ever appended to.

import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import * as v from "valibot"
import { digestOf } from "../../common/digest.ts"
import { fileError } from "../../common/errors.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../common/files.ts"
import { appendLines, LineReader } from "../../common/lines.ts"
import { planFolder } from "../../plan/paths.ts"
import { type Run, RunSchema } from "./run.ts"

const ENDING = ".runs.jsonl"

export function isRunsFile(name: string): boolean {
  return name.endsWith(ENDING)
}

export class ProjectRuns {
  private readonly file: string
  private readonly reader: LineReader
  private runs: Run[] = []

  /** `root` is the project's. */
  constructor(root: string, env?: NodeJS.ProcessEnv) {
    this.file = join(planFolder(env), digestOf(root, 32) + ENDING)
    this.reader = new LineReader(this.file, {
      reset: () => {
        this.runs = []
      },
      line: (value) => {
        const { success, output } = v.safeParse(RunSchema, value, { abortEarly: true })
        if (success) this.runs.push(output)
      },
    })
  }

  /** In the order in which they were recorded. Only what is new is read. */
  read(): readonly Run[] {
    try {
      this.reader.read()
      return this.runs
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
  }

  add(run: Run): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: PRIVATE_FOLDER })
      appendLines(this.file, [run], PRIVATE_FILE)
    } catch (error) {
      throw fileError(`write ${this.file}`, error)
    }
  }
}
