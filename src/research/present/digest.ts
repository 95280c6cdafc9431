// The notebook in a few lines, for a model that has lost its context or never had it.
import { count } from "../../common/words.ts"
import { activeApproach, approachTree, type Notebook, openBlockers, rankedMetrics } from "../notebook/notebook.ts"
import * as say from "./phrases.ts"

const DIGEST_BYTES = 2000
const LINE_BYTES = 240
const MORE_BYTES = " (and 1,000,000 more)".length

interface Section {
  title: string
  size: number
  /** The lines by importance. Only those that are shown get written. */
  line(index: number): string
}

export function section<Value>(title: string, values: readonly Value[], text: (value: Value) => string): Section {
  return { title, size: values.length, line: (index) => text(values[index] as Value) }
}

export function digest(notebook: Notebook, sessionID: string, canRecall: boolean): string {
  const { experiments, insights, decisions, directions, hypotheses } = notebook
  const active = activeApproach(notebook, sessionID)
  const unfinished = experiments.filter(({ status }) => status === "running")
  const failed = experiments.filter(({ status }) => status === "failure")
  const advice = canRecall ? " Search it with research_recall before you try something." : ""
  const sections = [
    section("Results", rankedMetrics(notebook), say.standing),
    section("Active approach", active ? [active] : [], say.approachText),
    section("Open blockers", openBlockers(notebook).reverse(), say.blockerText),
    section("Dead ends", deadEnds(notebook).reverse(), (text) => text),
    section("Running", unfinished.reverse(), say.experimentText),
    section("Insights", insights.toReversed(), say.insightText),
    section("Failed experiments", failed.reverse(), say.experimentText),
    section("Decisions", decisions.toReversed(), say.decisionText),
    section("Pivots", directions.filter(({ from_approach_id: id }) => !id).reverse(), say.directionText),
    section("Hypotheses", hypotheses.toReversed(), say.hypothesisText),
    section(
      "Latest",
      experiments
        .filter(({ ended, status }) => ended && status !== "failure")
        .slice(-3)
        .reverse(),
      say.experimentText,
    ),
  ]
  return fit(`Research journal of this project: ${inventory(notebook)}.${advice}`, sections, DIGEST_BYTES)
}

export function pointer(notebook: Notebook, canRecall: boolean): string {
  const [metric] = rankedMetrics(notebook)
  const best = metric?.best && `; best ${say.brief(metric.label, 40)} ${say.amount(metric.best.value, metric.unit)}`
  const where = canRecall ? "call research_recall first" : "see .opencode/research first"
  return `This project has a research journal (${inventory(notebook)}${best ?? ""}). For related work, ${where}.`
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
    .filter(
      ({ approach: { status, left } }) =>
        status === "failed" || status === "abandoned" || (left && status === "active"),
    )
    .map(({ approach, experiments }) => {
      const failure = experiments.findLast(({ status, summary }) => status !== "success" && summary)
      return say.joined("; ", say.approachText(approach), !approach.left?.reason && failure?.summary)
    })
}

/** The sections take turns at adding a line, so that a long one crowds out none of the others. */
export function fit(heading: string, sections: readonly Section[], bytes: number, lineBytes = LINE_BYTES): string {
  const filled = sections.map((part) => ({ ...part, lines: [] as string[] }))
  let room = bytes - Buffer.byteLength(heading)
  for (let turn = 0; filled.some(({ lines }) => lines.length === turn); turn++) {
    for (const { title, size, line, lines } of filled) {
      if (lines.length !== turn || turn === size) continue
      const text = `\n- ${say.brief(line(turn), lineBytes)}`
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
