import { expect, test } from "bun:test"
import fc from "fast-check"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { dropUndo, keepUndo, stageUndo } from "../../src/app/plans/undo.ts"
import { replay } from "../../src/plan/history/history.ts"
import { agent, drawn, PLAN, plans, seeded, useScratchHome } from "./support.ts"

useScratchHome()

const undo = (store, since) => stageUndo(store, `message at ${since}`, { created: since })
const now = async (store) => drawn((await store.recordOutsideEdits()).tasks)

/** Three prompts, at the times 100, 200 and 300, each followed by a change. */
async function conversation() {
  const store = new PlanStore("s")
  await agent(store, ["A", "B"], { at: 110 })
  await agent(store, { update: [{ T1: "done" }, { summary: "C" }] }, { at: 210 })
  await agent(store, { remove: "T2" }, { at: 310 })
  return store
}

test("an undo can be moved either way and dropped, also after a restart, and the history loses nothing", async () => {
  const store = await conversation()
  await undo(store, 300)
  expect(await now(store)).toEqual(["[x] T1 A", "[ ] T2 B", "[ ] T3 C"])
  await undo(store, 100)
  expect(await now(store)).toEqual([])
  await undo(store, 200)
  expect(await now(store)).toEqual(["[ ] T1 A", "[ ] T2 B"])
  await dropUndo(new PlanStore("s"))
  expect(await now(store)).toEqual(["[x] T1 A", "[ ] T3 C"])
  const { changes } = await store.recordOutsideEdits()
  expect(changes.map(({ by }) => by)).toEqual(["agent", "agent", "agent", "undo", "undo", "redo", "redo"])
})

test("a person's edits stay, unless their task is gone, and a redo brings those back too", async () => {
  const store = await conversation()
  await editAsPerson(store, () => ({ update: [{ T1: { summary: "Mine" }, T3: "blocked" }, { summary: "D" }] }))
  await undo(store, 200)
  expect(await now(store)).toEqual(["[ ] T1 Mine", "[ ] T2 B", "[ ] T4 D"])
  await dropUndo(store)
  expect(await now(store)).toEqual(["[x] T1 Mine", "[!] T3 C", "[ ] T4 D"])
})

test("a task that comes back does not overwrite a person's task with its id", async () => {
  const store = await conversation()
  await editAsPerson(store, () => ({ update: { id: "T2", summary: "Mine" } }))
  await undo(store, 300)
  expect(await now(store)).toEqual(["[x] T1 A", "[ ] T4 B", "[ ] T3 C", "[ ] T2 Mine"])
})

test("what a kept undo took back stays away", async () => {
  const store = await conversation()
  await undo(store, 300)
  await keepUndo(store)
  await dropUndo(store)
  await undo(store, 100)
  await dropUndo(store)
  expect(await now(store)).toEqual(["[x] T1 A", "[ ] T2 B", "[ ] T3 C"])
})

test("an undo in a session without a plan writes nothing", async () => {
  const store = new PlanStore("s")
  await undo(store, 0)
  await agent(store, { tasks: PLAN })
  expect(store.context.read().undo).toBeUndefined()
})

test("any walk of undos gives the plan of that moment", async () => {
  let sessions = 0
  const check = async (versions, walk) => {
    const store = new PlanStore(`s${sessions++}`)
    for (const [n, tasks] of versions.entries()) await store.edit(() => ({ write: { tasks, by: "agent", at: n + 1 } }))
    for (const step of walk) {
      const kept = step % versions.length
      await undo(store, kept + 1)
      const { tasks, changes } = await store.recordOutsideEdits()
      expect(tasks).toEqual(versions[kept - 1] ?? [])
      expect(replay(changes)).toEqual(tasks)
    }
    await dropUndo(store)
    expect((await store.recordOutsideEdits()).tasks).toEqual(versions.at(-1))
  }
  const upToFive = (item) => fc.array(item, { minLength: 1, maxLength: 5 })
  await fc.assert(fc.asyncProperty(upToFive(plans), upToFive(fc.nat()), check), seeded(30))
})
