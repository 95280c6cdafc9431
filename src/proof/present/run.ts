// How a run ended, in a few words.
import { plain } from "../../common/text.ts"
import { some } from "../../common/words.ts"
import { type Run, ranNoTest } from "../runs/run.ts"
import { countsText } from "./counts.ts"

/** Completes "Its check …". */
export function howItEnded(run: Pick<Run, "exit" | "timedOut" | "counts">): string {
  const { exit, timedOut, counts } = run
  if (timedOut) return "timed out"
  if (exit === null) return "was stopped"
  if (exit !== 0) return `failed (exit ${exit})`
  if (!ranNoTest(run)) return "passed"
  return counts?.skipped ? "skipped every test" : "ran no test"
}

export function testsText({ counts }: Pick<Run, "counts">): string | undefined {
  return counts && counts.passed + counts.failed + counts.skipped > 0 ? countsText(counts) : undefined
}

/** Why a pass proves nothing about the code afterwards. */
export function changedText({ changed }: Pick<Run, "changed">): string | undefined {
  return changed && `${some(changed.map(plain), 3)} changed while it ran`
}
