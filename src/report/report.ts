// One HTML file that loads nothing. It reads without its script, which only adds sorting, filtering and tooltips.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { basename } from "node:path"
import { count } from "../common/words.ts"
import type { Notebook } from "../research/notebook/notebook.ts"
import { joined } from "../research/present/phrases.ts"
import { Html, html, period, section } from "./html.ts"
import { plans } from "./plans.ts"
import { approaches, blockers, findings } from "./research/findings.ts"
import { researchCards } from "./research/headline.ts"
import { results } from "./research/results.ts"
import { Runs } from "./research/runs.ts"
import { experimentTable } from "./research/table.ts"

const STYLES = ["page.css", "charts.css", "plot.css", "lists.css", "table.css", "tasks.css"]

export function renderReport(directory: string, notebook: Notebook): string {
  const { sessions, skipped } = notebook
  const runs = new Runs(notebook)
  const [start, end] = timeSpan(notebook)
  const sections = [
    section("results", "Results", results(notebook, runs)),
    section("approaches", "Approaches", approaches(notebook)),
    section("findings", "Findings", findings(notebook)),
    section("blockers", "Blockers", blockers(notebook)),
    section("plan", "Plan", plans(directory, notebook)),
    section("experiments", "Experiments", experimentTable(notebook, runs)),
  ].filter((part) => part !== undefined)
  const script = asset("page.js")
  const hash = createHash("sha256").update(script.source).digest("base64")

  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${basename(directory)}: research report</title>
    <style>${STYLES.map(asset)}</style>
    </head>
    <body>
    <header class="top">
      <div><p class="eyebrow">Research report</p><h1>${basename(directory)}</h1>
      <p class="quiet">${joined(" · ", start > 0 && period(start, end), count(sessions.size, "session"))}</p></div>
      <nav>${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
    </header>
    <main>
    ${skipped.count > 0 && html`<p class="notice">This report leaves out ${count(skipped.count, "unreadable line")} of the journals. <code>logbook research</code> says where.</p>`}
    ${researchCards(notebook, runs, end - start)}
    ${sections.map(({ markup }) => markup)}
    </main>
    <footer class="quiet">Written by <code>logbook report</code> from what the agent logged. Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}.</footer>
    <script type="module">${script}</script>
    </body>
    </html>`.source
}

/** With the line ends that a browser would hash. */
function asset(name: string): Html {
  return new Html(readFileSync(new URL(`assets/${name}`, import.meta.url), "utf8").replaceAll("\r\n", "\n"))
}

function timeSpan(notebook: Notebook): [start: number, end: number] {
  const { approaches, hypotheses, experiments, insights, decisions, directions, blockers, sessions } = notebook
  const firsts = [approaches, hypotheses, experiments, insights, decisions, directions, blockers].flatMap(
    ([first]) => first?.ts ?? [],
  )
  const times = [...firsts, ...[...sessions.values()].map(({ latest }) => latest)].map(Date.parse).sort((a, b) => a - b)
  return [times[0] ?? 0, times.at(-1) ?? 0]
}
