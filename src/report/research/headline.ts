// The cards at the top of a report on research.
import { count, duration } from "../../common/words.ts"
import type { Metric } from "../../research/notebook/metric.ts"
import { groupBy, type Notebook, openBlockers } from "../../research/notebook/notebook.ts"
import * as say from "../../research/present/phrases.ts"
import { card, type Html, html, minus, shareBar } from "../html.ts"
import { OUTCOME_WORDS, type Runs, runLink } from "./runs.ts"
import { largestSteps, shareText } from "./steps.ts"

const MOST_SMALL_CARDS = 3

export function researchCards(notebook: Notebook, runs: Runs, span: number): Html {
  const { approaches, insights, decisions } = notebook
  const outcomes = [...groupBy(runs.all, ({ outcome }) => outcome)].sort((a, b) => b[1].length - a[1].length)
  const gains = (runs.main?.records.length ?? 0) - 1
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
      card("Open blockers", open.length, html`<a href="#blockers">${say.brief(open.at(-1)?.title ?? "", 90)}</a>`),
    approaches.length > 0 && card("Approaches", approaches.length, `${worked} succeeded`),
    insights.length + decisions.length > 0 &&
      card("Insights", insights.length, `and ${count(decisions.length, "decision")}`),
  ]
  return html`<div class="cards">${runs.main && bestCard(runs.main, runs)}${cards.filter(Boolean).slice(0, MOST_SMALL_CARDS)}</div>`
}

function bestCard(metric: Metric, runs: Runs): Html | undefined {
  const { label, unit, baseline, best } = metric
  if (!baseline) return undefined
  if (!best) {
    const advice = html`No direction was given, so there is no best. ${directionAdvice(metric)}`
    return card(`Baseline ${label}`, say.amount(baseline.value, unit), advice, "lead")
  }
  const gain = say.gain(metric)
  const steps = metric.records.length - 1
  const run = runs.of(best.experiment)
  const [largest] = steps > 1 ? largestSteps(metric, 1) : []
  const largestRun = runs.of(largest?.point.experiment)
  const lines = [
    gain
      ? `From a baseline of ${say.amount(baseline.value, unit)}, in ${count(steps, "step")}`
      : "Nothing has beaten the baseline yet.",
    run && html`Best run: ${runLink(run)}`,
    largest && largestRun && html`Largest step, ${shareText(largest)} of the gain: ${runLink(largestRun)}`,
  ]
  return card(
    `Best ${label}`,
    html`${say.amount(best.value, unit)} ${gain && html`<span class="gain">${minus(gain)}</span>`}`,
    lines.map((text) => text && html`<span class="line">${text}</span>`),
    "lead",
  )
}

function directionAdvice({ label }: Metric): Html {
  const word = /^[\w.-]+$/.test(label) ? label : `'${label.replaceAll("'", "'\\''")}'`
  return html`To give one, run <code>logbook report --metric ${word} --better lower</code>, or <code>higher</code>.`
}
