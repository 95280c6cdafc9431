import { expect, test } from "bun:test"
import { appendFileSync, existsSync, mkdirSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { writeNight } from "./night.ts"
import { projects, sample } from "./project.ts"

const { home, project } = projects()
const night = writeNight(home.project("night"))
const run = (args, cwd = night, env = {}) => logbook(args, { env: { ...home.env, ...env }, cwd })
const json = async (args, cwd) => JSON.parse((await run(["research", "--json", ...args], cwd)).stdout)

test("prints the notebook within the terminal's width, also from a subfolder", async () => {
  mkdirSync(join(night, "src"))
  const { code, stdout } = await run(["research"], join(night, "src"), { COLUMNS: "60" })
  expect(code).toBe(0)
  for (const part of [
    "p95_ms 184 → 80.4 (-56.3%)",
    "    ✓ Graph parameters",
    "! B2 No production query log",
    "15 more",
  ]) {
    expect(stdout).toContain(part)
  }
  expect(stdout.split("\n").filter((line) => Bun.stringWidth(line) > 60)).toEqual([])
})

test("--json has the documented keys", async () => {
  const notebook = await json([])
  expect(Object.keys(notebook).join(" ")).toBe(
    "approaches hypotheses experiments metrics decisions insights directions blockers skipped goal",
  )
  expect(notebook.metrics.p95_ms).toMatchObject({
    better: "lower",
    baseline: { experiment: "E1", value: 184 },
    best: { value: 80.4 },
  })
})

test("--session, --metric and --better narrow it", async () => {
  const { directory, save, log } = project()
  save(sample("tracker.jsonl"), "ses_tracker")
  await log({ type: "experiment_end", name: "Other", metrics: { seconds: 1 } })
  const { metrics, experiments } = await json([
    "--dir",
    directory,
    "--session",
    "track",
    "--metric",
    "seconds",
    "--better",
    "lower",
  ])
  expect(experiments).toHaveLength(3)
  expect(metrics).toEqual({
    seconds: {
      better: "lower",
      baseline: { experiment: "exp1", value: 4.2 },
      best: { experiment: "exp2", value: 1.5 },
    },
  })
})

test("a model's text stays text in a spreadsheet and in a terminal", async () => {
  const { directory, run: experiment } = project()
  await experiment('=SUM(A1,"x")', -2, { params: { mode: "@cmd" }, summary: "\x1b[2Jwiped\x07\u202e" })
  const csv = (await run(["research", "--csv"], directory)).stdout
  expect(csv).toStartWith("session_id,id,name,status,approach,started,ended,commit,summary,metrics.loss,params.mode\n")
  expect(csv).toContain(`"'=SUM(A1,""x"")"`)
  expect(csv).toEndWith(",-2,'@cmd\n")
  expect(csv + (await run(["research"], directory)).stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
})

test("unreadable lines are counted and located", async () => {
  const { directory, file, log } = project()
  await log({ type: "insight", text: "Hot" })
  appendFileSync(file, 'oops\n{"type":"musing"}\n')
  const { code, stdout, stderr } = await run(["research", "--json"], directory)
  expect([code, JSON.parse(stdout).skipped]).toEqual([0, 2])
  expect(stderr).toContain(`${file}:3: It is not a JSON object.`)
  expect(stderr).toContain(`${file}:4: There is no type "musing"`)
})

test("a project without findings is left untouched", async () => {
  const { directory } = project()
  expect(await run(["research"], directory)).toMatchObject({ code: 0, stdout: expect.stringContaining("No research") })
  expect(await run(["report"], directory)).toMatchObject({ code: 64, stderr: expect.stringContaining("No research") })
  expect(readdirSync(directory)).toEqual([])
})

test.each([
  [["research", "--dir", "nowhere"], 64, "is not a folder"],
  [["research", "--metric", "speed"], 64, "The journal has p95_ms, recall"],
  [["research", "--better", "lower"], 64, "--better needs --metric"],
  [["research", "--session", "zzz"], 64, "These have: ses_night"],
  [["report", "--out", "nowhere/report.html"], 74, "Cannot write"],
])("%j names the fault", async (args, code, message) => {
  expect(await run(args)).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(message) })
})

test("report names the file that it wrote, on Node too", async () => {
  const { stdout } = await logbook(["report", "--json"], { env: home.env, cwd: night, runtime: "node" })
  expect(JSON.parse(stdout)).toEqual({ file: join(night, "logbook-report.html") })
  expect(existsSync(join(night, "logbook-report.html"))).toBe(true)
})
