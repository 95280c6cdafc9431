import { expect, test } from "bun:test"
import fc from "fast-check"
import { progress } from "../../src/plan/model/progress.ts"
import { repairTree } from "../../src/plan/model/tree.ts"
import { call, expectTree, patches, seeded, task } from "./support.ts"

const under = (id, parent_id, ...depends_on) => task(id, `Do ${id}`, { parent_id, depends_on })

test.each([
  ["a subtask waits for a task that waits for its parent", [under("A"), under("a", "A", "B"), under("B", null, "A")]],
  [
    "a task waits for the subtask of one that waits for it",
    [under("A", null, "B"), under("a", "A"), under("B", null, "a")],
  ],
  ["two subtasks wait for each other's parents", [under("A"), under("a", "A", "B"), under("B"), under("b", "B", "A")]],
])("it is a cycle when %s", (_, tasks) => {
  expect(progress(tasks).next).toBeUndefined()
  const after = call([], { tasks })
  expect(after.repairs).toMatch(/^Repaired: \w no longer depends on \w \(circular\)\.$/)
  expect(progress(after.tasks).next).toBeDefined()
  expect(repairTree(tasks)).toEqual(tasks) // A stored plan opens as it was saved.
})

test("a task may depend on its own subtask, or on its parent", () => {
  for (const tasks of [
    [under("A", null, "a"), under("a", "A")],
    [under("A"), under("a", "A", "A")],
  ]) {
    expect(call([], { tasks })).toMatchObject({ tasks, repairs: "" })
  }
})

test("a move that closes a cycle is reported", () => {
  const { repairs } = call([under("A"), under("a", null, "B"), under("B", null, "A")], {
    update: [{ id: "a", parent_id: "A" }],
  })
  expect(repairs).toContain("(circular)")
})

test("whatever links are sent, the plan can be worked through to its end", () => {
  const check = (sent) => {
    let { tasks } = call([], { tasks: sent.map((patch) => ({ ...patch, status: "pending" })) })
    expectTree(tasks)
    for (let { next } = progress(tasks); next; { next } = progress(tasks)) {
      tasks = tasks.map((each) => (each === next ? { ...each, status: "done" } : each))
    }
    expect(progress(tasks).open).toBe(0)
  }
  fc.assert(fc.property(fc.uniqueArray(patches, { selector: ({ id }) => id }), check), seeded(3000))
})

test("a chain may be longer than the call stack", () => {
  const chain = Array.from({ length: 20_000 }, (_, n) => under(`T${n}`, null, ...(n ? [`T${n - 1}`] : [])))
  for (const tasks of [chain, chain.toReversed()]) expect(repairTree(tasks)).toEqual(tasks)
})
