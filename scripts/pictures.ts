// Draws docs/images from the real TUI and command, playing the demo, and from a made-up night's report: `npm run pictures`.
import { join } from "node:path"
import { NIGHT_ARGUMENTS, stageNight } from "../demo/night.ts"
import { stage } from "../demo/story.ts"
import { openBrowser } from "../test/harness/browser.ts"
import { logbook, logbookCommand } from "../test/harness/cli.ts"
import { ROOT } from "../test/harness/home.ts"
import { startHost } from "../test/harness/host.ts"
import { openTerminal } from "../test/harness/terminal.ts"
import { writeNight } from "../test/research/night.ts"
import { askingForChanges } from "../test/sessions/scenes.ts"
import { stageSevenKinds } from "../test/sessions/seven-kinds.ts"
import { photograph } from "./photograph.ts"

const image = (name) => join(ROOT, "docs/images", `${name}.png`)

async function drawTUI(host, browser) {
  const { id, play } = await stage(host)
  const tui = host.tui(id, { cols: 130, rows: 36 })
  await tui.shows("ctrl+p")
  await play(async (reply) => {
    await Bun.sleep(1000) // So that tasks have a time spent.
    if (!JSON.stringify(reply).includes("Migration review")) return
    await tui.shows("proven")
    await photograph(browser, tui, image("sidebar"))
  })
  await tui.hides("Task blocked")
  await tui.click("T2.3 Batch")
  await tui.shows(/Review the migration +\d+s/)
  await photograph(browser, tui, image("panel"))
}

async function drawReport({ home }, browser) {
  const cwd = writeNight(home.project("vector-search"), { measured: true })
  const { code, stderr } = await logbook(["report"], { env: home.env, cwd })
  if (code !== 0) throw new Error(stderr)
  const page = await browser.newPage({ viewport: { width: 1200, height: 1100 }, deviceScaleFactor: 1.5 })
  await page.goto(`file://${join(cwd, "logbook-report.html")}`)
  await page.screenshot({ path: image("report") })
}

async function drawBoard(browser) {
  const host = await startHost({ service: true, config: askingForChanges(2) })
  const board = openTerminal(logbookCommand(["--watch"]), {
    cwd: host.project,
    env: host.home.env,
    cols: 130,
    rows: 24,
  })
  try {
    await stageSevenKinds(host)
    await board.shows("7 need you")
    board.type("\x1b[H")
    // The permission and the question come in either order.
    if (/❯.*sign-on/.test(await board.shows("❯ ◆ waiting"))) board.type("j")
    await board.shows("a allow")
    await photograph(browser, board, image("board"))
  } finally {
    await Promise.all([board.close(), host.stop()])
  }
}

async function drawRun(browser) {
  const host = await startHost({ service: true, price: { input: 200, output: 1000 } })
  const cwd = stageNight(host, () => Bun.sleep(2000))
  const run = openTerminal(logbookCommand(NIGHT_ARGUMENTS), { cwd, env: host.home.env, cols: 100, rows: 13 })
  try {
    for (const title of ["Money", "Refund route", "History route"]) await run.shows(RegExp(`${title} +merged`))
    await run.shows(/Fees: not merged yet.*Fees +working/s)
    await photograph(browser, run, image("run"), "dark", 18)
    await run.exited
  } finally {
    await run.close()
    await host.stop()
  }
}

const [host, browser] = await Promise.all([startHost(), openBrowser()])
try {
  await drawTUI(host, browser)
  await drawReport(host, browser)
  await drawBoard(browser)
  await drawRun(browser)
} finally {
  await Promise.all([host.stop(), browser.close()])
}
