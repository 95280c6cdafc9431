import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { App } from "../../src/app/app.ts"
import { readOptions } from "../../src/app/options.ts"
import { replay } from "../../src/plan/history/history.ts"
import { taskKeys } from "../../src/plan/history/identity.ts"
import { timeline } from "../../src/plan/history/timeline.ts"
import { isSameWork } from "../../src/plan/model/same-work.ts"
import { planFiles } from "../../src/plan/paths.ts"
import { write } from "../harness/home.ts"
import { drawn, task, useScratchHome } from "./support.ts"

const home = useScratchHome()
const sessionID = "s"

function session() {
  const app = new App(home.root, readOptions({}), {
    cutBefore: async (_, seq) => ({ seq: Number(seq), created: 0 }),
    ...NO_PAST,
  })
  let seq = 0
  const plan = () => app.plans.read(sessionID)
  return {
    app,
    plan,
    agent: (input) =>
      app.tools[0]
        .run(input, { sessionID, callID: "c", place: { message: `m${++seq}`, seq } })
        .then(({ text }) => text),
    key: async (id) => taskKeys((await plan()).changes).get(id),
  }
}
const nothing = async () => undefined
const NO_PAST = { origin: nothing, stagedUndo: nothing, todoCalls: async () => [] }

test.each([
  ["Write the parser", "Implement the JSON parser", true],
  ["Add tests", "Add a test for each route", true],
  ["Migrate the users", "User migration", true],
  ["编写解析器", "实现解析器", true],
  ["Write the parser", "Write the docs", false],
  ["Fix login page", "Fix signup page", false],
  ["Step 1", "Step 2", false],
  ["编写解析器", "更新文档", false],
])("%p and %p are the same work: %p", (one, other, same) => {
  expect([isSameWork(one, other), isSameWork(other, one)]).toEqual([same, same])
})

test("a task keeps its key through a rename, a move and a rewording in a full list", async () => {
  const { agent, key, plan } = session()
  await agent({ tasks: [task("T1", "Write the parser", { note: "Mind the BOM" }), task("T2", "Ship")] })
  const first = await key("T1")
  await agent({ update: { id: "T1", summary: "Read CSV files", parent_id: "T2" } })
  await agent({ tasks: [task("T2", "Ship"), { id: "T1", summary: "Read CSV and TSV files" }] })
  expect(await key("T1")).toBe(first)
  expect((await plan()).tasks[1].note).toBe("Mind the BOM")
})

test("other work under an id has another key, and an undo brings the first task back", async () => {
  const { app, agent, key, plan } = session()
  await agent({ tasks: [task("T1", "Write the parser", { status: "in_progress" }), task("T2", "Ship")] })
  const first = await key("T1")
  expect(await agent({ tasks: [task("T1", "Tune the cache"), task("T2", "Ship")] })).toContain("T1 Write the parser")
  const { tasks, changes } = await plan()
  expect([await key("T1"), timeline(changes).has("T1"), replay(changes)]).toEqual(["T1@2", false, tasks])
  await app.plans.undoStaged(sessionID, "2")
  expect([await key("T1"), drawn((await plan()).tasks)]).toEqual([first, ["[~] T1 Write the parser", "[ ] T2 Ship"]])
  await app.plans.undoEnded(sessionID, false)
  expect([await key("T1"), drawn((await plan()).tasks)]).toEqual(["T1@2", ["[ ] T1 Tune the cache", "[ ] T2 Ship"]])
})

test("other work that version 0.1 stored as an edit of a finished task is another task", async () => {
  const { key, plan } = session()
  const tasks = [task("T1", "Tune the cache"), task("T2", "Ship it")]
  const edits = [
    { add: [task("T1", "Write the parser", { status: "done" }), task("T2", "Ship", { status: "done" })] },
    { set: tasks.map(({ id, status, summary }) => ({ id, status, summary })) },
  ]
  const lines = edits.map((edit, index) => ({ revision: index + 1, at: "2026-01-01T00:00:00Z", by: "agent", ...edit }))
  write(planFiles(sessionID).history, lines.map((line) => `${JSON.stringify(line)}\n`).join(""))
  write(planFiles(sessionID).plan, tasks)
  const { changes } = await plan()
  expect([await key("T1"), await key("T2"), changes.length, replay(changes)]).toEqual(["T1@2", "T2@1", 2, tasks])
})

test("no id is handed out twice: after a removal, a cleared plan, an undo or a hand edit", async () => {
  const { app, agent, plan } = session()
  const ids = async () => (await plan()).tasks.map(({ id }) => id)
  await agent(["A", "B"])
  await agent({ tasks: [] })
  await agent(["C"])
  expect(await ids()).toEqual(["T3"])
  await app.plans.undoStaged(sessionID, "3")
  await app.plans.undoEnded(sessionID, true)
  await app.views.edit({ sessionID, update: { summary: "D" } })
  expect(await ids()).toEqual(["T4"])
  write(planFiles(sessionID).plan, [])
  await plan()
  write(planFiles(sessionID).plan, ["E"])
  expect(await ids()).toEqual(["T5"])
})

test.each([
  ["whole", { status: "pending", parent_id: null }],
  ["typed loosely", { status: "Pending" }],
])("unknown fields of a task that is %s survive edits, a full list, an undo and the history", async (_, fields) => {
  const { app, agent, plan } = session()
  const extra = { owner: { team: "core" }, points: 0, urgent: false }
  write(planFiles(sessionID).plan, [{ id: "T1", summary: "Read", ...fields, ...extra }, task("T2", "Write")])
  expect((await plan()).warning).toBeUndefined()
  await agent({ update: { T2: "done" } })
  await agent({ tasks: [task("T2", "Write"), task("T1", "Read", { status: "done" })] })
  const { repairs } = await app.views.edit({ sessionID, tasks: (await plan()).tasks.toReversed() })
  await app.plans.undoStaged(sessionID, "1")
  const { tasks, changes } = await plan()
  expect(JSON.parse(readFileSync(planFiles(sessionID).plan, "utf8"))[0]).toEqual({ ...task("T1", "Read"), ...extra })
  expect([replay(changes), repairs]).toEqual([tasks, ""])
})
