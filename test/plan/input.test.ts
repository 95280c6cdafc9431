import { describe, expect, test } from "bun:test"
import { Refusal } from "../../src/common/errors.ts"
import { isRead, readEdit, readTodos } from "../../src/plan/input/read-edit.ts"
import { call, drawn, PLAN, task } from "./support.ts"

const json = JSON.stringify
const each = (cases, name, check) => {
  for (const value of cases) test(`${name} ${json(value)}`, () => check(value))
}

describe("a status", () => {
  const spellings = {
    pending: ["To Do", "NOT_STARTED", "ＴＯＤＯ", "open", "[ ]"],
    in_progress: ["inProgress", "IN PROGRESS", " doing ", "WIP", "[~]", "进行中"],
    blocked: ["Failed", "on hold", "stuck", "[!]"],
    done: ["Complete", "finished", "✅", "✅ Done", "[X]"],
    cancelled: ["Canceled", "skipped", "won't do", "[-]"],
  }
  for (const [status, words] of Object.entries(spellings)) {
    test(`is ${status} in any spelling, in a list and in an update`, () => {
      for (const word of words) {
        expect(call([], { tasks: [{ id: "a", summary: "A", status: word }] }).get("a").status).toBe(status)
        const updated = call(PLAN, { update: [{ id: "T1", status: word }] })
        expect(updated.get("T1").status).toBe(status)
        expect(updated.repairs).toContain(`as ${status}`)
      }
    })
  }

  each(["later", 3, { is: "done" }], "is reported, pending in a list and unchanged in an update, for", (status) => {
    const listed = call(PLAN, { tasks: [{ id: "T1", status }] })
    const updated = call(PLAN, { update: [{ id: "T1", status }] })
    expect([listed.get("T1").status, updated.get("T1").status]).toEqual(["pending", "in_progress"])
    expect(listed.repairs).toContain(String(json(status)))
    expect(updated.repairs).toContain(String(json(status)))
  })

  test("may be a flag", () => {
    const after = (flag) => call(PLAN, { update: [{ id: "T1", ...flag }] }).get("T1").status
    const flags = [{ done: true }, { completed: "True" }, { checked: 0 }, { done: "constructor" }]
    expect(flags.map(after)).toEqual(["done", "done", "pending", "in_progress"])
  })
})

