import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { ownersOfCalls, tasksOf, workDuring } from "../../src/ledger/attribution.ts"
import { Paths } from "../../src/ledger/observed.ts"
import { editsIn } from "../../src/ledger/snapshots.ts"
import { stepEntry } from "../../src/ledger/step-entry.ts"
import { sumOf, talliesOf } from "../../src/ledger/tally.ts"
import { WorkLog } from "../../src/ledger/work-log.ts"
import { diff } from "../../src/plan/history/diff.ts"
import { taskKeys } from "../../src/plan/history/identity.ts"
import { repairTree } from "../../src/plan/model/tree.ts"
import { patches, seeded, task } from "../plan/support.ts"

const place = { message: "m" }
const EDIT = { tool: "edit" }
/** A call of `tasks`, and what it left in progress and finished. */
const plan = (inProgress, finished = "") => ({
  tool: "tasks",
  phase: { inProgress: [...inProgress], finished: [...finished] },
})

/** The owners of the message's edits. Each letter is a task. */
function owners(before, message, id) {
  const calls = message.map(({ tool }, index) => ({ tool, id: id ?? `call_${index}` }))
  const during = message.flatMap(({ phase }, index) => (phase ? { ...phase, place, call: calls[index].id } : []))
  const all = ownersOfCalls(calls, { before: [...before], during })
  return all.filter((_, index) => message[index] === EDIT).map((tasks) => tasks.join(""))
}

describe("an edit belongs", () => {
  const FAILED = { tool: "tasks" }
  test.each([
    [
      "to the task finished after it, or else to the next",
      "A",
      [EDIT, plan("B", "A"), EDIT, plan("C", "B"), EDIT],
      ["A", "B", "C"],
    ],
    ["to the finished one of several in progress", "AB", [EDIT, plan("A", "B"), EDIT], ["B", "A"]],
    ["to each of several, where nothing tells", "AB", [EDIT], ["AB"]],
    ["to each of two that are finished in a row", "A", [EDIT, plan("B", "A"), plan("", "B"), EDIT], ["AB", ""]],
    ["to a task that is finished without having been started", "", [EDIT, plan("", "A")], ["A"]],
    ["to a task that is started right after it", "", [EDIT, plan("A")], ["A"]],
    ["to a task that is then blocked", "A", [EDIT, plan("B"), EDIT, plan("", "B")], ["A", "B"]],
    ["to the same task after a failed check", "A", [EDIT, FAILED, EDIT], ["A", "A"]],
  ])("%s", (_, before, message, expected) => expect(owners(before, message)).toEqual(expected))

  test("by the calls' order if they share an id, and to each candidate if that cannot tell", () => {
    expect(owners("A", [EDIT, plan("B", "A"), EDIT, plan("C", "B")], "call_0")).toEqual(["A", "B"])
    expect(owners("A", [EDIT, FAILED, EDIT, plan("B", "A")], "call_0")).toEqual(["AB", "AB"])
  })
})

test("a step has its own message's changes, however late its start and its end are heard of", () => {
  const phase = (message, key) => ({ place: { message }, inProgress: [key], finished: [] })
  const phases = [phase("earlier", "A"), phase("m", "B"), phase("m", "C"), phase("later", "D")]
  for (const seen of [1, 2, 3]) expect(tasksOf(workDuring(phases, seen, "m"))).toEqual(["A", "B", "C"])
})

test("the work log always names the leaf tasks in progress, whether it is read at once or bit by bit", () => {
  const plans = fc.array(fc.uniqueArray(patches, { selector: ({ id }) => id }), { maxLength: 8 })
  const holds = (versions) => {
    let [changes, before, log] = [[], [], undefined]
    for (const version of versions) {
      const tasks = repairTree(version.map(({ id, summary, ...fields }) => task(id, summary, fields)))
      changes = [...changes, { revision: changes.length + 1, by: "agent", place, ...diff(before, tasks) }]
      before = tasks
      log = WorkLog.of(changes, log)
      const leaves = tasks.filter(
        ({ id, status }) => status === "in_progress" && !tasks.some((each) => each.parent_id === id),
      )
      expect(log.phases.at(-1).inProgress.toSorted()).toEqual(leaves.map(({ id }) => taskKeys(changes).get(id)).sort())
      expect(log.phases).toEqual(WorkLog.of(changes).phases)
    }
  }
  fc.assert(fc.property(plans, holds), seeded(200))
})

test("the tasks' parts add up to the steps that have a task", () => {
  const amount = fc.double({ min: 0, max: 100, noNaN: true })
  const step = fc.record({
    cost: amount,
    tokens: amount,
    seconds: amount,
    tasks: fc.subarray(["A", "B", "C"], { minLength: 1 }),
  })
  const holds = (steps) => {
    const parts = sumOf([...talliesOf(steps.map((each) => ({ ...each, files: [], commands: [] }))).values()])
    for (const [name, total] of Object.entries(sumOf(steps))) expect(parts[name]).toBeCloseTo(total, 8)
  }
  fc.assert(fc.property(fc.array(step), holds), seeded(100))
})

test("a patch names its files, and an edit that failed names none", () => {
  const patchText =
    "*** Begin Patch\r\n*** Update File: a.ts\r\n*** Move to: b c.ts\r\n+x\r\n*** Delete File: /nowhere/d.ts\r\n"
  const calls = [
    { tool: "apply_patch", input: { patchText }, completed: true },
    { tool: "edit", input: { path: "failed.ts" } },
  ]
  const { files } = stepEntry(
    { place, calls, snapshots: {}, changed: [] },
    { endedAt: 0, paths: new Paths("/nowhere") },
  )
  expect(files.map(({ path }) => path)).toEqual(["a.ts", "b c.ts", "d.ts"])
})

test("a task's steps make one edit of a file, until another task changes it", () => {
  const steps = [..."AABA"].map((key, n) => ({
    files: [{ path: "f", tasks: [key] }],
    snapshots: { start: `${n}`, end: `${n + 1}` },
  }))
  const spans = (keys) => editsIn(steps, keys).edits.map(({ start, end }) => `${start}-${end}`)
  expect([spans(new Set("A")), spans(new Set("B")), spans()]).toEqual([["0-2", "3-4"], ["2-3"], ["0-4"]])
})
