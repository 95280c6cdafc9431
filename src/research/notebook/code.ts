// Which experiment a person means, and which commit holds its code.
import { Refusal } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { clip, some } from "../../common/words.ts"
import { codeOf, type Experiment, type Notebook, rankedMetrics } from "./notebook.ts"
import { noSuch } from "./select.ts"

const COMMIT = /^[0-9a-f]{4,64}$/

export function bestOf(notebook: Notebook, sessionID?: string): Experiment | undefined {
  return rankedMetrics(notebook, sessionID)[0]?.best?.experiment
}

/** The baseline of the series that an experiment is in, or else of the latest. */
export function baselineFor(notebook: Notebook, experiment?: Experiment): Experiment | undefined {
  const metrics = rankedMetrics(notebook)
  const own = metrics.flatMap(({ series }) => series).find((each) => experiment && each.has(experiment) && each.better)
  return (own ?? metrics[0])?.baseline?.experiment
}

/** By its id, by `#` and its number, or as `best` or `baseline`. */
export function experimentNamed(notebook: Notebook, name: string): Experiment {
  const { experiments } = notebook
  const wanted = name.toLowerCase()
  const [match, ...others] = experiments.filter(
    ({ id, number }) => id.toLowerCase() === wanted || `#${number}` === name,
  )
  if (match && others.length > 0) {
    const choices = [match, ...others].map(
      ({ number, name, session_id }) => `#${number} ${clip(name, 60)} (${session_id})`,
    )
    throw new Refusal(
      `${quote(name)} fits several runs. Add --session, or give a number such as '#${match.number}':\n  ${some(choices, 10, "\n  ")}`,
    )
  }
  const found =
    match ?? (wanted === "best" ? bestOf(notebook) : wanted === "baseline" ? baselineFor(notebook) : undefined)
  if (found) return found
  throw noSuch("experiment", name, experiments.map(({ id }) => id).reverse())
}

/** `namesakes` is how many experiments name its checked-out commit, itself included. */
export function knownCode(experiment: Experiment, namesakes: () => number): string | undefined {
  // Older journals do not say whether the files differed from the commit. If several runs name it, they likely did.
  const isDoubtful = !experiment.snapshot && experiment.dirty === undefined && namesakes() !== 1
  const commit = isDoubtful ? undefined : codeOf(experiment)
  return commit && COMMIT.test(commit) ? commit : undefined
}

export function codeIn({ experiments }: Notebook, experiment: Experiment): string | undefined {
  return knownCode(experiment, () => experiments.filter(({ commit }) => commit === experiment.commit).length)
}
