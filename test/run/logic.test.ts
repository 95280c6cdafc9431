// The runner's pure logic: which jobs a plan has, and what a run does next.
import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { endingOf } from "../../src/app/run/turn-end.ts"
import { readDocument } from "../../src/plan/markdown/document.ts"
import { checkedTasks, withFreeIDs } from "../../src/runner/job-plan.ts"
import { MOST_ATTEMPTS, nextSteps } from "../../src/runner/next.ts"
import { orderJobs } from "../../src/runner/order.ts"
import { firstPrompt } from "../../src/runner/present/prompts.ts"
import { RunState } from "../../src/runner/state.ts"
import { statusOf } from "../../src/runner/status.ts"

const jobsIn = (text, ordering = {}) =>
  orderJobs(readDocument(text).tasks, { each: "section", anyOrder: false, ...ordering }).map(
    ({ title, tasks, after }) => `${title}: ${tasks.map(({ id }) => id).join(" ")} <${after.join("")}`,
  )

describe("a plan's jobs", () => {
  const SPEC_KIT = `# Tasks
## Phase 1: Setup
- [x] T001 Start
- [ ] T002 [P] Lint
- [ ] T003 [P] Format
## Phase 2: Story
### Tests
- [ ] T004 [P] Test it
### Code
- [ ] T005 Build it (depends on T002)
- [ ] T006 Wire it`

  test("are the open tasks under each innermost heading", () => {
    expect(jobsIn(SPEC_KIT)).toEqual(["Phase 1: Setup: T002 T003 <", "Tests: T004 <0", "Code: T005 T006 <01"])
  })

  test("are single tasks if asked, and neighbours marked [P] do not wait for each other", () => {
    expect(jobsIn(SPEC_KIT, { each: "task" })).toEqual([
      "Lint: T002 <",
      "Format: T003 <",
      "Test it: T004 <01",
      "Build it (depends on T002): T005 <012",
      "Wire it: T006 <0123",
    ])
  })

  test("wait only for what they depend on, in any order", () => {
    expect(jobsIn(SPEC_KIT, { anyOrder: true }).map((job) => job.split("<")[1])).toEqual(["", "", "0"])
  })

  test.each(["# Plan\n", "# Plan\n## Overview\nWords.\n## Tasks\n"])(
    "are the top-level tasks below %j, which divides nothing",
    (top) => {
      const kiro = `${top}- [ ] 1. Store\n- [ ] 1.1 Keep it\n  - _Requirements: 2.1_\n- [ ] 2. Show\n  - [ ]* 2.1 Test it`
      expect(jobsIn(kiro)).toEqual(["Store: 1 1.1 <", "Show: 2 2.1 <0"])
    },
  )

  test("are one, for one heading above plain tasks", () => {
    expect(jobsIn("## Setup\n- [ ] a\n- [ ] b")).toEqual(["Setup: T1 T2 <"])
  })

  test("are told apart by the heading above, where a plan repeats one", () => {
    const part = (name) => `## ${name}\n### Checklist\n#### Testing\n- [ ] Test ${name}\n`
    expect(jobsIn(part("Cart") + part("Search"))).toEqual(["Cart: Testing: T1 <", "Search: Testing: T2 <0"])
  })

  test("keep their order within a heading that is marked [P], and across an unmarked one", () => {
    const plan = "## A [P]\n### A1\n- [ ] a\n### A2\n- [ ] b\n## B [P]\n- [ ] c\n## C\n- [ ] d\n## D [P]\n- [ ] e"
    expect(jobsIn(plan)).toEqual(["A1: T1 <", "A2: T2 <0", "B: T3 <", "C: T4 <012", "D: T5 <0123"])
  })

  test("let a stated dependency come before the file's order, and refuse a cycle", () => {
    expect(
      jobsIn("- [ ] T001 a (depends on T003)\n- [ ] T002 b\n- [ ] T003 c").map((job) => job.split("<")[1]),
    ).toEqual(["2", "", "1"])
    const crossed =
      "## A\n- [ ] T001 a (depends on T003)\n- [ ] T002 b\n## B\n- [ ] T003 c\n- [ ] T004 d (depends on T002)"
    expect(() => jobsIn(crossed)).toThrow('The jobs "A", "B" wait for each other in a cycle')
    expect(jobsIn(crossed, { each: "task" })).toHaveLength(4)
  })
})

