import { beforeEach, expect, test } from "bun:test"
import { PlanStore } from "../../src/app/plans/store.ts"
import { Ledger } from "../../src/ledger/ledger.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { logbook } from "../harness/cli.ts"
import { agent, task, useScratchHome } from "../plan/support.ts"

const home = useScratchHome()
const tasks = (...args) => logbook(["tasks", ...args], { env: home.env })

beforeEach(() => agent(new PlanStore("s"), { tasks: [task("T1", "Parse dates", { check: "npm test" })] }))

test("add makes a task with a fresh id, a parent and a check", async () => {
  const { stdout, stderr } = await tasks("add", "s", "Parse dates", "--parent", "t1", "--check", "make 'a b' && ./c")
  expect([stdout, stderr]).toEqual(["added T2 Parse dates\n0/2 done.\n", ""])
  expect(readPlan("s").tasks[1]).toEqual(task("T2", "Parse dates", { parent_id: "T1", check: "make 'a b' && ./c" }))
})

test("set changes a note and a check, with or without a status, and an empty one removes it", async () => {
  await tasks("set", "s", "T1", "blocked", "--note", "Needs a key")
  await tasks("set", "s", "T1", "--check", "make")
  expect(readPlan("s").tasks).toEqual([
    task("T1", "Parse dates", { status: "blocked", note: "Needs a key", check: "make" }),
  ])
  await tasks("set", "s", "T1", "--check", "", "--note", "")
  expect(readPlan("s").tasks).toEqual([task("T1", "Parse dates", { status: "blocked" })])
})

test("set with the agent's own check locks it", async () => {
  expect((await tasks("set", "s", "T1", "--check", "npm test")).stdout).toStartWith("locked the check of T1")
})

test.each([
  [["add", "s", " "], "The summary is empty"],
  [["add", "s", "More", "--parent", "T9"], 'no task "T9"'],
  [["set", "s", "T1"], "--note or --check"],
  [["set", "s", "T1", "--check", "x".repeat(2001)], "Shorten it"],
])("bad input %# is refused and changes nothing", async (args, reason) => {
  const before = readPlan("s")
  const { code, stderr } = await tasks(...args)
  expect([code > 0, readPlan("s")]).toEqual([true, before])
  expect(stderr).toContain(reason)
})

test("passed, claimed, failed and running tasks differ without colour, and a dead host's check is not running", async () => {
  const statuses = ["done", "done", "in_progress", "in_progress", "in_progress"]
  const list = statuses.map((status, n) => task(`C${n}`, "Work", { status, check: n === 1 ? undefined : `make ${n}` }))
  await agent(new PlanStore("s"), { tasks: list })
  const entry = (n, rest) => ({ at: new Date().toISOString(), task: `C${n}@2`, command: `make ${n}`, ...rest })
  const dead = Bun.spawnSync(["true"]).pid
  new Ledger("s").add(
    entry(0, { type: "check", exit: 0 }),
    entry(2, { type: "check", exit: 2 }),
    entry(3, { type: "check_started", pid: process.pid }),
    entry(4, { type: "check_started", pid: dead }),
  )
  expect((await tasks("s")).stdout.split("\n").map((line) => line.trim())).toEqual([
    ...["[x] C0 Work", "passed earlier: make 0 (the agent's)"],
    "[x] C1 Work",
    ...["[~] C2 Work", "check failed (exit 2)", "check: make 2 (the agent's)"],
    ...["[~] C3 Work", "checking: make 3"],
    ...["[~] C4 Work", "check: make 4 (the agent's)"],
    ...["2/5 done.", ""],
  ])
})
