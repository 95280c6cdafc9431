import { join } from "node:path"
import * as v from "valibot"
import { digestOf } from "../../common/digest.ts"
import { fileError } from "../../common/errors.ts"
import { appendPrivately, LineReader } from "../../common/lines.ts"
import { projectOf } from "../../common/project.ts"
import { formerRoots } from "../../common/whereabouts.ts"
import { planFolder } from "../../plan/paths.ts"
import { type Run, RunSchema } from "./run.ts"

const ENDING = ".runs.jsonl"

export function isRunsFile(name: string): boolean {
  return name.endsWith(ENDING)
}

export class ProjectRuns {
  private readonly file: string
  private reader: LineReader | undefined
  private runs: Run[] = []

  /** `root` is the project's. */
  constructor(
    private readonly root: string,
    private readonly env?: NodeJS.ProcessEnv,
  ) {
    this.file = runsFile(root, env)
  }

  /** In the order in which they were recorded. Only what is new is read. */
  read(): readonly Run[] {
    try {
      this.reader ??= this.startReading()
      this.reader.read()
      return this.runs
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
  }

  add(run: Run): void {
    appendPrivately(this.file, [run])
  }

  private startReading(): LineReader {
    const earlier = formerRoots(projectOf(this.root), this.env).flatMap((former) => this.madeUnder(former))
    const reset = () => {
      this.runs = [...earlier]
    }
    reset()
    return new LineReader(this.file, { reset, line: (value) => this.runs.push(...runIn(value)) })
  }

  /** The runs from when the project's folder had another name. Nothing is added to those any more. */
  private madeUnder(former: string): Run[] {
    const runs: Run[] = []
    new LineReader(runsFile(former, this.env), { reset() {}, line: (value) => runs.push(...runIn(value)) }).read()
    return runs.map((run) => (run.worktree === former ? { ...run, worktree: this.root } : run))
  }
}

function runsFile(root: string, env?: NodeJS.ProcessEnv): string {
  return join(planFolder(env), digestOf(root, 32) + ENDING)
}

function runIn(line: unknown): Run[] {
  const { success, output } = v.safeParse(RunSchema, line, { abortEarly: true })
  return success ? [output] : []
}
