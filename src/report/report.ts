// What the report holds, and in which order.
import { basename } from "node:path"
import type { Account } from "../app/account/account.ts"
import { isOneSessions } from "../app/account/outline.ts"
import { count } from "../common/words.ts"
import { hasFindings, type Notebook } from "../research/notebook/notebook.ts"
import type { Drift } from "../research/present/code.ts"
import { joined } from "../research/present/phrases.ts"
import { accountPanels, workCards } from "./accounts.ts"
import { html, period, type ReportSection, section } from "./html.ts"
import { page } from "./page.ts"
import { plans } from "./plans.ts"
import { approaches, blockers, findingsSection } from "./research/findings.ts"
import { researchCards } from "./research/headline.ts"
import { results } from "./research/results.ts"
import { Runs } from "./research/runs.ts"
import { experimentTable } from "./research/table.ts"

export async function renderReport(
  directory: string,
  notebook: Notebook,
  accounts: readonly Account[],
  drift?: Drift,
): Promise<string> {
  const { sessions, skipped } = notebook
  const shares = accounts.flatMap((account) => account.sessions)
  const summarised = new Set(shares.map(({ id }) => id))
  const workLeads = accounts.length > 0 && !wasResearch(accounts, summarised, notebook)
  const otherSessions = [...sessions.keys()].filter((id) => !summarised.has(id))
  const runs = new Runs(notebook)
  const researchTimes = timesOf(notebook)
  const cards = hasFindings(notebook) && researchCards(notebook, runs, spanOf(researchTimes), drift)

  const work = section("sessions", accounts.every(isOneSessions) ? "Sessions" : "Plans", await accountPanels(accounts))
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
  const workTimes = shares.flatMap(({ createdAt, updatedAt }) => [createdAt, updatedAt]).map(Date.parse)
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
    top: [notice, workLeads ? workCards(accounts) : cards],
    sections: sections.filter((each) => typeof each === "object"),
  })
}

/** The sessions ran experiments, or their findings are all that they have to show. A decision on the way is no research. */
function wasResearch(accounts: readonly Account[], ids: ReadonlySet<string>, notebook: Notebook): boolean {
  const hasWork = accounts.some(({ tasks, files }) => tasks.length + files.length > 0)
  if (hasWork) return notebook.experiments.some(({ session_id }) => ids.has(session_id))
  return [...ids].some((id) => notebook.sessions.has(id))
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
