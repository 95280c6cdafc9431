import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { applyEdit } from "../../src/plan/edit/apply.ts"
import { mergeImport } from "../../src/plan/edit/merge.ts"
import { applyDiff, diff } from "../../src/plan/history/diff.ts"
import { readEdit } from "../../src/plan/input/read-edit.ts"
import { fromMarkdown } from "../../src/plan/markdown/checklist.ts"
import { byID } from "../../src/plan/model/task.ts"
import { decodeChange } from "../../src/plan/store/decode.ts"
import { call, drawn, expectTree, PLAN, plans, seeded, task } from "./support.ts"

describe("a diff", () => {
  test("leads from any plan to any other, also after being stored", () => {
    const check = (before, after) => {
      const line = JSON.stringify({ revision: 1, at: "2026-01-01T00:00:00.000Z", by: "agent", ...diff(before, after) })
      const tasks = byID(before)
      applyDiff(tasks, decodeChange(JSON.parse(line)))
      expect([...tasks.values()]).toEqual(after)
      expect(diff(after, structuredClone(after))).toBeUndefined()
    }
    fc.assert(fc.property(plans, plans, check), seeded(500))
  })

  test("holds only what changed", () => {
    const many = Array.from({ length: 1000 }, (_, n) => task(`T${n}`, "Work", { note: "n" }))
    expect(diff(many, many.with(5, task("T5", "Work")))).toEqual({ set: [{ id: "T5", note: null }] })
    expect(diff(many, [...many.slice(1), many[0]])).toEqual({ move: [{ id: "T0", after: "T999" }] })
    expect(diff(many, [many[999], ...many.slice(0, -1)])).toEqual({ move: [{ id: "T999", after: null }] })
  })

  test("applied to another plan loses only what it removes", () => {
    const check = (before, after, other) => {
      const change = diff(before, after) ?? {}
      const tasks = byID(other)
      applyDiff(tasks, change)
      for (const { id } of other) expect(tasks.has(id)).toBe(!change.remove?.includes(id))
    }
    fc.assert(fc.property(plans, plans, plans, check), seeded(300))
  })
})

describe("a full list from a writer who had not seen an edit", () => {
  const late = (edit, list) => applyEdit(call(PLAN, edit).tasks, readEdit({ tasks: list }), PLAN).tasks

  test("keeps that edit and makes its own", () => {
    const list = PLAN.with(2, { ...PLAN[2], status: "done" })
    const edit = { update: [{ id: "T1.2", summary: "Evict by age" }, { summary: "Document it" }], remove: ["T1.1"] }
    expect(drawn(late(edit, list))).toEqual([
      "[~] T1 Build the cache",
      "  [x] T1.2 Evict by age",
      "[ ] T2 Measure it",
      "[ ] T3 Document it",
    ])
  })

  test("yields where both changed a field, and cannot drop a task that was edited", () => {
    const edit = { update: { T1: "blocked", T2: { note: "on the big machine" } } }
    expect(drawn(late(edit, [{ id: "T1", status: "done" }]))).toEqual(["[!] T1 Build the cache", "[ ] T2 Measure it"])
  })

  test("keeps both tasks when both took the same new id", () => {
    const list = [...PLAN, task("T3", "Mine"), task("T4", "Part of mine", { parent_id: "T3" })]
    expect(drawn(late({ update: [{ summary: "Theirs" }] }, list)).slice(4)).toEqual([
      "[ ] T5 Mine",
      "  [ ] T4 Part of mine",
      "[ ] T3 Theirs",
    ])
  })

  test("changes nothing if it repeats what its writer saw, and always leaves a tree", () => {
    const check = (seen, current, list) => {
      expect(applyEdit(current, readEdit({ tasks: seen }), seen).tasks).toEqual(current)
      expectTree(applyEdit(current, readEdit({ tasks: list }), seen).tasks)
    }
    fc.assert(fc.property(plans, plans, plans, check), seeded(300))
  })
})

describe("tasks from elsewhere", () => {
  const imported = (plan, tasks) => call(plan, { update: mergeImport(plan, { tasks }).update }).tasks

  test("join the tasks with their wording, and the rest get ids in order", () => {
    const list = fromMarkdown("- [ ] build the CACHE\n  - [ ] Warm it\n- [x] Evict old entries\n- [ ] Announce it")
    expect(drawn(imported(PLAN, list))).toEqual([
      "[~] T1 Build the cache",
      "  [x] T1.1 Pick a key",
      "  [x] T1.2 Evict old entries",
      "  [ ] T3 Warm it",
      "[ ] T2 Measure it",
      "[ ] T4 Announce it",
    ])
  })

  test("take no progress back", () => {
    expect(imported(PLAN, fromMarkdown("- [ ] Build the cache\n  - [~] Pick a key"))).toEqual(PLAN)
  })

  test("do not take a subtask from another parent", () => {
    const after = imported(PLAN, fromMarkdown("- Build the index\n  - Pick a key"))
    expect(drawn(after)).toEqual([...drawn(PLAN), "[ ] T3 Build the index", "  [ ] T4 Pick a key"])
  })

  test("do not link to strangers that hold the ids of tasks left behind", () => {
    const orphan = task("T9", "Carried over", { parent_id: "T1", depends_on: ["T2"] })
    expect(imported(PLAN, [orphan]).at(-1)).toEqual(task("T9", "Carried over"))
  })

  test("remove, move and rename nothing, and add nothing the second time", () => {
    const check = (plan, tasks) => {
      const once = imported(plan, tasks)
      expectTree(once)
      expect(once.slice(0, plan.length)).toMatchObject(
        plan.map(({ id, parent_id, summary }) => ({ id, parent_id, summary })),
      )
      expect(imported(once, tasks)).toHaveLength(once.length)
    }
    fc.assert(fc.property(plans, plans, check), seeded(500))
  })
})
