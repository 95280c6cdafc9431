// Draws docs/images/report.png from made-up data: bun scripts/report-picture.ts
import { join } from "node:path"
import { logbook } from "../test/harness/cli.ts"
import { ROOT, scratchHome } from "../test/harness/home.ts"
import { openBrowser } from "../test/research/browser.ts"
import { writeNight } from "../test/research/night.ts"

const home = scratchHome()
const browser = await openBrowser()
try {
  const cwd = writeNight(home.project("vector-search"))
  const { code, stderr } = await logbook(["report"], { env: home.env, cwd })
  if (code !== 0) throw new Error(stderr)
  const page = await browser.newPage({ viewport: { width: 1200, height: 884 }, deviceScaleFactor: 1.5 })
  await page.goto(`file://${join(cwd, "logbook-report.html")}`)
  await page.screenshot({ path: join(ROOT, "docs/images/report.png") })
} finally {
  await browser.close()
  home.remove()
}
