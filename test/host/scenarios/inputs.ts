// Calls as models really send them, through the real hosts, which parse and check a call before we see it.
import { expect, test } from "bun:test"
import { logbook } from "../../harness/cli.ts"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { drawn, task } from "../../plan/support.ts"
import { statuses } from "../helpers.ts"

const OLD = [task("T1", "Keep me")]
const TWO = ["[x] T1 Pack", "[ ] T2 Ship"]
const ITEMS = [
  { summary: "Pack", status: "done" },
  { summary: "Ship", status: "pending" },
]
const JSON_TEXT = JSON.stringify(ITEMS)

const LISTS = {
  "a checklist with a backslash and an n for line ends": String.raw`[x] Pack\n[ ] Ship`,
  "such a checklist with bullets and Windows line ends": String.raw`- [x] Pack\r\n- [ ] Ship\r\n`,
  "JSON that is escaped once too often": JSON.stringify(JSON.stringify(ITEMS, null, 1)).slice(1, -1),
  "Python's spelling": "[{'content': 'Pack', 'done': True, 'note': None}, {'content': \"Ship\", 'done': False}]",
  "JavaScript's spelling": '[{summary: "Pack", status: "done"}, {summary: "Ship"},]',
  "a wrapper": { item: ITEMS },
  "a wrapper around each item": ITEMS.map((item) => ({ task: item })),
  "two wrappers and JSON text": { data: { todos: JSON_TEXT } },
}

export function inputs(host) {
  const { version } = host
  const onlyV2 = test.if(version === 2) // OpenCode 1 keeps its own todowrite.

  async function send(before, ...calls) {
    const id = await host.create()
    if (before.length) write(host.home.planFile(id), before)
    const results = await host.run(id, calls)
    return { id, result: results.at(-1), plan: host.plan(id) }
  }
  const tasks = (input) => call("tasks", input)

  test.each(Object.entries(LISTS))("reads a list in %s", async (_, list) => {
    expect(drawn((await send([], tasks({ tasks: list }))).plan)).toEqual(TWO)
    if (version === 2) expect(drawn((await send([], call("todowrite", { todos: list }))).plan)).toEqual(TWO)
  })

  test("reads wrapped input, updates and ids", async () => {
    const update = { item: { id: "T2", depends_on: { item: ["T1"] } } }
    const { plan } = await send(
      [],
      tasks({ arguments: { tasks: [...ITEMS, "Rest"] } }),
      tasks({ update, remove: { item: "T3" } }),
    )
    expect([drawn(plan), plan[1].depends_on]).toEqual([TWO, ["T1"]])
  })

  test("leaves backslashes and Python's words alone where they are text", async () => {
    const summaries = [String.raw`Move C:\new\notes`, "None of it is True"]
    const { plan } = await send([], tasks({ tasks: [summaries[0], `{'summary': '${summaries[1]}'}`] }))
    expect(plan.map(({ summary }) => summary)).toEqual(summaries)
  })

  test.each([
    [{ taskz: JSON_TEXT }, "taskz"],
    [{ taskz: "- [ ] Pack\n- [ ] Ship" }, "taskz"],
    [{ tasks: [], work: ITEMS }, "work"],
    [{ tasks: "[{'summary': 'Pack'}, {'summary': 'Sh" }, "cut-off"],
    [{ tasks: "[{'summary': 'Pack' 'status': 'done'}]" }, "at 1:21"],
  ])("refuses %j with its cause", async (input, cause) => {
    const { result, plan } = await send(OLD, tasks(input))
    expect(result).toContain(cause)
    expect(result).toContain("The plan is unchanged")
    expect(plan).toEqual(OLD)
  })

  test("gives subtasks that are numbered within each parent their full ids", async () => {
    const steps = (...titles) =>
      titles.map((title, index) => ({ id: index + 1, title, dependencies: index ? [index] : [] }))
    const list = [
      { id: 1, title: "Pack", subtasks: steps("Fold", "Box") },
      { id: 2, title: "Ship", dependencies: [1], subtasks: steps("Label", "Post", "Track") },
    ]
    const { plan } = await send(
      [],
      tasks({ tasks: list }),
      tasks({ update: [{ id: 2, subtasks: [{ id: 1, note: "Blue" }] }] }),
    )
    expect(plan.map(({ id, parent_id, depends_on = [] }) => `${id} in ${parent_id} after ${depends_on}`)).toEqual([
      "1 in null after ",
      "1.1 in 1 after ",
      "1.2 in 1 after 1.1",
      "2 in null after 1",
      "2.1 in 2 after ",
      "2.2 in 2 after 2.1",
      "2.3 in 2 after 2.2",
    ])
    expect(plan[4].note).toBe("Blue")
  })

  const numbered = (...contents) =>
    call("todowrite", { todos: contents.map((content, index) => ({ id: `${index + 1}`, content, status: "pending" })) })
  const tick = (id) => call("todowrite", { merge: true, todos: [{ id, status: "completed" }] })

  onlyV2("todowrite keeps the model's own ids", async () => {
    const { id } = await send([], numbered("Pack", "Ship"), tick("1"))
    expect(statuses(host, id)).toEqual(["1 done", "2 pending"])
  })

  onlyV2("todowrite follows the model's ids when it numbers its list afresh", async () => {
    const { plan } = await send(
      [],
      numbered("Pack", "Ship"),
      numbered("Buy a box", "Pack", "Ship"),
      tick("1"),
      tick("2"),
    )
    expect(drawn(plan)).toEqual(["[x] T1 Buy a box", "[x] 1 Pack", "[ ] 2 Ship"])
  })

  test("a result names every task in progress", async () => {
    const list = ["Pack", "Ship"].map((summary) => ({ summary, status: "in_progress" }))
    expect((await send([], tasks({ tasks: list }))).result).toMatch(/\bT1\b.*\bT2\b/)
  })

  test("reports a cycle that runs through a subtask", async () => {
    const list = [
      task("A", "Pack"),
      task("a", "Box", { parent_id: "A", depends_on: ["B"] }),
      task("B", "Ship", { depends_on: ["A"] }),
    ]
    expect((await send([], tasks({ tasks: list }))).result).toMatch(
      /Next: B Ship.*B no longer depends on A \(circular\)/,
    )
  })

  test("a read of a large plan shows every open task before the host cuts it", async () => {
    const large = Array.from({ length: 600 }, (_, n) =>
      task(`T${n}`, `Port module ${n} ${"and its many tests ".repeat(6)}`.trim(), {
        status: n < 550 ? "done" : "pending",
      }),
    )
    const { result } = await send(large, tasks({}))
    expect(result.match(/^\[ \] T\d+ Port/gm)).toHaveLength(50)
    expect(result).not.toContain("T549 Port")
  })

  onlyV2("the command prints a chain of 2,000 dependencies on Node", async () => {
    const id = await host.create()
    const chain = Array.from({ length: 2000 }, (_, n) => task(`T${n}`, "Step", { depends_on: n ? [`T${n - 1}`] : [] }))
    write(host.home.planFile(id), chain)
    const { stdout, stderr } = await logbook(["tasks", id, "--json"], { env: host.home.env, runtime: "node" })
    expect([stderr, JSON.parse(stdout)]).toEqual(["", chain])
  })
}
