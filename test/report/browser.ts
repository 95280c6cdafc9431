// Writes reports with the real command, and opens them in one Chromium for each test file.
import { afterAll, beforeAll, expect } from "bun:test"
import { join } from "node:path"
import { openBrowser } from "../harness/browser.ts"
import { logbook } from "../harness/cli.ts"

export const WIDTHS = [375, 1024, 1400]

export function useReports() {
  let browser
  const reports = {
    /** Requests, console messages and errors: a report causes none. */
    troubles: [],
    page: undefined,

    /** Returns the report's URL. */
    async write(cwd, env, ...flags) {
      expect(await logbook(["report", ...flags], { env, cwd })).toMatchObject({ code: 0 })
      return `file://${join(cwd, "logbook-report.html")}`
    },
    async open(url, { width = 1400, media = "screen", colorScheme = "light" } = {}) {
      await reports.page.goto("about:blank")
      await reports.page.setViewportSize({ width, height: 800 })
      await reports.page.emulateMedia({ media, colorScheme })
      await reports.page.goto(url)
      return reports.page
    },
    texts: (selector) => reports.page.locator(selector).allInnerTexts(),
    /** The headings that end a printed page, on pages of these heights in mm. It needs pdftotext. */
    async strandedHeadings(heights) {
      const headings = await reports.texts("h2, .panel :is(h3, h4), aside > p, .panel > header > p")
      const stranded = []
      for (const height of heights) {
        const pdf = await reports.page.pdf({ width: "210mm", height: `${height}mm` })
        const pages = String(Bun.spawnSync(["pdftotext", "-layout", "-", "-"], { stdin: pdf }).stdout).split("\f")
        const lastLines = pages.map((text) => text.trim().split("\n").at(-1).trim())
        stranded.push(...lastLines.filter((line) => line.split(/ {3,}/).every((part) => headings.includes(part))))
      }
      return stranded
    },
    /** How much wider than the window the page is. */
    overflow: () => reports.page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
  }
  beforeAll(async () => {
    browser = await openBrowser()
    const page = await browser.newPage()
    page.on("request", (request) => request.isNavigationRequest() || reports.troubles.push(request.url()))
    page.on("console", (message) => reports.troubles.push(message.text()))
    page.on("pageerror", (error) => reports.troubles.push(error.message))
    reports.page = page
  })
  afterAll(() => browser.close())
  return reports
}
