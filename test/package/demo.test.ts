import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { ROOT, scratchHome } from "../harness/home.ts"
import { openTerminal } from "../harness/terminal.ts"
import { filesIn } from "../research/files.ts"

const home = scratchHome()
afterAll(home.remove)
// For a host that is cheap to run.
const env = { ...home.env, NODE_ENV: "test" }
const demo = (...args) => [process.execPath, join(ROOT, "demo/main.ts"), ...args]

test("without a terminal the demo prints the plan as it changes, names its report, and ends with a run and its account", async () => {
  const report = join(home.root, "printed.html")
  const shop = join(home.root, "shop")
  const child = Bun.spawn(demo(report, shop), { env, stdout: "pipe" })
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

  // The best run's code was never committed. The report's command brings it back over other work, and that comes back too.
  const sh = (command) => String(Bun.spawnSync(["sh", "-c", command], { cwd: shop, env: home.env }).stdout)
  const research = async (...args) => (await logbook(["research", ...args], { env: home.env, cwd: shop })).stdout
  const best = filesIn(shop)
  const [, id] = /logbook research restore (\w+)/.exec(readFileSync(report, "utf8"))
  expect(await research("diff", id)).toMatch(/p95_ms +412 +84 +-79\.6%, better.*\n\+export const settings.*batch: 100/s)
  expect(
    sh("git restore . && rm migration.sql && printf 'a\\r\\n' | tee -a search.test.js > notes.txt && node bench.js"),
  ).toBe("p95_ms: 412\n")
  const mine = filesIn(shop)
  expect(await research("restore", id)).toContain("It ran as: node bench.js")
  expect([filesIn(shop), sh("node bench.js")]).toEqual([best, "p95_ms: 84\n"])
  await research("restore", "--undo")
  expect(filesIn(shop)).toEqual(mine)
})

test("in a terminal it opens the TUI, and still writes the whole report when that is quit early", async () => {
  const report = join(home.root, "watched.html")
  const terminal = openTerminal(demo(report), { cwd: home.root, env })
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
