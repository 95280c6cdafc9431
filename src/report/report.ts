// What the report holds, and in which order.
import { basename } from "node:path"
import type { Summary } from "../app/work/summary.ts"
import { count } from "../common/words.ts"
import { hasFindings, type Notebook } from "../research/notebook/notebook.ts"
import { joined } from "../research/present/phrases.ts"
import { html, period, type ReportSection, section } from "./html.ts"
import { page } from "./page.ts"
import { plans } from "./plans.ts"
import { approaches, blockers, findingsSection } from "./research/findings.ts"
import { researchCards } from "./research/headline.ts"
import { results } from "./research/results.ts"
import { Runs } from "./research/runs.ts"
import { experimentTable } from "./research/table.ts"
import { sessionSummaries, workCards } from "./sessions.ts"

/** The page leads with the research, unless none of the summarised sessions did any. */
export async function renderReport(
  directory: string,
  notebook: Notebook,
  summaries: readonly Summary[],
): Promise<string> {
  const { sessions, skipped } = notebook
  const workLeads = summaries.length > 0 && !summaries.some(({ session }) => sessions.has(session.id))
  const summarised = new Set(summaries.map(({ session }) => session.id))
  const otherSessions = [...sessions.keys()].filter((id) => !summarised.has(id))
  const runs = new Runs(notebook)
  const researchTimes = timesOf(notebook)
  const cards = hasFindings(notebook) && researchCards(notebook, runs, spanOf(researchTimes))

  const work = section("sessions", "Sessions", sessionSummaries(summaries))
  const sections: (ReportSection | undefined | false)[] = [
    workLeads && work,
    workLeads && section("research", "Research", cards),
    section("results", "Results", results(notebook, runs)),
    section("approaches", "Approaches", approaches(notebook)),
    section("findings", "Findings", findingsSection(notebook)),
    section("blockers", "Blockers", blockers(notebook)),
    !workLeads && work,
    section("plan", "Plan", await plans(directory, otherSessions)),
    section("experiments", "Experiments", experimentTable(runs)),
  ]
  const workTimes = summaries.flatMap(({ session }) => [session.createdAt, session.updatedAt]).map(Date.parse)
  const times = [...researchTimes, ...workTimes].sort((a, b) => a - b)
  const notice =
    skipped.count > 0 &&
    html`<p class="notice">This report leaves out ${count(skipped.count, "unreadable line")} of the journals. <code>logbook research</code> says where.</p>`
  return page({
    kind: workLeads ? "Work report" : "Research report",
    title: basename(directory),
    subtitle: joined(
      " · ",
      times[0] !== undefined && period(times[0], times.at(-1) ?? 0),
      count(summarised.size + otherSessions.length, "session"),
    ),
    top: [notice, workLeads ? workCards(summaries) : cards],
    sections: sections.filter((each) => typeof each === "object"),
  })
}

/** In ms, sorted. The first is that of the notebook's first finding, and the last that of its latest. */
function timesOf(notebook: Notebook): number[] {
  const { approaches, hypotheses, experiments, insights, decisions, directions, blockers, sessions } = notebook
  const firsts = [approaches, hypotheses, experiments, insights, decisions, directions, blockers].flatMap(
    ([first]) => first?.ts ?? [],
  )
  return [...firsts, ...[...sessions.values()].map(({ latest }) => latest)].map(Date.parse).sort((a, b) => a - b)
}

function spanOf(times: readonly number[]): number {
  return (times.at(-1) ?? 0) - (times[0] ?? 0)
}
