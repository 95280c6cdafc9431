import { describe, expect, test } from "bun:test"
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { replay } from "../../src/plan/history/history.ts"
import { planFiles, planFolder } from "../../src/plan/paths.ts"
import { readHistory, readPlan } from "../../src/plan/reader.ts"
import { write } from "../harness/home.ts"
import { agent, drawn, PLAN, served, task, useScratchHome } from "./support.ts"

const home = useScratchHome()
const file = (kind = "plan") => planFiles("s")[kind]
const authors = ({ changes }) => changes.map(({ by }) => by)

async function stored(changed) {
  const store = new PlanStore("s", changed)
  await agent(store, { tasks: PLAN })
  return store
}

test("a new session is empty, and looking creates nothing", async () => {
  expect(await new PlanStore("s").recordOutsideEdits()).toEqual({ tasks: [], revision: 0, changes: [] })
  expect([readPlan("s").tasks, readHistory("s")]).toEqual([[], []])
  expect(existsSync(planFolder())).toBe(false)
})

test("a plan is a private, plain array with a history of what changed", async () => {
  await agent(await stored(), { update: { T2: "done" } }, { id: "c2" })
  expect(JSON.parse(readFileSync(home.planFile("s"), "utf8"))).toEqual(PLAN.with(3, { ...PLAN[3], status: "done" }))
  const set = [{ id: "T2", status: "done" }]
  expect(readHistory("s")[1]).toEqual({ revision: 2, at: expect.any(String), by: "agent", call: "c2", set })
  expect([planFolder(), file(), file("history")].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ])
  expect(readdirSync(planFolder()).sort()).toEqual(["s.history.jsonl", "s.json"])
})

test("any session id has files of its own in the folder, which remove deletes", async () => {
  const sessions = ["../up", "a/b", "a%2Fb", "..", "会话", "\0", "\ud800", "x".repeat(999), `${"x".repeat(999)}y`]
  for (const [n, id] of sessions.entries()) await agent(new PlanStore(id), [`Plan ${n}`])
  for (const [n, id] of sessions.entries()) {
    expect(dirname(planFiles(id).plan)).toBe(planFolder())
    expect(readPlan(id).tasks).toEqual([task("T1", `Plan ${n}`)])
    new PlanStore(id).remove()
  }
  expect(readdirSync(planFolder())).toEqual([])
})

test("a refusal or an edit that changes nothing leaves no trace", async () => {
  const told = []
  const store = await stored(({ revision }) => told.push(revision))
  await expect(agent(store, { update: { T2: "done", T9: "done" } })).rejects.toThrow("T9")
  await agent(store, { tasks: PLAN })
  expect(await store.recordOutsideEdits()).toMatchObject({ tasks: PLAN, revision: 1 })
  expect(told).toEqual([1])
})

test("parallel writes all land in order, and a plan that was handed out stays as it was", async () => {
  const store = new PlanStore("s")
  const names = Array.from({ length: 20 }, (_, n) => `Task ${n}`)
  const results = await Promise.all(names.map((summary) => agent(store, { update: { summary } })))
  expect(readPlan("s").tasks.map(({ summary }) => summary)).toEqual(names)
  expect(results.map(({ changes }) => changes.length)).toEqual(names.map((_, n) => n + 1))
})

test("a person's list is merged against the revision that they saw", async () => {
  const store = await stored()
  await agent(store, { update: { T2: "done" } })
  const { tasks } = await editAsPerson(store, () => ({ revision: 1, tasks: [PLAN[3], PLAN[0]] }))
  expect(drawn(tasks)).toEqual(["[x] T2 Measure it", "[~] T1 Build the cache"])
  await expect(editAsPerson(store, () => ({ revision: 9, tasks: [] }))).rejects.toThrow("no revision 9")
})

test("a fork inherits a history, unless it has gone its own way", async () => {
  const source = await stored()
  const { changes } = await agent(source, { remove: "T2" })
  const fork = new PlanStore("fork")
  expect((await fork.inherit(changes.slice(0, 1))).tasks).toEqual(PLAN)
  expect((await fork.inherit(changes)).changes).toEqual(changes)
  const other = new PlanStore("other")
  await agent(other, ["Own work"], { at: 5 })
  expect(drawn((await other.inherit(changes)).tasks)).toEqual(["[ ] T1 Own work"])
})

