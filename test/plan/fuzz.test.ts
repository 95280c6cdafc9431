// Whatever comes in, the result is a valid tree or a refusal.

import { expect, test } from "bun:test"
import { isUtf8 } from "node:buffer"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { PlanStore } from "../../src/app/plans/store.ts"
import { Refusal } from "../../src/common/errors.ts"
import { replay, rewrite } from "../../src/plan/history/history.ts"
import { timeline } from "../../src/plan/history/timeline.ts"
import { readEdit, readTodos } from "../../src/plan/input/read-edit.ts"
import { fromMarkdown } from "../../src/plan/markdown/checklist.ts"
import { planFiles, planFolder } from "../../src/plan/paths.ts"
import { describeHistory, describePlan } from "../../src/plan/present/describe.ts"
import { readHistory, readPlan } from "../../src/plan/reader.ts"
import { ROOT, write } from "../harness/home.ts"
import { agent, call, expectTree, ids, plans, seeded, served, useScratchHome } from "./support.ts"

useScratchHome()

const words = (list) => fc.constantFrom(...list.split(" "))
const keys = words("id parent_id status summary note priority depends_on children clear done step description toString")
const atoms = fc.oneof(ids, words('done null [ [] {" [x] constructor T1,T2 -'), fc.jsonValue({ maxDepth: 1 }))
const { value, item } = fc.letrec((tie) => ({
  item: fc
    .tuple(ids, fc.dictionary(keys, tie("value"), { maxKeys: 3 }))
    .map(([id, fields]) => ({ id, summary: id, ...fields })),
  value: fc.oneof(
    { maxDepth: 3 },
    atoms,
    tie("item"),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("value").map((inner) => JSON.stringify(inner)),
  ),
}))
const actions = words("tasks update remove todos merge __proto__")
const inputs = fc.oneof(value, fc.dictionary(actions, fc.oneof(value, fc.array(item)), { minKeys: 1, maxKeys: 2 }))

/** A sample file with a few stretches cut out, doubled or overwritten. */
function damaged(name) {
  const sample = readFileSync(join(ROOT, "test/samples/plan", name))
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    words('1 2 \n " T1 null').map((word) => Buffer.from(word)),
  )
  const splice = (file, [at, length, filling]) =>
    Buffer.concat([file.subarray(0, at), filling, file.subarray(Math.max(0, at + length))])
  const cuts = fc.tuple(fc.nat(sample.length), fc.oneof(fc.nat(2), fc.integer({ min: -200, max: 200 })), bytes)
  return fc.array(cuts, { maxLength: 3 }).map((all) => all.reduce(splice, sample))
}

function unlessRefused(make) {
  try {
    return make()
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
}

test("tool input, whose result then reads back from disk as it was", () => {
  let taken = 0
  const check = (plan, input, read) => {
    const tasks = unlessRefused(() => call(plan, input, read).tasks)
    if (!tasks) return
    taken++
    expectTree(tasks)
    write(planFiles("s").plan, tasks)
    expect(served("s")).toEqual({ tasks })
  }
  fc.assert(fc.property(plans, inputs, fc.constantFrom(readEdit, readTodos), check), seeded(1000))
  expect(taken).toBeGreaterThan(200)
})

test("a plan file", () => {
  const check = (content) => {
    write(planFiles("s").plan, content)
    const { tasks } = readPlan("s")
    expectTree(tasks)
    expect(describePlan(tasks).split("\n")).toHaveLength(tasks.length + 1)
  }
  const contents = fc.oneof(damaged("full.json"), fc.array(item), fc.uint8Array())
  fc.assert(fc.property(contents, check), seeded(500))
})

test("a history, which the next write brings back in step with the plan", async () => {
  const check = async (history, plan, revision) => {
    rmSync(planFolder(), { recursive: true, force: true })
    write(planFiles("s").history, history)
    write(planFiles("s").plan, plan)
    const changes = readHistory("s")
    expectTree(rewrite(changes, { by: "undo", reverts: [revision] }))
    expect(describeHistory(changes)).toHaveLength(changes.length)
    for (const spans of timeline(changes).values()) for (const { start } of spans) expect(start).toBeFinite()
    const writing = agent(new PlanStore("s"), { update: { summary: "One more" } })
    if (!isUtf8(plan)) {
      await expect(writing).rejects.toThrow("Save the file as UTF-8")
      return void expect(readFileSync(planFiles("s").plan)).toEqual(plan)
    }
    const { tasks } = await writing
    expectTree(tasks)
    expect(replay(readHistory("s"))).toEqual(tasks)
  }
  await fc.assert(fc.asyncProperty(damaged("full.history.jsonl"), damaged("full.json"), fc.nat(8), check), seeded(150))
})

test("Markdown", () => {
  const pieces = fc.constantFrom(
    "\n",
    "\n  ",
    "\r",
    "\t",
    "- ",
    "1.",
    "[x]",
    "[ ]",
    ">",
    "```",
    "<!--",
    "-->",
    "~~",
    "a",
  )
  const check = (markdown) => {
    const tasks = fromMarkdown(markdown)
    expectTree(tasks)
    for (const { summary } of tasks) expect(summary).toMatch(/^\P{Cc}+$/u)
  }
  const texts = fc.oneof(fc.string({ unit: pieces, maxLength: 60, size: "max" }), damaged("checklist.md").map(String))
  fc.assert(fc.property(texts, check), seeded(1000))
})
