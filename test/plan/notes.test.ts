import { expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { stageUndo } from "../../src/app/plans/undo.ts"
import { planFiles } from "../../src/plan/paths.ts"
import { advise, markTold, seenByModel } from "../../src/plan/present/notes.ts"
import { agent, PLAN, useScratchHome } from "./support.ts"

useScratchHome()

function conversation() {
  const store = new PlanStore("s")
  let messages = []
  let count = 0
  const say = (fromModel, planCalls = []) => {
    const id = `m${count++}`
    messages.push({ id, place: { message: id }, fromModel, planCalls })
  }
  say(false)
  return {
    store,
    person: (edit) => editAsPerson(store, () => edit),
    model(input, at) {
      const id = `call${count}`
      say(true, [{ id, tool: "tasks", input }])
      return agent(store, input, { id, at })
    },
    compact() {
      messages = []
      say(false)
    },
    /** One model round. Returns the text of its new note, if it has one. */
    async round(tool = "tasks") {
      const advice = advise(await store.recordOutsideEdits(), store.context.read(), messages, tool)
      if (advice) store.context.add({ type: "note", at: Date.now(), after: messages.at(-1).id, ...advice })
      say(true)
      return advice?.text || undefined
    },
  }
}

test("the model is told nothing of its own calls, and the plan once after each compaction", async () => {
  const { model, round, compact } = conversation()
  await model({ tasks: PLAN })
  expect(await round()).toBeUndefined()
  for (const _ of [1, 2]) {
    compact()
    expect((await round()).split("\n")).toEqual([
      "Current plan: 1/4 done.",
      "[~] T1 Build the cache",
      "  [ ] T1.2 Evict old entries (high) - LRU",
      "[ ] T2 Measure it (after T1)",
      "Ids of finished tasks: T1.1.",
    ])
    expect(await round()).toBeUndefined()
  }
})

test("a finished plan adds nothing after a compaction", async () => {
  const { model, round, compact } = conversation()
  await model([{ summary: "A", status: "done" }])
  compact()
  expect(await round()).toBeUndefined()
})

test("a person's edit is told once, even one that clears the plan", async () => {
  const { model, person, round, compact } = conversation()
  await model({ tasks: PLAN })
  await person({ update: { T2: "cancelled" } })
  expect(await round()).toStartWith("The user edited the plan: T2 Measure it: cancelled.\nCurrent plan:")
  expect(await round()).toBeUndefined()
  compact()
  expect(await round()).toStartWith("Current plan:")
  await person({ tasks: [] })
  expect(await round()).toMatch(/^The user edited the plan: removed .*The plan is empty\.$/s)
})

test("an undo is not told as the person's edit", async () => {
  const { store, model, person, round } = conversation()
  await model({ tasks: PLAN }, 100)
  await model({ update: { summary: "Undone work" } }, 200)
  await person({ update: { T2: "cancelled" } })
  await stageUndo(store, "m", { created: 150 })
  expect(await round()).toStartWith("The user edited the plan: T2 Measure it: cancelled.\n")
})

test("a note from before the history was deleted covers nothing", async () => {
  const { model, person, round } = conversation()
  await model({ tasks: PLAN }, 100)
  for (const _ of [1, 2]) await person({ update: { summary: "More" } })
  await round()
  rmSync(planFiles("s").history)
  await person({ remove: "T2" })
  expect(await round()).toContain("Current plan: 1/5 done.")
})

test("the model has seen the plan without a person's edit until it is told", async () => {
  const { store, model, person } = conversation()
  await model({ tasks: PLAN })
  const plan = await person({ remove: "T2" })
  expect(seenByModel(plan, store.context.read().notes)).toEqual(PLAN)
  markTold(store.context, plan)
  expect(seenByModel(plan, store.context.read().notes)).toBe(plan.tasks)
})

test("a note on a huge plan is bounded, holds the active task and says how to read the rest", async () => {
  const { model, round, compact } = conversation()
  await model(
    Array.from({ length: 2000 }, (_, n) => ({ summary: "漢".repeat(99), status: n < 1999 ? "todo" : "doing" })),
  )
  compact()
  const note = await round()
  expect(Buffer.byteLength(note)).toBeLessThan(3200)
  expect(note).toMatch(/\[~\] T2000 .*\n1,9\d\d more open tasks\. Call tasks with \{\}/)
  compact()
  expect(await round("todowrite")).not.toContain("Call tasks")
})

test("reminders come ever more rarely, start over at an update, and stop when nothing can be done", async () => {
  const { model, round } = conversation()
  const reminders = async (rounds) => {
    const found = []
    for (let n = 0; n < rounds; n++) if (await round()) found.push(n)
    return found
  }
  await model({ tasks: PLAN })
  expect(await reminders(150)).toEqual([20, 60, 140])
  await model({ update: { "T1.2": "in_progress" } })
  expect(await reminders(30)).toEqual([20])
  await model({ update: { "T1.2": "blocked" } })
  expect(await reminders(30)).toEqual([])
})
