// `done` and the rules around checks, through the app. A check's command here is its exit code, or "late".
import { describe, expect, test } from "bun:test"
import { mkdirSync, writeFileSync } from "node:fs"
import fc from "fast-check"
import { App } from "../../src/app/app.ts"
import { readOptions } from "../../src/app/options.ts"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { wholeText } from "../../src/app/tools/tool.ts"
import { planFiles } from "../../src/plan/paths.ts"
import { readOutput } from "../../src/proof/output/read.ts"
import { doubtText } from "../../src/proof/present/doubt.ts"
import { seeded, useScratchHome } from "../plan/support.ts"

const home = useScratchHome()

async function session(tasks) {
  const app = new App(home.env.TMPDIR, readOptions({ research: false }))
  const sessionID = crypto.randomUUID()
  const store = await app.plans.store(sessionID)
  const execute = async (command) => ({
    command,
    startedAt: Date.now(),
    result: command === "late" ? { exit: null, timedOut: true, output: "" } : { exit: Number(command), output: "" },
  })
  const call = { sessionID, callID: "call", place: { message: "message" }, execute }
  const agent = (input, name = "tasks") =>
    app.tools
      .find((tool) => tool.name === name)
      .run(input, call)
      .then(wholeText)
  await agent({ tasks })
  return {
    agent,
    person: (...update) => editAsPerson(store, () => ({ update })),
    view: () => app.views.planUpdate({ sessionID }),
    ledgerFile: planFiles(sessionID).ledger,
    tasks: () => store.read().tasks,
    statuses: () => store.read().tasks.map(({ status }) => status),
    async check(id) {
      const { proofs } = await app.proving()
      const proof = (await proofs.of(store.read(), app.directory, app.ledgers.of(sessionID))).tasks.get(id)
      return proof && { ...proof, doubts: proof.doubts.map(doubtText) }
    },
  }
}

const WORK = { T1: "Parse dates", T2: "Write docs", T3: "Tune the cache", T4: "Release" }
const task = (id, rest) => ({ id, summary: WORK[id], ...rest })
const started = (id, rest) => task(id, { status: "in_progress", ...rest })

describe("done", () => {
  test.each(["T1,T2", "T1, t2", ["T1", "T2"], '["T1","T2"]', [{ id: "T1" }, { id: "T2" }]].map((ids) => [ids]))(
    "%j finishes both, and starts the next ready task",
    async (done) => {
      const { agent } = await session([started("T1"), task("T2"), task("T3", { depends_on: ["T4"] }), task("T4")])
      expect(await agent({ done })).toStartWith("2/4 done. Now T4.")
    },
  )

  test("starts nothing while a leaf is in progress, and names every task in progress", async () => {
    const { agent } = await session([started("T1"), started("T2"), started("T3"), task("T4")])
    expect(await agent({ done: "T1" })).toBe("1/4 done. Now T2, T3.")
  })

  test("starts a parent once its subtasks are finished, before the tasks that follow it", async () => {
    const { agent } = await session([task("T1"), started("T2", { parent_id: "T1" }), task("T3")])
    expect(await agent({ done: "T2" })).toBe("1/3 done. Now T1.")
    expect(await agent({ done: "T1" })).toBe("2/3 done. Now T3.")
  })

  test("comes after the call's other keys", async () => {
    const { agent } = await session([started("T1"), task("T2")])
    expect(await agent({ done: "T1,T3", remove: ["T2"], update: [task("T3"), task("T4")] })).toBe("2/3 done. Now T4.")
  })

  test("an unknown id, or no id, is refused and changes nothing", async () => {
    const { agent, statuses } = await session([started("T1")])
    await expect(agent({ done: "T1,T9" })).rejects.toThrow(/There is no task "T9".*The plan is unchanged/)
    await expect(agent({ done: true })).rejects.toThrow('done: "id"')
    expect(statuses()).toEqual(["in_progress"])
  })

  test("an empty one is passed over, and beside an id it is the task's own field", async () => {
    const { agent, statuses } = await session([started("T1"), task("T2")])
    await agent({ tasks: [], done: "" })
    await agent({ id: "T1", done: true })
    expect(statuses()).toEqual(["done", "pending"])
  })
})

