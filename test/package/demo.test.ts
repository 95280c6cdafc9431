import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { ROOT, scratchHome } from "../harness/home.ts"
import { openTerminal } from "../harness/terminal.ts"

const home = scratchHome()
afterAll(home.remove)
const demo = (...args) => [process.execPath, join(ROOT, "demo/main.ts"), ...args]

test("without a terminal the demo prints the plan as it changes, names its report, and ends with a run and its account", async () => {
  const report = join(home.root, "printed.html")
  const shop = join(home.root, "shop")
  const child = Bun.spawn(demo(report, shop), { env: home.env, stdout: "pipe" })
  const output = await child.stdout.text()
  expect(await child.exited).toBe(0)
  expect(output).toMatch(/scripted.*\[~\] T1 Record.*\[x\] T1 Record.*check failed.*\[✓\] +T2\.3.*\[!\] +T4.*412 → 84/s)
  // A later task breaks two earlier ones, and the final pass reopens them.
  expect(output).toMatch(/passed earlier: node --test.*\[~\] +T2\.3 Batch lookups\n +check failed[^$]*?\[x\] T3 /s)
  expect(output).toContain(`Wrote ${report}\n\n$ logbook summary\n`)
  expect(output.split("$ logbook summary")[1]).toMatch(/Needs a deploy token.*Done and proven.*T2\.3.*agent's word/s)
  expect(readFileSync(report, "utf8")).toContain("Batch the price lookups")

  const night = output.split("$ logbook run ")[1]
  expect(night).toMatch(
    /History route: not merged yet. It conflicts.*Fees: not merged yet. `node --test money.test.js` \(T001\) failed/s,
  )
  expect(night).toMatch(/Release: blocked.*5 of 6 tasks done · 4 proven/s)

  // The report's command brings back the best run's code, which was never committed.
  const sh = (command) => String(Bun.spawnSync(["sh", "-c", command], { cwd: shop, env: home.env }).stdout)
  expect(sh("git restore . && node bench.js")).toBe("p95_ms: 412\n")
  const [restore] = /git restore --source=[^<"]*/.exec(readFileSync(report, "utf8"))
  expect(sh(`${restore} && node bench.js`)).toBe("p95_ms: 84\n")
})

test("in a terminal it opens the TUI, and still writes the whole report when that is quit early", async () => {
  const report = join(home.root, "watched.html")
  const terminal = openTerminal(demo(report), { cwd: home.root, env: home.env })
  try {
    await terminal.shows("[~] T1 Record a baseline")
    terminal.type("\x03")
    await terminal.shows(/✓ 1 Money +merged.*\n● 2 Refund route +working.*\n● 3 History route +working/)
    await terminal.shows("To review it")
    expect(await terminal.exited).toBe(0)
  } finally {
    await terminal.close()
  }
  expect(readFileSync(report, "utf8")).toContain("Which batch size?")
})