describe("a hand edit", () => {
  test("is recorded once, however many stores see it", async () => {
    const stores = [await stored(), new PlanStore("s")]
    write(file(), PLAN.slice(0, 3))
    for (const plan of await Promise.all(stores.map((store) => store.recordOutsideEdits()))) {
      expect(plan.changes.slice(1)).toMatchObject([{ by: "outside", remove: ["T2"] }])
    }
  })

  const typed = '// Mine\n[\n  {"id": "a", "status": "Done", "summary": "Café “x”",}, /* more */\n]\n'
  const savings = {
    "comments, trailing commas and a capital": typed,
    "a BOM and CRLF": `\ufeff${typed.replaceAll("\n", "\r\n")}`,
    "UTF-16": Buffer.from(`\ufeff${typed}`, "utf16le"),
    "an object around it": '{"tasks": [{"ID": "a", "Title": "Café “x”", "done": true}]}',
  }
  for (const [name, content] of Object.entries(savings)) {
    test(`opens with ${name}`, () => {
      write(file(), content)
      expect(served("s")).toEqual({ tasks: [task("a", "Café “x”", { status: "done" })] })
    })
  }

  test("in another encoding serves the last good plan, and is not written to", async () => {
    await stored()
    const { tasks } = served("s")
    const bytes = Buffer.from(typed.replace("“", "\x93").replace("”", "\x94"), "latin1")
    write(file(), bytes)
    const warning = `Cannot read ${file()}: Line 3 of the file is not UTF-8 text. Save the file as UTF-8.`
    expect(served("s")).toEqual({ tasks, warning })
    await expect(new PlanStore("s").edit(() => ({ write: { by: "person", tasks: [] } }))).rejects.toThrow(warning)
    expect(readFileSync(file())).toEqual(bytes)
  })

  test("keeps the ids that tasks typed without one were given", async () => {
    write(file(), ["First", "Second"])
    await new PlanStore("s").recordOutsideEdits()
    write(file(), ["New", "Second", "First"])
    expect(drawn(readPlan("s").tasks)).toEqual(["[ ] T3 New", "[ ] T2 Second", "[ ] T1 First"])
  })

  test("with a mistake that can be mended warns of it", () => {
    write(file(), [{ id: "a", summary: "A", status: "dnoe" }])
    expect(served("s")).toEqual({ tasks: [task("a", "A")], warning: 'In the plan file: "dnoe" is not a status.' })
    write(file(), [{ id: "a", status: "done" }])
    expect(readPlan("s").warning).toBe('In the plan file: "a" has no summary.')
  })

  const damages = {
    "": "value expected in line 1",
    '[\n{"id": "a",\n"sum': "in line 3",
    "{}": "not a list",
    "[7]": "no id",
  }
  for (const [damage, cause] of Object.entries(damages)) {
    test(`that leaves ${JSON.stringify(damage)} serves the last good plan, and is kept at the next write`, async () => {
      await stored()
      write(file(), damage)
      const store = new PlanStore("s")
      const lastGood = { tasks: PLAN, warning: expect.stringContaining(cause) }
      expect(served("s")).toEqual(lastGood)
      expect(await store.recordOutsideEdits()).toEqual({ ...lastGood, revision: 1, changes: expect.any(Array) })
      expect(await agent(store, { remove: "T2" })).toMatchObject({ tasks: PLAN.slice(0, 3), warning: undefined })
      write(file(), "again")
      await agent(store, { remove: "T1" })
      expect([1, 2].map((n) => readFileSync(`${file()}.damaged-${n}`, "utf8"))).toEqual([damage, "again"])
      store.remove()
      expect(readdirSync(planFolder())).toEqual([])
    })
  }

  test("that adds a comment is kept as a copy at the next write, and one that adds none is not", async () => {
    const store = await stored()
    write(file(), `${JSON.stringify(PLAN).slice(0, -1)},]`)
    await agent(store, { remove: "T2" })
    const typed = `// Ask about T1 first.\n${JSON.stringify(PLAN)}`
    write(file(), typed)
    await agent(store, { remove: "T2" })
    expect(readFileSync(`${file()}.damaged-1`, "utf8")).toBe(typed)
  })

  test("that deletes the file clears the plan and keeps the history", async () => {
    const store = await stored()
    rmSync(file())
    const plan = await store.recordOutsideEdits()
    expect([plan.tasks, authors(plan)]).toEqual([[], ["agent", "outside"]])
  })

  test("by an editor that moves the file away first is no deletion", async () => {
    const store = await stored()
    renameSync(file(), `${file()}~`)
    const opened = store.recordOutsideEdits()
    await new Promise(setImmediate)
    write(file(), PLAN.slice(0, 3))
    expect((await opened).changes.slice(1)).toMatchObject([{ remove: ["T2"] }])
  })
})

describe("a damaged history", () => {
  test("with a torn last line loses only that change's author", async () => {
    await agent(await stored(), { update: { T2: "done" } })
    write(file("history"), readFileSync(file("history")).subarray(0, -20))
    const plan = await agent(new PlanStore("s"), { update: { T1: "done" } })
    expect(authors(plan)).toEqual(["agent", "outside", "agent"])
    const unreadable = []
    expect(replay(readHistory("s", home.env, (line) => unreadable.push(line)))).toEqual(plan.tasks)
    expect([plan.tasks[3].status, unreadable]).toEqual(["done", [2]])
  })

  test("with an impossible time does not stop writes", async () => {
    const store = await stored()
    appendFileSync(file("history"), '{"revision":2,"at":"2026-01-01T00:00:00 +01","by":"agent"}\n')
    expect((await agent(store, { remove: "T2" })).tasks).toHaveLength(3)
  })

  test("or a deleted one starts again from the plan file", async () => {
    const store = await stored()
    rmSync(file("history"))
    expect(await store.recordOutsideEdits()).toMatchObject({ tasks: PLAN, changes: [{ by: "outside", add: PLAN }] })
  })
})

test("a plan that would be too large to read again is refused, and the old one stands", async () => {
  const store = await stored()
  const huge = PLAN.with(0, { ...PLAN[0], attachment: "x".repeat(64 * 2 ** 20) })
  await expect(store.edit(() => ({ write: { tasks: huge, by: "agent" } }))).rejects.toThrow("would be over 64 MB")
  expect(served("s")).toEqual({ tasks: PLAN })
})

test("a history line keeps the fields of a later version, also in a fork", async () => {
  await stored()
  appendFileSync(file("history"), '{"revision":2,"at":"2026-01-01T00:00:00.000Z","by":"agent","model":"m"}\n')
  await new PlanStore("fork").inherit(readHistory("s"))
  expect(readHistory("fork")[1].model).toBe("m")
})