test("a first prompt holds at most 3 kB, with the latest reports", () => {
  const earlier = Array.from({ length: 50 }, (_, index) => ({ title: `Job ${index}`, reports: ["語\n".repeat(900)] }))
  const long = "長".repeat(900)
  const prompt = firstPrompt({
    file: long,
    title: long,
    earlier,
    hasKeptWork: true,
    joined: { conflicts: Array(50).fill(long) },
  })
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(3000)
  expect(firstPrompt({ file: "a.md", title: "A", earlier, joined: { conflicts: [] } })).toMatch(/Job 0.*\n.*Job 1/)
})

test.each([
  [{ type: "provider.rate-limit", status: 429 }, "provider_busy"],
  [{ type: "provider.internal", status: 529 }, "provider_busy"],
  [{ type: "provider.transport" }, "provider_busy"],
  [{ type: "provider.quota", status: 429 }, "provider_refused"],
  [{ type: "provider.auth", status: 401 }, "provider_refused"],
])("after the error %j the job is %s", (error, kind) => {
  const time = { created: 2 }
  const latest = [
    { type: "idle", outcome: "failed", time },
    { type: "assistant", error, time },
  ]
  expect([endingOf(latest, 1).kind, endingOf(latest, 3).kind]).toEqual([kind, "halted"])
})

test("in any order of failures, conflicts, blocks and restarts, a run keeps its rules and ends", () => {
  const shapes = fc.array(fc.array(fc.boolean(), { minLength: 6, maxLength: 6 }), { minLength: 1, maxLength: 6 })
  const budgets = fc.option(fc.integer({ min: 1, max: 12 }), { nil: undefined })
  const property = fc.property(
    shapes,
    fc.integer({ min: 1, max: 4 }),
    budgets,
    fc.array(fc.nat(99), { maxLength: 300, size: "max" }),
    simulate,
  )
  fc.assert(property, { seed: 3, numRuns: 400 })
})

