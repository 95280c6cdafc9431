// The cards at the top of a report on research.
import { groupBy } from "../../common/group-by.ts"
import { shellWord } from "../../common/shell-word.ts"
import { count, duration } from "../../common/words.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import { type Notebook, openBlockers } from "../../research/notebook/notebook.ts"
import { type Drift, driftText, restoreCommand, unknownCodeText } from "../../research/present/code.ts"
import * as say from "../../research/present/phrases.ts"
import { gainText, MOST_TIES } from "../../research/present/standing.ts"
import { card, type Html, html, minus, shareBar } from "../html.ts"
import { largestSteps, shareText, stepsOf } from "./gains.ts"
import { type ChartedRun, OUTCOME_WORDS, type Runs, runLink } from "./runs.ts"

const MOST_SMALL_CARDS = 3

export function researchCards(notebook: Notebook, runs: Runs, span: number, drift?: Drift): Html {
  const { approaches, insights, decisions } = notebook
  const outcomes = [...groupBy(runs.all, ({ outcome }) => outcome)].sort((a, b) => b[1].length - a[1].length)
  const gains = runs.main ? stepsOf(runs.main).length : 0
  const open = openBlockers(notebook)
  const worked = approaches.filter(({ status }) => status === "succeeded").length
  const cards = [
    runs.all.length > 0 &&
      card("Experiments", runs.all.length.toLocaleString("en-US"), [
        shareBar(outcomes.map(([outcome, { length }]) => [outcome, length])),
        outcomes
          .map(([outcome, { length }]) => `${length.toLocaleString("en-US")} ${OUTCOME_WORDS[outcome]}`)
          .join(", "),
      ]),
    gains > 0 &&
      card(
        "Improvements",
        gains,
        `${gains === 1 ? "new best" : "new bests"}${span >= 60_000 ? ` in ${duration(span)}` : ""}`,
      ),
    open.length > 0 &&
      card("Open blockers", open.length, html`<a href="#blockers">${say.oneLine(open.at(-1)?.title ?? "", 90)}</a>`),
    approaches.length > 0 && card("Approaches", approaches.length, `${worked} succeeded`),
    insights.length > 0
      ? card("Insights", insights.length, `and ${count(decisions.length, "decision")}`)
      : decisions.length > 0 && card("Decisions", decisions.length, false),
  ]
  const { main } = runs
  const best = runs.of(main?.best?.experiment)
  return html`${main?.goal && html`<p class="goal">Goal <b>${say.goalText(main.goal)}</b></p>`}
    <div class="cards">${main && bestCard(main, runs)}${cards.filter(Boolean).slice(0, MOST_SMALL_CARDS)}</div>
    ${best && restoreNote(best, drift)}`
}

function bestCard(metric: Metric, runs: Runs): Html | undefined {
  const { label, unit, better, baseline, best } = metric
  if (!baseline) return metric.goal && card(`Best ${label}`, "–", "No run has given a valid result yet.", "lead")
  if (!best) {
    const reason = better
      ? "No run has kept the limits, so there is no best."
      : html`No direction was given, so there is no best. To give one, run <code>logbook report --metric ${shellWord(label)} --better lower</code>, or <code>higher</code>.`
    return card(`Baseline ${label}`, say.amount(baseline.value, unit), reason, "lead")
  }
  const gain = gainText(metric)
  const steps = stepsOf(metric).length
  const run = runs.of(best.experiment)
  const [largest] = steps > 1 ? largestSteps(metric, 1) : []
  const largestRun = runs.of(largest?.point.experiment)
  const start = say.joined(
    ", ",
    `From a baseline of ${say.amount(baseline.value, unit)}`,
    metric.breaches(baseline.experiment).length > 0 && "which is past a limit",
    steps > 0 && `in ${count(steps, "step")}`,
  )
  const lines = [
    gain ? start : "Nothing has beaten the baseline yet.",
    run && html`Best run: ${runLink(run)}`,
    run && qualities(metric, run),
    tiesLine(metric, runs),
    largest && largestRun && html`Largest step, ${shareText(largest)} of the gain: ${runLink(largestRun)}`,
  ]
  const origin = run?.experiment.measured ? "measured by Logbook" : "reported, not measured"
  const isGain = metric.beats(best.value, baseline.value)
  return card(
    `Best ${label} · ${origin}`,
    html`${say.amount(best.value, unit)} ${gain && html`<span class="gain${!isGain && " none"}">${minus(gain)}</span>`}`,
    lines.map((text) => text && html`<span class="line">${text}</span>`),
    "lead",
  )
}

/** That the best is a median, and that it kept the limits. */
function qualities({ label, goal }: Metric, { experiment }: ChartedRun): string {
  const range = experiment.ranges?.get(label)
  const limits = goal?.limits.map(say.limitText) ?? []
  return say.joined(
    ". ",
    range && `The median of ${experiment.runs} runs, ${range[0] < range[1] ? say.rangeText(range) : "which all agree"}`,
    limits.length > 0 && `It kept ${limits.length === 1 ? "the limit" : "the limits"} ${limits.join(", ")}`,
  )
}

function tiesLine({ ties }: Metric, runs: Runs): Html | false {
  const links = ties.slice(0, MOST_TIES).flatMap(({ experiment }) => runs.of(experiment) ?? [])
  const more = ties.length > links.length && `, and ${ties.length - links.length} more`
  return (
    ties.length > 0 && html`It ties with ${links.map((run, index) => html`${index > 0 && ", "}${runLink(run)}`)}${more}`
  )
}

/** How to get the best run's code back, or why that cannot be done. Nothing for a run outside git. */
function restoreNote({ experiment, code, label }: ChartedRun, drift: Drift): Html | undefined {
  const { snapshot, commit, dirty, edited, command } = experiment
  if (!code) {
    const isInGit = commit || edited
    return isInGit
      ? html`<p class="panel restore quiet">The code of ${label} is not known: ${unknownCodeText(experiment)}</p>`
      : undefined
  }
  const state = driftText(drift)
  const caveat =
    !snapshot && dirty === undefined && " The journal does not say whether the run had changes on top of its commit."
  return html`<div class="panel restore"><h3>Restore the code of ${label}</h3><pre><code>${restoreCommand(experiment)}</code></pre>
    <p class="quiet">${state && `As of this report, ${state}. `}Your files are kept, and <code>--undo</code> goes back.${caveat}
    ${command && html`It ran as <code>${say.oneLine(command, 300)}</code>`}</p></div>`
}
