// The research that the TUI shows, and the keys of its panel.
import { Refusal } from "../../common/errors.ts"
import { onFirstUse } from "../../common/first-use.ts"
import type { NotebookPage, ResearchView } from "../../research/present/view.ts"
import type { RunChoice, RunDiff } from "./panel.ts"
import type { Research } from "./research.ts"

type Session = { sessionID: string }
type Chosen = Session & { number: number }

const panel = onFirstUse(() => import("./panel.ts"))

export function researchViews(research: Research | undefined) {
  function turnedOn(): Research {
    if (research) return research
    throw new Refusal("Research is turned off.")
  }
  return {
    research: async ({ sessionID }: Session): Promise<{ view: ResearchView | null }> => ({
      view: (await research?.view(sessionID)) ?? null,
    }),
    notebook: async ({ sessionID }: Session): Promise<{ page: NotebookPage | null }> => ({
      page: (await research?.page(sessionID)) ?? null,
    }),
    runChoices: async ({ sessionID }: Session): Promise<{ choices: RunChoice[] }> => ({
      choices: await (await panel()).runChoices(turnedOn(), sessionID),
    }),
    diffRun: async ({ number }: Chosen): Promise<RunDiff> => (await panel()).diffWithBaseline(turnedOn(), number),
    restoreRun: async ({ number }: Chosen): Promise<{ lines: string[] }> => ({
      lines: await (await panel()).restore(turnedOn(), number),
    }),
    undoRestore: async (_: Session): Promise<{ lines: string[] }> => ({
      lines: await (await panel()).undoRestore(turnedOn()),
    }),
  }
}