describe("a check", () => {
  test("that times out is a failure that says so", async () => {
    const { agent, check } = await session([started("T1", { check: "late" })])
    expect(await agent({ done: "T1" })).toContain("timed out (the limit is 30m)")
    expect((await check("T1")).run).toMatchObject({ exit: null, timedOut: true })
  })

  test("keeps the tasks above it open until it has passed", async () => {
    const { agent, statuses } = await session([task("T1"), started("T2", { parent_id: "T1", check: "1" })])
    expect(await agent({ done: "T1" })).toContain("Not finished: T1. First finish T2 below it.")
    await agent({ done: "T1,T2" })
    expect(statuses()).toEqual(["pending", "in_progress"])
    await agent({ update: [{ id: "T2", check: "0" }], done: "T1,T2" })
    expect(statuses()).toEqual(["done", "done"])
  })

  test("that is given to a finished task proves nothing", async () => {
    const { agent, check } = await session([started("T1", { check: "0" }), task("T2")])
    await agent({ done: "T1" })
    await agent({ update: [{ id: "T1", check: "00" }] })
    expect(await check("T1")).toMatchObject({ standing: "claimed", earlier: "0", run: undefined })
  })

  test.each([
    [{ update: [{ id: "T1", check: "0" }], done: "T1" }, "T1", "its check `1` was changed after it failed"],
    [{ update: [{ id: "T1", clear: ["check"] }], done: "T1" }, "T1", "its check `1` was cleared after it failed"],
    [
      { tasks: [{ id: "T1", summary: "Other work", status: "done" }] },
      "T1",
      "it replaced a task whose check `1` had failed",
    ],
    [{ remove: ["T1"], update: [task("T2")], done: "T2" }, "T2", "it replaced a task whose check `1` had failed"],
    [
      { update: [{ id: "T1", status: "cancelled" }, task("T2")], done: "T2" },
      "T2",
      "it replaced a task whose check `1` had failed",
    ],
  ])("that failed leaves a doubt after %j", async (edit, id, doubt) => {
    const { agent, check } = await session([started("T1", { check: "1" })])
    await agent({ done: "T1" })
    await agent(edit)
    expect((await check(id)).doubts).toEqual([doubt])
  })

  test("that failed follows its work to a task that is added later, and to no other", async () => {
    const { agent, check } = await session([started("T1", { check: "1" })])
    await agent({ done: "T1" })
    await agent({ remove: ["T1"] })
    await agent({ update: [task("T2"), { id: "T3", summary: "Parse the dates" }], done: "T2,T3" })
    expect([await check("T2"), (await check("T3")).doubts.length]).toEqual([undefined, 1])
  })

  test.each([{ remove: ["T1"] }, { update: [{ id: "T1", status: "cancelled" }] }])(
    "that failed follows its work to a copy that was added before %j",
    async (edit) => {
      const { agent, check } = await session([started("T1", { summary: "Parse dates", check: "1" })])
      await agent({ done: "T1" })
      await agent({ update: [{ id: "T2", summary: "parse dates" }, task("T3")] })
      await agent(edit)
      await agent({ done: "T2,T3" })
      expect([(await check("T2")).doubts, await check("T3")]).toEqual([
        ["it replaced a task whose check `1` had failed"],
        undefined,
      ])
    },
  )

  test("whose run cannot be recorded finishes nothing, and the plan is still shown", async () => {
    const { agent, view, ledgerFile } = await session([started("T1", { check: "0" })])
    mkdirSync(ledgerFile)
    await expect(agent({ done: "T1" })).rejects.toThrow("it is a folder")
    expect(await view()).toMatchObject({ tasks: [{ status: "in_progress" }], facts: [] })
  })

  test("has a proof that says whether the files have changed since", async () => {
    const { agent, check } = await session([started("T1", { check: "0" })])
    await agent({ done: "T1" })
    expect(await check("T1")).toMatchObject({ standing: "proven", changedSince: false })
    writeFileSync(`${home.env.TMPDIR}/new`, "")
    expect(await check("T1")).toMatchObject({ standing: "passed_earlier", changedSince: true })
  })
})

