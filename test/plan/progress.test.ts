import { describe, expect, test } from "bun:test"
import { timeline } from "../../src/plan/history/timeline.ts"
import { progress, waiting } from "../../src/plan/model/progress.ts"
import { counts, describeHistory, describePlan } from "../../src/plan/present/describe.ts"
import { upgradeChange } from "../../src/plan/store/upgrade.ts"
import { call, PLAN, task } from "./support.ts"

const after = (update) => call(PLAN, { update }).tasks
const state = (tasks) => {
  const { active, next, workable } = progress(tasks)
  return [active?.id, next?.id, workable]
}

const timeSpent = (spans, now) =>
  spans.reduce((sum, { status, start, end = now }) => sum + (status === "in_progress" ? end - start : 0), 0)

describe("progress", () => {
  test("counts every task", () => {
    expect(progress(PLAN)).toMatchObject({ done: 1, total: 4, open: 3, blocked: 0 })
    expect(counts(after({ T1: "blocked", T2: "cancelled" }))).toBe("1/4 done, 1 blocked, 1 cancelled.")
  })

  test("takes the deepest started task as active, and the first ready one as next", () => {
    expect(state(PLAN)).toEqual(["T1", "T1.2", true])
    expect(state(after({ "T1.2": "in_progress" }))).toEqual(["T1.2", undefined, true])
    expect(state([])).toEqual([undefined, undefined, false])
  })

  test("lets a task wait until all that it depends on is done or cancelled", () => {
    expect([...waiting(PLAN)]).toEqual([["T2", ["T1"]]])
    expect(state(after({ T1: "done", "T1.2": "done" }))).toEqual([undefined, "T2", true])
    expect(state(after({ T1: "cancelled" }))).toEqual([undefined, "T2", true])
  })

  test("finds no work when all that is open is blocked, or behind or below something blocked", () => {
    expect(state(after({ "T1.2": "blocked" }))).toEqual(["T1", undefined, false])
    expect(state(after([{ T1: "blocked" }, { summary: "Plot", parent_id: "T2" }]))).toEqual([
      undefined,
      undefined,
      false,
    ])
  })

  test("does not stall on a task that depends on its subtasks, or they on it", () => {
    const top = task("a", "A")
    const below = task("b", "B", { parent_id: "a" })
    expect(state([{ ...top, depends_on: ["b"] }, below])).toEqual([undefined, "b", true])
    expect(state([top, { ...below, depends_on: ["a"] }])).toEqual([undefined, "a", true])
  })
})

const history = (...changes) =>
  changes.map((change, n) => ({ revision: n + 1, at: new Date(n * 1000).toISOString(), by: "agent", ...change }))
const start = { add: [task("a", "A", { status: "in_progress" })] }
const set = (fields) => ({ set: [{ id: "a", ...fields }] })

describe("the timeline", () => {
  test("has a span for each time in progress or blocked, and counts only the former as spent", () => {
    const changes = history(start, set({ note: "n" }), set({ status: "blocked" }), set({ status: "in_progress" }))
    const spans = timeline(changes).get("a")
    expect(spans).toEqual([
      { status: "in_progress", start: 0, end: 2000 },
      { status: "blocked", start: 2000, end: 3000 },
      { status: "in_progress", start: 3000 },
    ])
    expect(timeSpent(spans, 3500)).toBe(2500)
  })

  test("starts anew when an id names other work, but not after a rename or a redo", () => {
    const spent = (...changes) => timeSpent(timeline(history(start, ...changes)).get("a"), 10_000)
    expect(spent({ remove: ["a"] }, start)).toBe(8000)
    const asVersion01 = { by: "agent", ...set({ summary: "B", status: "in_progress" }) }
    const reused = upgradeChange(asVersion01, new Map([["a", task("a", "A", { status: "done" })]]))
    expect(spent(set({ status: "done" }), reused)).toBe(8000)
    expect(spent(set({ summary: "B", status: "done" }))).toBe(1000)
    expect(spent({ by: "undo", remove: ["a"] }, { by: "redo", ...start })).toBe(9000)
  })
})

describe("in words", () => {
  test("a plan has a line a task, whatever its text holds", () => {
    expect(describePlan(after({ T2: { summary: "Measure\n\x1b[31mit" } })).split("\n")).toEqual([
      "1/4 done.",
      "[~] T1 Build the cache",
      "  [x] T1.1 Pick a key",
      "  [ ] T1.2 Evict old entries (high) - LRU",
      "[ ] T2 Measure it (after T1)",
    ])
  })

  test("a change names its tasks as they were", () => {
    const changes = history(start, set({ summary: "B", status: "done", note: null }), { remove: ["a"] })
    expect(describeHistory(changes, 2).map(({ text }) => text)).toEqual([
      'a A: renamed to "B", done, no note',
      "removed a B",
    ])
  })
})
