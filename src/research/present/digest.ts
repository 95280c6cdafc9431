// The notebook in a few lines, for a model that has lost its context or never had it.
import { count } from "../../common/words.ts"
import {
  activeApproach,
  approachState,
  approachTree,
  type Experiment,
  goalOf,
  type Notebook,
  openBlockers,
  rankedMetrics,
} from "../notebook/notebook.ts"
import { type Drift, driftText, restoreCommand } from "./code.ts"
import * as say from "./phrases.ts"
import { metricStanding } from "./standing.ts"

const DIGEST_BYTES = 2000
const LINE_BYTES = 240
/** Up to this many experiments, the digest lists them all. */
const FEW = 25
const MORE_BYTES = " (and 1,000,000 more)".length

export interface DigestSection {
  title: string
  size: number
  /** The lines by importance. Only those that are shown get written. */
  line(index: number): string
}

export function digestSection<Value>(
  title: string,
  values: readonly Value[],
  text: (value: Value) => string,
): DigestSection {
  return { title, size: values.length, line: (index) => text(values[index] as Value) }
}

export function digest(notebook: Notebook, sessionID: string, canRecall: boolean, drift?: Drift): string {
  const { experiments, insights, decisions, directions, hypotheses } = notebook
  const active = activeApproach(notebook, sessionID)
  const goal = goalOf(notebook, sessionID)
  const metrics = rankedMetrics(notebook, sessionID)
  const [main] = metrics
  const listed = (title: string, isListed: (experiment: Experiment) => unknown, most?: number) =>
    digestSection(title, experiments.filter(isListed).reverse().slice(0, most), (each) =>
      say.experimentText(each, notebook, sessionID),
    )
  const best = main?.best?.experiment
  const code = best?.snapshot && [
    `git commit ${best.snapshot.slice(0, 12)}; \`${restoreCommand(best)}\` brings it back`,
    say.joined("; ", driftText(drift), best.command && `it ran as: ${best.command}`),
  ]
  const isFew = experiments.length <= FEW
  const sections = [
    // With a goal, the numbers that a command merely printed would crowd out the rest.
    digestSection(
      "Results",
      metrics.filter(({ better }) => !goal || better),
      (metric) => metricStanding(metric, notebook),
    ),
    digestSection("Code of the best", (code || []).filter(Boolean), String),
    digestSection("Active approach", active ? [active] : [], say.approachText),
    digestSection("Open blockers", openBlockers(notebook).reverse(), say.blockerText),
    digestSection("Dead ends", deadEnds(notebook).reverse(), String),
    listed("Running", ({ status }) => status === "running"),
    digestSection("Insights", insights.toReversed(), say.insightText),
    listed("Experiments", ({ status }) => isFew && status !== "running"),
    listed("Failed experiments", ({ status }) => !isFew && status === "failure"),
    digestSection("Decisions", decisions.toReversed(), say.decisionText),
    digestSection("Pivots", directions.filter(({ from_approach_id: id }) => !id).reverse(), say.directionText),
    digestSection("Hypotheses", hypotheses.toReversed(), say.hypothesisText),
    listed("Latest", ({ ended, status }) => !isFew && ended && status !== "failure", 3),
    digestSection("Earlier series", main?.previous?.series.reverse() ?? [], (metric) =>
      metricStanding(metric, notebook),
    ),
  ]
  const heading = say.joined(
    " ",
    `Research journal of this project: ${inventory(notebook)}.`,
    goal && `Goal: ${say.oneLine(say.goalText(goal), LINE_BYTES)}.`,
    canRecall && "Search it with research_recall before you try something.",
  )
  return fit(heading, sections, DIGEST_BYTES)
}

/** One line for a new session. Without the notebook, it has no figures. */
export function pointer(notebook: Notebook | undefined, canRecall: boolean): string {
  const where = canRecall ? "call research_recall first" : "see .opencode/research in its main checkout first"
  return `This project has a research journal${notebook ? ` (${headline(notebook)})` : ""}. For related work, ${where}.`
}

function headline(notebook: Notebook): string {
  const { goal } = notebook
  const [metric] = rankedMetrics(notebook)
  const best = metric?.best && `best ${say.oneLine(metric.label, 40)} ${say.amount(metric.best.value, metric.unit)}`
  return say.joined("; ", inventory(notebook), goal && `goal ${say.oneLine(say.goalText(goal), 120)}`, best)
}

export function inventory(notebook: Notebook): string {
  const counts: [number, string, string?][] = [
    [notebook.experiments.length, "experiment"],
    [notebook.approaches.length, "approach", "approaches"],
    [notebook.insights.length, "insight"],
    [notebook.decisions.length, "decision"],
    [openBlockers(notebook).length, "open blocker"],
  ]
  const parts = counts.filter(([size]) => size > 0).map((words) => count(...words))
  return parts.join(", ") || `findings of ${count(notebook.sessions.size, "session")}`
}

/** The approaches that were given up. Where no reason was logged, their last failure stands in for it. */
function deadEnds(notebook: Notebook): string[] {
  return approachTree(notebook)
    .filter(({ approach }) => ["failed", "abandoned", "left"].includes(approachState(approach)))
    .map(({ approach, experiments }) => {
      const failure = experiments.findLast(({ status, summary }) => status !== "success" && summary)
      return say.joined("; ", say.approachText(approach), !approach.left?.reason && failure?.summary)
    })
}

/** The sections take turns at adding a line, so that a long one crowds out none of the others. */
export function fit(
  heading: string,
  sections: readonly DigestSection[],
  bytes: number,
  lineBytes = LINE_BYTES,
): string {
  const filled = sections.map((part) => ({ ...part, lines: [] as string[] }))
  let room = bytes - Buffer.byteLength(heading)
  for (let turn = 0; filled.some(({ lines }) => lines.length === turn); turn++) {
    for (const { title, size, line, lines } of filled) {
      if (lines.length !== turn || turn === size) continue
      const text = `\n- ${say.oneLine(line(turn), lineBytes)}`
      const cost = Buffer.byteLength(text) + (turn === 0 ? `\n${title}:`.length + (size > 1 ? MORE_BYTES : 0) : 0)
      if (cost > room) continue
      room -= cost
      lines.push(text)
    }
  }
  const blocks = filled.map(({ title, size, lines }) => {
    const more = size > lines.length ? ` (${lines.length} of ${size})` : ""
    return lines.length ? `\n${title}${more}:${lines.join("")}` : ""
  })
  return heading + blocks.join("")
}