/** `dice` decide which step ends next and how. Once they are used up, all goes well. */
function simulate(shapes, mostParallel, amount, dice) {
  const jobs = shapes.map((waits, index) => ({
    key: `job ${index}`,
    title: `job ${index}`,
    tasks: [{ id: `T${index}` }],
    after: [...shapes.keys()].filter((other) => other < index && waits[other]),
  }))
  const rolls = [...dice]
  const roll = (...choices) => choices[(rolls.shift() ?? 0) % choices.length]
  const log = []
  const merged = new Set()
  const prompts = new Map()
  let state = new RunState()
  let [tip, underWay, parallel, spent] = [0, [], mostParallel, 0]
  const record = (event) => {
    log.push({ ...event, at: log.length })
    state.take(structuredClone(log.at(-1)))
  }
  const begin = (budget) => {
    // A new command knows only the log, and the branch.
    state = new RunState()
    for (const event of log) state.take(structuredClone(event))
    for (const job of jobs) if (merged.has(job.key)) job.tasks = []
    underWay = []
    record({ type: "began", budget, open: jobs.filter(({ tasks }) => tasks.length).map(({ key }) => key) })
  }
  const setback = (kind) => ({ type: "set_back", setback: { kind } })
  const pause = (kind) => ({ type: "paused", pause: { kind, text: kind } })
  const prompted = { type: "prompted" }
  const results = {
    start: ({ job, worker }) => ({ type: "started", tasks: job.tasks, worker, sessionID: `session ${log.length}` }),
    prepare: () => prompted,
    resume: () => prompted,
    send_back: () => prompted,
    give_up: () => ({ type: "closed", state: "failed" }),
    work() {
      record({ type: "spent", sessionID: "all", spent: { cost: ++spent, tokens: 0 } })
      const troubles = [
        ...["stopped_early", "loop", "lost"].map(setback),
        ...["halted", "provider_busy", "provider_refused"].map(pause),
      ]
      return roll(...Array(8).fill({ type: "finished" }), ...troubles)
    },
    gate() {
      const passed = { type: "gated", parent: tip, passes: [], agentsChecks: [] }
      return roll(passed, passed, passed, { ...passed, blocked: "some" }, setback("conflict"), setback("failed"), {
        type: "closed",
        state: "blocked",
      })
    },
    land({ job }) {
      const { parent, blocked } = state.jobs.get(job.key).last
      // Only a person can move the branch between a gate and its landing.
      expect(parent).toBe(tip)
      tip++
      if (roll(false, false, false, true)) return { type: "finished" }
      expect(merged.has(job.key)).toBe(false)
      if (!blocked) merged.add(job.key)
      return { type: "closed", state: blocked ? "blocked" : "merged", commit: String(tip) }
    },
  }

  function playCommand(budget) {
    begin(budget)
    for (let turns = 0; ; turns++) {
      expect(turns).toBeLessThan(2000)
      const fresh = nextSteps(jobs, state, parallel, underWay)
      for (const { action, job } of fresh) {
        if (action === "start") for (const index of job.after) expect(merged.has(jobs[index].key)).toBe(true)
        if (["start", "prepare", "resume", "send_back"].includes(action))
          expect([spent < (budget?.amount ?? 1e9), state.refusal()]).toEqual([true, undefined])
      }
      underWay.push(...fresh)
      if (underWay.length === 0) return record({ type: "ended" })
      const holders = new Map([
        ...state.live().map(({ key, worker }) => [key, worker]),
        ...underWay.map(({ job, worker }) => [job.key, worker]),
      ])
      expect(new Set(holders.values()).size).toBe(holders.size)
      expect(holders.size).toBeLessThanOrEqual(mostParallel)
      expect(underWay.filter(({ action }) => action === "gate" || action === "land").length).toBeLessThanOrEqual(1)

      if (roll(...Array(14).fill(false), true)) {
        parallel = Math.min(mostParallel, roll(4, 1, 2))
        begin(budget)
        continue
      }
      const step = roll(...underWay)
      underWay = underWay.filter((other) => other !== step)
      record({ job: step.job.key, ...results[step.action](step) })
      if (["start", "send_back"].includes(step.action)) prompts.set(step.job, (prompts.get(step.job) ?? 0) + 1)
      expect(prompts.get(step.job) ?? 0).toBeLessThanOrEqual(MOST_ATTEMPTS)
    }
  }

  playCommand(amount && { amount, unit: "dollars" })
  for (const [index, status] of statusOf(jobs, state, false).entries()) {
    expect(status.state === "merged").toBe(merged.has(jobs[index].key))
    if (status.state === "failed") expect(prompts.get(jobs[index])).toBe(MOST_ATTEMPTS)
    const isHeldUp =
      jobs[index].after.some((other) => !merged.has(jobs[other].key)) || state.isOverBudget() || state.refusal()
    if (status.state === "waiting") expect(isHeldUp).toBeTruthy()
  }
  rolls.length = 0
  prompts.clear()
  playCommand(undefined)
  expect([merged.size, state.live()]).toEqual([jobs.length, []])
}

test("an earlier task that joins a worker's plan takes no id that names other work", () => {
  const plan = readDocument("- [x] first\n  - check: `test -f a`\n- [ ] second\n- [ ] third").tasks
  // Each agent numbers the tasks that it adds after those of its own job.
  const added = ["T2", "T3", "T7", "T7"].map((id, index) => ({
    id,
    address: `ses_${index} ${id}`,
    summary: "extra",
    check: "make",
  }))
  const joining = withFreeIDs(checkedTasks(plan, added), plan, [plan[1]])
  expect(joining.map(({ task }) => task.id)).toEqual(["T1", "T8", "T9", "T7", "T10"])
})
