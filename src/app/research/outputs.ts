// Tells what a benchmark wrote itself, such as a log, from an edit that was made while it ran. Nothing records who wrote
// a file, so in doubt it is an edit: the run's code is then unknown, where the other mistake would keep the wrong code.
import { changedFiles, withoutFiles } from "../../common/code/id.ts"
import type { Project } from "../../common/project.ts"
import { ownOutput } from "../../proof/runs/own-output.ts"
import { siteIn } from "../../proof/site.ts"

const NAMED_AS_OUTPUT =
  /(?:^|[/_.-])(?:results?|outputs?|out|reports?|metrics|logs?|runs|history|profile|checkpoints?|cache|last|latest)(?:[/_.-]|$)|\.(?:png|svg|pdf|pt|pth|ckpt|safetensors|pkl|npz|cpuprofile)$/i

/** The time in which an experiment's command ran, by the code ids at its ends. */
export interface CommandSpan {
  command: string
  before: string
  after: string
  /** An agent's editing tool ran in it. */
  disturbed: boolean
}

export interface Aftermath {
  wrote: string[]
  edited: string[]
  /** Equal for code that differs only in what runs wrote. */
  codeID?: string
}

export class Outputs {
  /** The files that a run wrote last. One that is edited afterwards is code again. */
  private readonly known = new Set<string>()
  private previous?: { after: string; changed: string[] }

  constructor(private readonly project: Project) {}

  async after({ command, before, after, disturbed }: CommandSpan): Promise<Aftermath> {
    const { project, known, previous } = this
    const [since, during] = await Promise.all([
      this.changes(previous?.after ?? before, before),
      this.changes(before, after),
    ])
    for (const { path } of since) known.delete(path)
    const paths = during.map(({ path }) => path)
    // A file that a run has changed before, or one that is named like a result, is one that it writes.
    const likely = disturbed
      ? []
      : [...(previous?.changed ?? []), ...paths.filter((path) => NAMED_AS_OUTPUT.test(path))]
    const circumstances = { command, folder: siteIn(project).folder, tracked: new Set<string>() }
    const own = new Set(ownOutput(paths, { ...circumstances, previous: { changed: [...known, ...likely] } }))
    for (const { path, change } of during) if (change === "added" && !disturbed) own.add(path)

    for (const path of own) known.add(path)
    this.previous = { after, changed: paths }
    const edited = paths.filter((path) => !own.has(path))
    return { wrote: [...own], edited, codeID: await withoutFiles(project, before, [...known]) }
  }

  private async changes(from: string, to: string) {
    return from === to ? [] : ((await changedFiles(this.project, from, to)) ?? [])
  }
}
