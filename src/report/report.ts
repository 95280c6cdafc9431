// One HTML file that loads nothing. It reads without its script, which only adds sorting, filtering and tooltips.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { basename } from "node:path"
import { count } from "../common/words.ts"
import type { Notebook } from "../research/notebook/notebook.ts"
import { joined } from "../research/present/phrases.ts"
import { Html, html, period, section } from "./html.ts"
import { plans } from "./plans.ts"
import { cards, results } from "./results.ts"
import { approaches, blockers, findings } from "./story.ts"
import { experimentTable } from "./table.ts"

export function renderReport(directory: string, notebook: Notebook): string {
  const { experiments, sessions, skipped } = notebook
  const numbers = new Map(experiments.map((experiment, index) => [experiment, index + 1]))
  const [start, end] = timeSpan(notebook)
  const sections = [
    section("results", "Results", results(notebook, numbers)),
    section("approaches", "Approaches", approaches(notebook)),
    section("findings", "Findings", findings(notebook)),
    section("blockers", "Blockers", blockers(notebook)),
    section("plan", "Plan", plans(directory, notebook)),
    section("experiments", "Experiments", experimentTable(notebook, numbers)),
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
    <style>${asset("page.css")}${asset("charts.css")}${asset("lists.css")}</style>
    </head>
    <body>
    <header class="top">
      <div><p class="eyebrow">Research report</p><h1>${basename(directory)}</h1>
      <p class="quiet">${joined(" · ", start > 0 && period(start, end), count(sessions.size, "session"))}</p></div>
      <nav>${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
    </header>
    <main>
    ${skipped.count > 0 && html`<p class="notice">This report leaves out ${count(skipped.count, "unreadable line")} of the journals. <code>logbook research</code> says where.</p>`}
    ${cards(notebook, end - start)}
    ${sections.map(({ markup }) => markup)}
    </main>
    <footer class="quiet">Written by <code>logbook report</code> from what the agent logged. Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}.</footer>
    <script type="module">${script}</script>
    </body>
    </html>`.source
}

/** With the line ends that a browser would hash. */
function asset(name: string): Html {
  return new Html(readFileSync(new URL(name, import.meta.url), "utf8").replaceAll("\r\n", "\n"))
}

function timeSpan(notebook: Notebook): [start: number, end: number] {
  const { approaches, hypotheses, experiments, insights, decisions, directions, blockers, sessions } = notebook
  const firsts = [approaches, hypotheses, experiments, insights, decisions, directions, blockers].flatMap(
    ([first]) => first?.ts ?? [],
  )
  const times = [...firsts, ...[...sessions.values()].map(({ latest }) => latest)].map(Date.parse).sort((a, b) => a - b)
  return [times[0] ?? 0, times.at(-1) ?? 0]
}