describe("a person's check", () => {
  async function guarded() {
    const guarded = await session([task("T1"), started("T2", { parent_id: "T1" }), task("T3")])
    await guarded.person({ id: "T2", check: "1" })
    return guarded
  }

  test.each([
    { update: [{ id: "T2", check: "0" }] },
    { update: [{ id: "T2", clear: ["check"] }] },
    { update: [{ id: "T2", status: "cancelled" }] },
    { update: [{ id: "T1", status: "cancelled" }] },
    { remove: ["T2"] },
    { remove: ["T1"] },
  ])("refuses %j", async (edit) => {
    const { agent } = await guarded()
    await expect(agent(edit)).rejects.toThrow(/The user set the check of "T2".*mark it blocked/)
  })

  test("may be the agent's own, once the person has set it too", async () => {
    const { agent, person } = await session([started("T1", { check: "1" })])
    await person({ id: "T1", check: "1" })
    await expect(agent({ remove: ["T1"] })).rejects.toThrow("The user set the check")
  })

  test("lets the agent mark the task blocked", async () => {
    const { agent, statuses } = await guarded()
    await agent({ update: [{ id: "T2", status: "blocked", note: "Needs a key" }] })
    expect(statuses()[1]).toBe("blocked")
  })

  test("that fails keeps its task open through any calls", async () => {
    const id = fc.constantFrom(...Object.keys(WORK))
    const fields = {
      id,
      summary: fc.constantFrom(...Object.values(WORK)),
      status: fc.constantFrom("pending", "done", "cancelled", "blocked"),
      parent_id: id,
      check: fc.constantFrom("0", "1"),
      clear: fc.constant(["check"]),
    }
    const items = fc.array(fc.record(fields, { requiredKeys: ["id"] }), { maxLength: 3 })
    const edit = fc.record({ tasks: items, update: items, remove: id, done: id }, { requiredKeys: [] })
    const calls = fc.array(fc.tuple(edit, fc.constantFrom("tasks", "todowrite")), { minLength: 6, maxLength: 12 })
    const holds = async (calls) => {
      const { agent, tasks } = await guarded()
      for (const [input, tool] of calls) {
        await agent(input, tool).catch((error) => expect(error.message).toEndWith("The plan is unchanged."))
        expect(tasks().find(({ id }) => id === "T2")).toMatchObject({
          check: "1",
          status: expect.stringMatching(/pending|in_progress|blocked/),
        })
      }
    }
    await fc.assert(fc.asyncProperty(calls, holds), seeded(60))
  })
})

test.each([
  ["node", "✔ reports errors (1ms)", "✖ parses dates (2ms)\n  AssertionError: 3 !== 4"],
  ["pytest", "test_a.py::test_error_path PASSED [ 10%]", "E   AssertionError: assert 3 == 4"],
  ["go", "--- PASS: TestFailure (0.00s)", "--- FAIL: TestDates (0.00s)\n    dates_test.go:9: got 3"],
  ["cargo", "test errors::shown ... ok", "thread 'dates' panicked at src/lib.rs:9:5:\n  left: 3"],
  ["a coloured runner", "\x1b[32m✓\x1b[0m fails safely", "\x1b[31m✗\x1b[0m parses dates"],
])("the failing lines of %s are found among passing ones", async (_, passing, failing) => {
  const many = `${passing}\n`.repeat(200)
  const { text } = await readOutput({ truncated: false, exit: 1, output: `${many}${failing}\n${many}` })
  expect(text).toStartWith(`…\n${Bun.stripANSI(failing)}\n…`)
})

test("a pass gives the command's own last lines", async () => {
  const output = "start\n12 passed\n0 failed\nnpm notice\nnpm notice New major version of npm available!\n"
  expect((await readOutput({ truncated: false, exit: 0, output })).text).toBe("12 passed\n0 failed")
})

test("whatever a check prints, what is kept of it is short and has no control characters", async () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 300 }),
    fc.constantFrom("\n", "\r", "\r\n", "\x1b[31m", "\x1b]0;", "FAIL ", "✓ ", "error\n".repeat(900), "é".repeat(900)),
  )
  const holds = async (pieces, exit) => {
    const { text } = await readOutput({ truncated: false, exit, output: pieces.join("") })
    expect(Buffer.byteLength(text)).toBeLessThan(6000)
    expect(text).not.toMatch(/[^\P{Cc}\n]/u)
  }
  await fc.assert(fc.asyncProperty(fc.array(piece, { maxLength: 60 }), fc.constantFrom(0, 1, null), holds), seeded(200))
})
