import { baselineFor, bestOf, experimentNamed } from "../../research/notebook/code.ts"
import type { Experiment, Notebook } from "../../research/notebook/notebook.ts"
import { restoredLines, undoneLines } from "../../research/present/code.ts"
import * as say from "../../research/present/phrases.ts"
import { type SideBySide, sideBySide } from "../../research/present/side-by-side.ts"
import { patchOfRuns, restoreRun, undoRestoreOfRun } from "./code.ts"
import type { Research } from "./research.ts"

const MOST_CHOICES = 200
const MOST_PATCH_LINES = 2000
const LONGEST_PATCH_LINE = 500

export interface RunChoice {
  value: number
  title: string
  footer: string
}

export interface RunDiff {
  rows: SideBySide[]
  patch: string[]
  note?: string
}

/** The best first, and then the latest. */
export function runChoices(research: Research, sessionID: string): Promise<RunChoice[]> {
  return research.withNotebook((notebook) => {
    const best = bestOf(notebook, sessionID)
    const latest = notebook.experiments.slice(-MOST_CHOICES).filter(({ ended }) => ended)
    return [...new Set([best ?? [], latest.reverse()].flat())].map((each) => choiceOf(notebook, each, best))
  })
}

export function diffWithBaseline(research: Research, number: number): Promise<RunDiff> {
  return research.withNotebook(async (notebook) => {
    const experiment = experimentNamed(notebook, `#${number}`)
    const pair = [baselineFor(notebook, experiment) ?? experiment, experiment] as const
    const { patch, note } = await patchOfRuns(research.project, notebook, pair)
    const lines = patch
      .toString()
      .trimEnd()
      .split(/\r?\n/, MOST_PATCH_LINES + 1)
    const remark =
      note ?? (lines.length > MOST_PATCH_LINES && "Only the start is shown. `logbook research diff` has it all.")
    const shown = lines.slice(0, MOST_PATCH_LINES).map((line) => line.slice(0, LONGEST_PATCH_LINE))
    return { rows: sideBySide(notebook, pair), patch: shown, ...(remark && { note: remark }) }
  })
}

/** Returns the lines that say what it did. */
export function restore(research: Research, number: number): Promise<string[]> {
  return research.withNotebook(async (notebook) => {
    const experiment = experimentNamed(notebook, `#${number}`)
    return restoredLines(experiment, await restoreRun(research.project, notebook, experiment), "press u")
  })
}

export async function undoRestore({ project }: Research): Promise<string[]> {
  return undoneLines(await undoRestoreOfRun(project))
}

function choiceOf(notebook: Notebook, experiment: Experiment, best: Experiment | undefined): RunChoice {
  const { id, name, number, status, metrics } = experiment
  const value = metrics[notebook.goal?.metric ?? ""]
  const result = status === "success" ? typeof value === "number" && say.figure(value) : say.outcomeWords(experiment)
  const title = say.oneLine(say.joined(" ", id, name !== id && name), 120)
  return { value: number, title, footer: say.joined(" ", experiment === best && "best", result) }
}
