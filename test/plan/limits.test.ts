import { expect, test } from "bun:test"
import { join } from "node:path"
import { call, task, useScratchHome } from "./support.ts"

const home = useScratchHome()
const flat = (length) => Array.from({ length }, (_, n) => task(`T${n}`, "Work"))
const deep = (length) => flat(length).map((one, n) => ({ ...one, parent_id: n ? `T${n - 1}` : null }))

test("2,000 tasks, 32 levels and 2,000 characters are taken, and one more is not", () => {
  const full = call([], flat(2000)).tasks
  expect(() => call(full, { update: { summary: "More" } })).toThrow("at most 2,000 tasks")
  expect(call(full, { update: { summary: "More" }, remove: "T0" }).tasks).toHaveLength(2000)
  expect(call([], deep(32)).tasks).toHaveLength(32)
  expect(() => call([], deep(33))).toThrow("at most 32 levels")
  expect(call([], ["🙂".repeat(2000)]).tasks).toHaveLength(1)
  expect(() => call([], ["a".repeat(2001)])).toThrow("over 2,000 characters")
})

test("a plan that came past the limits may change and shrink, but not grow", () => {
  expect(call(flat(2500), { update: { T1: "done" }, remove: "T0" }).tasks).toHaveLength(2499)
  expect(() => call(flat(2500), { update: { summary: "More" } })).toThrow("at most 2,000 tasks")
  expect(call(deep(40), { update: { T1: "done" } }).tasks).toHaveLength(40)
})

test("input far past a limit is refused within 200 MB of heap", () => {
  const command = ["node", "--max-old-space-size=200", join(import.meta.dir, "oversized.js")]
  const { stdout, stderr } = Bun.spawnSync(command, { env: home.env, timeout: 60_000 })
  expect(String(stderr)).toBe("")
  const [tooMany, tooDeep, tooLong] = ["2,000 tasks", "32 levels", "2,000 characters"].map((limit) =>
    expect.stringContaining(limit),
  )
  expect(JSON.parse(stdout)).toEqual({
    tasks: tooMany,
    updates: tooMany,
    removals: tooMany,
    children: tooMany,
    nesting: tooDeep,
    brackets: tooDeep,
    text: tooLong,
    prose: tooLong,
    chain: "2000 tasks",
    planBytes: expect.stringContaining("over 64 MB"),
    planTasks: expect.stringContaining("over 20,000 tasks"),
    planGarbage: expect.stringContaining("invalid symbol in line 1"),
    listBytes: expect.stringContaining("over 8 MB"),
    listItems: tooMany,
    listLevels: tooDeep,
    listLine: "1 tasks",
    listNote: expect.stringContaining("over 50,000 lines"),
    listLongNote: "1 tasks",
  })
})
