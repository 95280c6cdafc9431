// One HTML file that loads nothing. It reads without its script, which only adds sorting, filtering and tooltips.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { type Content, Html, html, type ReportSection } from "./html.ts"

const STYLES = ["page.css", "charts.css", "plot.css", "lists.css", "table.css", "timeline.css", "sessions.css"]

export interface ReportPage {
  kind: string
  title: string
  subtitle: string
  /** What stands above the sections. */
  top: Content
  sections: readonly ReportSection[]
}

export function page({ kind, title, subtitle, top, sections }: ReportPage): string {
  const script = asset("page.js")
  const hash = createHash("sha256").update(script.source).digest("base64")
  const links = sections.length > 1 && sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${title}: ${kind.toLowerCase()}</title>
    <style>${STYLES.map(asset)}</style>
    </head>
    <body>
    <header class="top">
      <div><p class="eyebrow">${kind}</p><h1>${title}</h1><p class="quiet">${subtitle}</p></div>
      <nav>${links}</nav>
    </header>
    <main>${top}${sections.map(({ markup }) => markup)}</main>
    <footer class="quiet">Written by <code>logbook report</code>. Times are in ${Intl.DateTimeFormat().resolvedOptions().timeZone}.</footer>
    <script type="module">${script}</script>
    </body>
    </html>`.source
}

/** With the line ends that a browser would hash. */
function asset(name: string): Html {
  return new Html(readFileSync(new URL(`assets/${name}`, import.meta.url), "utf8").replaceAll("\r\n", "\n"))
}
