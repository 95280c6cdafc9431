import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { ROOT, scratchHome } from "../harness/home.ts"
import { openTerminal } from "../harness/terminal.ts"

const home = scratchHome()
afterAll(home.remove)
const demo = (report) => [process.execPath, join(ROOT, "demo/main.ts"), report]

test("without a terminal the demo prints the plan as it changes, and names its report", async () => {
  const report = join(home.root, "printed.html")
  const child = Bun.spawn(demo(report), { env: home.env, stdout: "pipe" })
  const output = await child.stdout.text()
  expect(await child.exited).toBe(0)
  expect(output).toMatch(/scripted.*\[~\] T1 Measure.*\[x\] T1 Measure.*\[!\] +T3\.2.*412 → 84/s)
  expect(output).toEndWith(`Wrote ${report}\n`)
  expect(readFileSync(report, "utf8")).toContain("Batch the price lookups")
})

test("in a terminal it opens the TUI, and still writes the whole report when that is quit early", async () => {
  const report = join(home.root, "watched.html")
  const terminal = openTerminal(demo(report), { cwd: home.root, env: home.env })
  try {
    await terminal.shows("[~] T1 Measure the search")
    terminal.type("\x03")
    await terminal.shows(`Wrote ${report}`)
    expect(await terminal.exited).toBe(0)
  } finally {
    await terminal.close()
  }
  expect(readFileSync(report, "utf8")).toContain("Which batch size?")
})
