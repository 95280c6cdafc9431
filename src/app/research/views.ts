// What the keys of the /research panel do. Experiments are named by their number, since ids may repeat.
import { Refusal } from "../../common/errors.ts"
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

type Session = { sessionID: string }
type Chosen = Session & { number: number }

export function researchViews(research: Research | undefined) {
  function turnedOn(): Research {
    if (research) return research
    throw new Refusal("Research is turned off.")
  }
  const withRun = <Result>(number: number, work: (notebook: Notebook, experiment: Experiment) => Promise<Result>) =>
    turnedOn().withNotebook((notebook) => work(notebook, experimentNamed(notebook, `#${number}`)))

  return {
    /** The best first, and then the latest. */
    runChoices: async ({ sessionID }: Session): Promise<{ choices: RunChoice[] }> =>
      turnedOn().withNotebook((notebook) => {
        const best = bestOf(notebook, sessionID)
        const latest = notebook.experiments.slice(-MOST_CHOICES).filter(({ ended }) => ended)
        return {
          choices: [...new Set([best ?? [], latest.reverse()].flat())].map((each) => choiceOf(notebook, each, best)),
        }
      }),
    diffRun: async ({ number }: Chosen): Promise<RunDiff> =>
      withRun(number, async (notebook, experiment) => {
        const pair = [baselineFor(notebook, experiment) ?? experiment, experiment] as const
        const { patch, note } = await patchOfRuns(turnedOn().project, notebook, pair)
        const lines = patch
          .toString()
          .trimEnd()
          .split(/\r?\n/, MOST_PATCH_LINES + 1)
        const remark =
          note ?? (lines.length > MOST_PATCH_LINES && "Only the start is shown. `logbook research diff` has it all.")
        const shown = lines.slice(0, MOST_PATCH_LINES).map((line) => line.slice(0, LONGEST_PATCH_LINE))
        return { rows: sideBySide(notebook, pair), patch: shown, ...(remark && { note: remark }) }
      }),
    restoreRun: async ({ number }: Chosen): Promise<{ lines: string[] }> =>
      withRun(number, async (notebook, experiment) => ({
        lines: restoredLines(experiment, await restoreRun(turnedOn().project, notebook, experiment), "press u"),
      })),
    undoRestore: async (_: Session): Promise<{ lines: string[] }> => ({
      lines: undoneLines(await undoRestoreOfRun(turnedOn().project)),
    }),
  }
}

function choiceOf(notebook: Notebook, experiment: Experiment, best: Experiment | undefined): RunChoice {
  const { id, name, number, status, metrics } = experiment
  const value = metrics[notebook.goal?.metric ?? ""]
  const result = status === "success" ? typeof value === "number" && say.figure(value) : say.outcomeWords(experiment)
  const title = say.oneLine(say.joined(" ", id, name !== id && name), 120)
  return { value: number, title, footer: say.joined(" ", experiment === best && "best", result) }
}