describe("a stringified or lone value", () => {
  const item = { id: "T1", summary: "Build the cache", status: "done" }
  const forms = [item, json(item), json([item]), [json(item)], [[item]], json(json([item]))]
  each([...forms, `\`\`\`json\n${json([item])}\n\`\`\``], "is the list or the update", (form) => {
    expect(drawn(call(PLAN, { tasks: form }).tasks)).toEqual(["[x] T1 Build the cache"])
    expect(call(PLAN, { update: form }).tasks).toEqual([{ ...PLAN[0], status: "done" }, ...PLAN.slice(1)])
  })

  const updates = [json({ update: [item] }), item, { update: { T1: "done" } }, { update: { T1: { state: "done" } } }]
  each(updates, "updates one task, given", (input) => {
    expect(call(PLAN, input).tasks).toEqual([{ ...PLAN[0], status: "done" }, ...PLAN.slice(1)])
  })

  each(["T2", '["T2"]', '"T2"', "[T2]", " t2 ", { id: "T2" }, [{ taskId: "T2" }], ['{"id":"T2"}']], "removes", (id) => {
    expect(call(PLAN, { remove: id }).tasks).toEqual(PLAN.slice(0, 3))
  })

  test("may be ids joined by commas, or numbers", () => {
    expect(call(PLAN, { remove: "T1.1, T2" }).tasks.map(({ id }) => id)).toEqual(["T1", "T1.2"])
    expect(call(PLAN, { update: { id: "T2", deps: "T1.1,T1.2" } }).get("T2").depends_on).toEqual(["T1.1", "T1.2"])
    const numbered = [task("1", "One"), task("2", "Two"), task("3", "Three")]
    expect(drawn(call(numbered, { update: { id: 3, parent: 2 }, remove: 1 }).tasks)).toEqual([
      "[ ] 2 Two",
      "  [ ] 3 Three",
    ])
  })

  const whole = json([item, item])
  const cut = [
    whole.slice(0, -1),
    whole.slice(0, 20),
    "[",
    json(whole).slice(0, 30),
    `\`\`\`json\n${whole.slice(0, 30)}`,
  ]
  each(
    [...cut, "[{'id': 'T1'}", "[{'id': 'T1' 'status': 'done'}]", '{id: "T1"'],
    "is refused when broken, as in",
    (text) => {
      for (const key of ["tasks", "update", "remove"]) expect(() => readEdit({ [key]: text })).toThrow("broken JSON")
      expect(() => readEdit({ tasks: [item, text] })).toThrow("broken JSON")
      expect(() => readTodos({ todos: text })).toThrow("broken JSON")
    },
  )

  each(["[1] Read the paper", "[WIP] Parser", "{name} is not filled in", "- 5 degrees"], "stays prose in", (text) => {
    expect(call([], { tasks: [text] }).tasks).toEqual([task("T1", text)])
  })

  test("may be a Markdown checklist", () => {
    const { tasks, repairs } = call(PLAN, { tasks: "- [x] Build the cache\n  - [~] Warm it" })
    expect(drawn(tasks)).toEqual(["[x] T1 Build the cache", "  [~] T3 Warm it"])
    expect(repairs).toContain("checklist")
    expect(drawn(call([], { todos: ["[x] One", "[ ] Two"] }, readTodos).tasks)).toEqual(["[x] T1 One", "[ ] T2 Two"])
  })
})

describe("other tools' names", () => {
  test("count for fields, in a list and in an update", () => {
    const sent = {
      taskId: "T9",
      Title: "Nine",
      parentID: "T1",
      state: "active",
      activeForm: "Nining",
      blockedBy: "T1.2",
    }
    const meant = { parent_id: "T1", status: "in_progress", active_form: "Nining", depends_on: ["T1.2"] }
    expect(call(PLAN, { tasks: [...PLAN, sent] }).get("T9")).toEqual(task("T9", "Nine", meant))
    expect(call(PLAN, { updates: [sent] }).get("T9")).toEqual(task("T9", "Nine", meant))
  })

  test("count for the keys", () => {
    expect(drawn(call(PLAN, { plan: [{ step: "Only this" }] }).tasks)).toEqual(["[ ] T3 Only this"])
    expect(call(PLAN, { delete: ["T2"] }).tasks).toHaveLength(3)
  })

  test("lose to our own, and what is left over is reported", () => {
    const { get, repairs } = call([], { tasks: [{ id: "a", title: "Theirs", summary: "Ours", owner: "me" }] })
    expect(get("a").summary).toBe("Ours")
    expect(repairs).toBe('Repaired: ignored the field "title"; ignored the field "owner".')
  })

  test("make a description the summary, else the note", () => {
    const list = [{ description: "A" }, { subject: "B", description: "why" }, { step: 7, description: "C" }]
    expect(call([], list).tasks).toEqual([task("T1", "A"), task("T2", "B", { note: "why" }), task("7", "C")])
    expect(call([], [{ title: "A", note: "n", description: "lost" }]).repairs).toContain('field "description"')
  })

  test("nest through children", () => {
    const nested = { summary: "A", subtasks: [{ summary: "B", children: '["C"]' }, "D"] }
    expect(drawn(call([], { update: nested }).tasks)).toEqual(["[ ] T1 A", "  [ ] T2 B", "    [ ] T3 C", "  [ ] T4 D"])
  })

  each([{ merge: true }, { action: "update" }], "turn a partial list into an update with", (flag) => {
    const after = [...PLAN.slice(0, 3), { ...PLAN[3], status: "done" }]
    expect(call(PLAN, { ...flag, tasks: [{ id: "T2", status: "done" }] }).tasks).toEqual(after)
    const todos = [{ id: "2", content: "Measure it", status: "completed" }]
    expect(call(PLAN, { ...flag, todos }, readTodos).tasks).toEqual(after)
  })
})

