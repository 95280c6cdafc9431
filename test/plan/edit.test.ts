import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { describeResult } from "../../src/plan/present/describe.ts"
import { call, drawn, expectTree, ids, PLAN, patches, plans, seeded, task } from "./support.ts"

describe("a full list", () => {
  test("keeps what a known id leaves out, but not its parent", () => {
    expect(call(PLAN, { tasks: [{ id: "T1.2" }, { id: "T1.1" }] }).tasks).toEqual([
      { ...PLAN[2], parent_id: null },
      { ...PLAN[1], parent_id: null },
    ])
  })

  test("does not pass a status on to other work under the same id", () => {
    expect(drawn(call(PLAN, { tasks: [{ id: "T1.1", summary: "New work" }] }).tasks)).toEqual(["[ ] T1.1 New work"])
  })

  test("gives missing and doubled ids fresh ones, which no dropped task had", () => {
    const { tasks, repairs } = call(PLAN, { tasks: [{ id: "x", summary: "A" }, { id: "x", summary: "B" }, "C"] })
    expect(drawn(tasks)).toEqual(["[ ] x A", "[ ] T3 B", "[ ] T4 C"])
    expect(repairs).toContain("a second x is now T3")
  })

  test("needs a summary for a new id", () => {
    expect(() => call(PLAN, { tasks: [{ id: "T7" }] })).toThrow('"T7" is a new task, so give it a summary')
  })

  test("names the open tasks that it drops, unless the call removes them too", () => {
    const tasks = PLAN.slice(0, 1)
    expect(describeResult(call(PLAN, { tasks }))).toEndWith("open: T1.2 Evict old entries; T2 Measure it.")
    expect(call(PLAN, { tasks, remove: ["T2"] })).toMatchObject({ tasks, dropped: [PLAN[2]] })
  })

  test("sent back as it is stored changes nothing", () => {
    const check = (plan) => void expect(call(plan, { tasks: plan })).toMatchObject({ tasks: plan, repairs: "" })
    fc.assert(fc.property(plans, check), seeded(100))
  })
})

describe("an update", () => {
  test("clears fields", () => {
    const { get, repairs } = call(PLAN, { update: [{ id: "T1.2", clear: ["parentId", "note, priority", "summary"] }] })
    expect(get("T1.2")).toEqual(task("T1.2", "Evict old entries"))
    expect(repairs).toContain('cannot clear "summary"')
  })

  test("finds a task by its summary when it has a status or note but no id", () => {
    const { tasks } = call(PLAN, { update: [{ summary: "Measure it", status: "done" }, { summary: "Pick a key" }] })
    expect(drawn(tasks).slice(3)).toEqual(["[x] T2 Measure it", "[ ] T3 Pick a key"])
  })

  test("loses neither of two new tasks with one id", () => {
    const update = [
      { id: "n", summary: "A" },
      { id: "n", summary: "B" },
      { id: "n", status: "done" },
    ]
    expect(drawn(call([], { update }).tasks)).toEqual(["[x] n A", "[ ] T1 B"])
  })

  test("may name a parent that it adds later", () => {
    const update = [
      { id: "b", summary: "B", parent_id: "a" },
      { id: "a", summary: "A" },
    ]
    expect(drawn(call([], { update }).tasks)).toEqual(["[ ] a A", "  [ ] b B"])
  })

  test("of an unknown id is refused with the ids there are", () => {
    expect(() => call(PLAN, { update: [{ id: "T8", status: "done" }] })).toThrow(
      '"T8" (the ids are T1, T1.1, T1.2, T2)',
    )
    expect(() => call([task("ab", "A"), task("AB", "B")], { remove: ["Ab"] })).toThrow('no task "Ab"')
  })
})

test("remove takes the subtree and the dependencies on it", () => {
  const { tasks, repairs } = call(PLAN, { remove: ["T1"] })
  expect(tasks).toEqual([task("T2", "Measure it")])
  expect(repairs).toContain("T2 no longer depends on T1")
})

test("the keys combine as replace, update, remove", () => {
  const input = { remove: ["T1"], update: [{ id: "T2", status: "done" }], tasks: ["A", "B"] }
  expect(drawn(call([], input).tasks)).toEqual(["[x] T2 B"])
})

describe("broken links are mended and reported", () => {
  test("a cycle of parents goes to the top level, and what hangs below it stays", () => {
    const list = [
      task("c", "C", { parent_id: "a" }),
      task("a", "A", { parent_id: "b" }),
      task("b", "B", { parent_id: "a" }),
    ]
    const { tasks, repairs } = call([], list)
    expect(drawn(tasks)).toEqual(["[ ] a A", "  [ ] c C", "[ ] b B"])
    expect(repairs).toContain("cycle")
  })

  test("unknown and circular dependencies are dropped", () => {
    const { get, repairs } = call(PLAN, { update: [{ id: "T1", depends_on: ["T2", "T1", "T0", "T1.1"] }] })
    expect([get("T1").depends_on, get("T2").depends_on]).toEqual([["T1.1"], ["T1"]])
    expect(repairs).toContain("T1 no longer depends on T2 (circular)")
    expect(repairs).toContain("T1 no longer depends on T0 (unknown)")
  })

  test("a new dependency never displaces an old one", () => {
    const check = (plan, id, other) => {
      const own = plan.find((task) => task.id === id)?.depends_on ?? []
      const { get } = call(plan, { update: [{ id, summary: "S", depends_on: [...own, other] }] })
      for (const old of plan) expect(get(old.id).depends_on ?? []).toEqual(expect.arrayContaining(old.depends_on ?? []))
    }
    fc.assert(fc.property(plans, ids, ids, check), seeded(300))
  })
})

test("any list and update leave a tree with every task sent, and the old plan untouched", () => {
  const check = (plan, tasks, update) => {
    const copy = structuredClone(plan)
    const listed = call(plan, { tasks }).tasks
    expect(listed.map(({ summary }) => summary)).toEqual(tasks.map(({ summary }) => summary))
    expectTree(listed)
    expectTree(call(plan, { update }).tasks)
    expect(plan).toEqual(copy)
  }
  fc.assert(fc.property(plans, fc.array(patches), fc.array(patches), check), seeded(200))
})

test("a result is short however large the plan", () => {
  const list = Array.from({ length: 500 }, (_, n) => ({ summary: `${n} `.repeat(99), status: n ? "pending" : "doing" }))
  const result = describeResult(call([], list))
  expect(result).toMatch(/^0\/500 done\. Now T1\.$/)
  expect(Buffer.byteLength(result)).toBeLessThan(200)
})
