import { expect, test } from "bun:test"
import fc from "fast-check"
import { applyUpdate, planUpdate } from "../../src/app/plans/plan-update.ts"
import { taskFacts } from "../../src/app/work/task-facts.ts"
import { Ledger } from "../../src/ledger/ledger.ts"
import { diff } from "../../src/plan/history/diff.ts"
import { replay } from "../../src/plan/history/history.ts"
import { STATUSES } from "../../src/plan/model/task.ts"
import { mostPressing, obstacle, planRows } from "../../src/plan/present/row.ts"
import { line } from "../../src/tui/kit/line.ts"
import { viewport } from "../../src/tui/kit/viewport.ts"
import { task } from "../host/helpers.ts"
import { useScratchHome } from "../plan/support.ts"

useScratchHome()

const seeded = { seed: 20261225, numRuns: 200 }
const MINUTE = 60_000
const at = (minutes) => new Date(minutes * MINUTE).toISOString()

test("a row has its marker, its label, what holds it up and its time", () => {
  const tasks = [
    task("A", "Test", "in_progress", { active_form: "Testing" }),
    task("B", "Ship", "pending", { depends_on: ["A"] }),
    task("C", "Sign", "blocked", { parent_id: "A", note: "No key" }),
  ]
  const { rows } = planRows(tasks, [["A", { spentMs: 7 }]])
  expect(rows.map((row) => [row.marker.box, row.depth, row.label, obstacle(row), row.spentMs])).toEqual([
    ["[~]", 0, "Testing", undefined, 7],
    ["[!]", 1, "Sign", "No key", undefined],
    ["[ ]", 0, "Ship", "waits for A", undefined],
  ])
})

test.each([
  ["done blocked in_progress pending", "T2"],
  ["done pending blocked", "T2"],
  ["done pending pending", "T1"],
  ["done done cancelled", "T1"],
])("of %s, the most pressing task is %s", (statuses, id) => {
  const tasks = statuses.split(" ").map((status, at) => task(`T${at}`, "Work", status, { parent_id: "G1" }))
  expect(mostPressing(planRows([task("G1", "Phase", "done", { group: true }), ...tasks])).id).toBe(id)
})

test("a group that a task waits for is named by its title", () => {
  const tasks = [task("G1", "Setup", "pending", { group: true }), task("A", "Ship", "pending", { depends_on: ["G1"] })]
  expect(obstacle(planRows(tasks).rows[1])).toBe('waits for "Setup"')
})

test("the time of a task that was left in progress is that of its steps", () => {
  const changes = [
    { revision: 1, at: at(0), by: "agent", add: [task("A", "Left", "in_progress"), task("B", "Other")] },
    { revision: 2, at: at(5), by: "agent", set: [{ id: "B", status: "done" }] },
    { revision: 3, at: at(600), by: "person", set: [{ id: "B", note: "Seen" }] },
  ]
  const ledger = new Ledger("ses_left")
  ledger.add({ type: "step", at: at(5), message: "m", seconds: 300, tasks: ["A@1"] })
  const factsOf = (changes) =>
    taskFacts({ tasks: replay(changes), changes }, ledger, { tasks: new Map(), code: { worktree: "/" } })
  expect(factsOf(changes)).toEqual([["A", { spentMs: 5 * MINUTE }]])
  const ticked = { revision: 4, at: at(601), by: "person", set: [{ id: "A", status: "done" }] }
  expect(factsOf([...changes, ticked])).toEqual(factsOf(changes))
})

test("a plan that is fetched as changes is the stored plan", async () => {
  const plan = fc.uniqueArray(fc.tuple(fc.nat(9), fc.constantFrom(...STATUSES)), { selector: ([id]) => id })
  const step = fc.record({ plan, fetched: fc.boolean(), begunAgain: fc.nat(5) })
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      let [changes, stored, shown] = [[], [], undefined]
      for (const [time, { plan, fetched, begunAgain }] of steps.entries()) {
        if (begunAgain === 0) [changes, stored] = [[], []]
        const tasks = plan.map(([id, status]) => task(`T${id}`, "Work", status))
        changes = [...changes, { revision: changes.length + 1, at: at(time), by: "agent", ...diff(stored, tasks) }]
        stored = tasks
        if (!fetched) continue
        shown = applyUpdate(shown, await planUpdate({ tasks, changes }, async () => [], { tasks }, shown?.version))
        expect(shown.tasks).toEqual(tasks)
        expect((await planUpdate({ tasks, changes }, async () => [], { tasks }, shown.version)).tasks).toEqual([])
      }
    }),
    seeded,
  )
})

test("a viewport shows all of the selected item, and lays out little more than it shows", () => {
  const heights = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 300, size: "max" })
  fc.assert(
    fc.property(heights, fc.integer({ min: 3, max: 20 }), fc.nat(), fc.nat(400), (heights, rows, pick, top) => {
      const selected = pick % heights.length
      let laidOut = 0
      const linesOf = (index) => ++laidOut && Array(heights[index]).fill({ ...line(), selected: index === selected })
      const { lines } = viewport({ length: heights.length, selected, linesOf }, rows, top)
      expect(lines.filter((each) => each.selected)).toHaveLength(heights[selected])
      expect(lines.length).toBeLessThanOrEqual(rows)
      expect(laidOut).toBeLessThanOrEqual(2 * rows + 2)
    }),
    seeded,
  )
})