describe("filler", () => {
  each([[], null, "", "[]", "null", "None", {}], "in the other keys changes nothing:", (blank) => {
    const update = [{ id: "T2", status: "done" }]
    expect(call(PLAN, { tasks: blank, update, remove: blank }).tasks).toEqual(call(PLAN, { update }).tasks)
    expect(call(PLAN, { tasks: blank, update: blank, remove: ["T2"] }).tasks).toHaveLength(3)
    expect(isRead(readEdit({ tasks: blank, update: blank, remove: blank }))).toBe(true)
  })

  test("in the fields of an update changes nothing", () => {
    const blanks = { summary: " ", parent_id: "null", note: "null", priority: null, depends_on: [], clear: [""] }
    expect(call(PLAN, { update: [{ id: "T1.2", ...blanks }] })).toMatchObject({ tasks: PLAN, repairs: "" })
  })

  each([{}, [], null, "", "{}", { tasks: null }, { action: "list" }], "alone reads the plan:", (input) => {
    expect(isRead(readEdit(input))).toBe(true)
  })

  test("is not an empty list sent alone, which clears", () => {
    expect(call(PLAN, { tasks: [] }).tasks).toEqual([])
    expect(call(PLAN, { tasks: "[]" }).tasks).toEqual([])
    expect(call(PLAN, { todos: [] }, readTodos).tasks).toEqual([])
  })
})

describe("a refusal says what to send", () => {
  const inputs = [{ tasks: [true, {}] }, { update: [{ status: "done" }] }, { update: ["T1"] }, { remove: [true] }]
  each([...inputs, { work: [{ summary: "A" }] }, "do it", 7], "for", (input) => {
    expect(() => readEdit(input)).toThrow(Refusal)
    expect(() => readEdit(input)).toThrow(/Send |takes /)
  })

  each([{}, { todos: null }, { todos: "" }, { todos: [{ status: "pending" }] }], "for the todos", (input) => {
    expect(() => readTodos(input)).toThrow("todos: [{content, status}]")
  })
})

describe("todowrite", () => {
  test("keeps the id, nesting and note of a task with the same wording, whatever id is sent", () => {
    const todos = [
      { id: "T2", content: "build the  cache", status: "in_progress", activeForm: "Building" },
      { id: "T1", content: "Evict old entries", status: "completed" },
    ]
    const { tasks, repairs, dropped } = call(PLAN, { todos }, readTodos)
    expect(tasks).toEqual([
      task("T1", "build the  cache", { status: "in_progress", active_form: "Building" }),
      { ...PLAN[2], status: "done" },
    ])
    expect([repairs, dropped]).toEqual(["", [PLAN[3]]])
  })

  test("hands a task whose parent is left out to the grandparent", () => {
    const deep = [task("a", "A"), task("b", "B", { parent_id: "a" }), task("c", "C", { parent_id: "b" })]
    expect(drawn(call(deep, { todos: ["A", "C"] }, readTodos).tasks)).toEqual(["[ ] a A", "  [ ] c C"])
  })

  test("adds an item whose id is taken, when it is sent to be added", () => {
    const todos = [{ id: "1", content: "Ship" }]
    const { tasks } = call([task("1", "Pack")], { action: "add", todos }, readTodos)
    expect(drawn(tasks)).toEqual(["[ ] 1 Pack", "[ ] T1 Ship"])
  })

  test("matches repeated wording in order", () => {
    const twice = [task("a", "Test"), task("b", "Test")]
    expect(call(twice, { todos: ["Test", "Test", "Test"] }, readTodos).tasks.map(({ id }) => id)).toEqual([
      "a",
      "b",
      "T1",
    ])
  })
})
