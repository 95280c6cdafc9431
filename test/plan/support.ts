import { afterEach, beforeEach, expect } from "bun:test"
import fc from "fast-check"
import { applyEdit } from "../../src/plan/edit/apply.ts"
import { readEdit } from "../../src/plan/input/read-edit.ts"
import { PRIORITIES } from "../../src/plan/model/fields.ts"
import { MARKERS, patched, STATUSES } from "../../src/plan/model/task.ts"
import { outline, repairTree } from "../../src/plan/model/tree.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { scratchHome } from "../harness/home.ts"

export const task = (id, summary, fields = {}) => patched(undefined, { id, summary, ...fields })

/** A plan as short lines in reading order, such as "  [x] T1.1 Read". */
export const drawn = (tasks) =>
  outline(tasks).map(({ task, depth }) => `${"  ".repeat(depth)}${MARKERS[task.status]} ${task.id} ${task.summary}`)

export const PLAN = [
  task("T1", "Build the cache", { status: "in_progress" }),
  task("T1.1", "Pick a key", { parent_id: "T1", status: "done" }),
  task("T1.2", "Evict old entries", { parent_id: "T1", note: "LRU", priority: "high" }),
  task("T2", "Measure it", { depends_on: ["T1"] }),
]

/** What a tool call makes of a plan. */
export function call(before, input, read = readEdit) {
  const edit = read(input)
  const outcome = applyEdit(before, edit)
  return { ...outcome, repairs: String(edit.repairs), get: (id) => outcome.tasks.find((task) => task.id === id) }
}

/** Stores an agent's tool call. */
export const agent = (store, input, { id = "call", at } = {}) =>
  store
    .edit(({ tasks }) => ({ write: { tasks: call(tasks, input).tasks, by: "agent", call: id, at } }))
    .then(({ after }) => after)

/** The tasks that a reader finds, and its warning. */
export function served(sessionID) {
  const { tasks, warning } = readPlan(sessionID)
  return { tasks, warning }
}

/** Gives each test of a file a scratch home, which is also this process's state folder. */
export function useScratchHome() {
  const home = {}
  const before = process.env.XDG_STATE_HOME
  beforeEach(() => {
    process.env.XDG_STATE_HOME = Object.assign(home, scratchHome()).env.XDG_STATE_HOME
  })
  afterEach(() => {
    if (before === undefined) delete process.env.XDG_STATE_HOME
    else process.env.XDG_STATE_HOME = before
    home.remove()
  })
  return home
}

/** LOGBOOK_SEED tries other cases. */
export const seeded = (numRuns) => ({ seed: Number(process.env.LOGBOOK_SEED ?? 2026), numRuns })

// Few ids and summaries, so that plans overlap and clash.
export const ids = fc.constantFrom("T1", "T2", "T3", "T4", "T5", "T6", "a", "__proto__")
const optional = {
  parent_id: ids,
  status: fc.constantFrom(...STATUSES),
  note: fc.constantFrom("flaky", "see the log"),
  priority: fc.constantFrom(...PRIORITIES),
  depends_on: fc.uniqueArray(ids, { maxLength: 3 }),
}
const summary = fc.constantFrom("Read", "Write", "Test", "Ship", "Tidy up")
export const patches = fc.record({ id: ids, summary, ...optional }, { requiredKeys: ["id", "summary"] })
export const plans = fc.uniqueArray(patches, { selector: ({ id }) => id }).map((list) =>
  repairTree(
    list.map((patch) => patched(undefined, patch)),
    undefined,
    [],
  ),
)

/** Checks, without the code under test, that ids are distinct and that all links lead somewhere and end. */
export function expectTree(tasks) {
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length)
  for (const { id, status, summary } of tasks) {
    expect([id.length > 0, STATUSES.includes(status), typeof summary]).toEqual([true, true, "string"])
  }
  for (const links of [(task) => (task.parent_id === null ? [] : [task.parent_id]), (task) => task.depends_on ?? []]) {
    const reached = new Set()
    for (const _ of tasks)
      for (const task of tasks) if (links(task).every((id) => reached.has(id))) reached.add(task.id)
    expect(reached.size).toBe(tasks.length)
  }
}
