import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { withTasks } from "../../src/app/plans/import.ts"
import { Refusal } from "../../src/common/errors.ts"
import { mergeImport } from "../../src/plan/edit/merge.ts"
import { readDocument } from "../../src/plan/markdown/document.ts"
import { toMarkdown } from "../../src/plan/markdown/export.ts"
import { progress } from "../../src/plan/model/progress.ts"
import { counts } from "../../src/plan/present/describe.ts"
import { call, drawn, expectTree, seeded, task } from "../plan/support.ts"
import { DIALECTS } from "./dialects.ts"

const read = async (text) => (await readDocument(text)).tasks
const field = (tasks, name) => Object.fromEntries(tasks.flatMap((task) => (task[name] ? [[task.id, task[name]]] : [])))

async function imported(plan, text) {
  const { tasks, spots } = await readDocument(text)
  const ownIDs = new Set([...spots.keys()].filter((id) => spots.get(id).idIn))
  return withTasks(plan, mergeImport(plan, { tasks, ownIDs }).update)
}

describe("a plan reads as its author means it:", () => {
  test("spec-kit", async () => {
    const tasks = await read(DIALECTS["spec-kit"])
    expect(drawn(tasks)).toEqual([
      "[x] G1 Phase 1: Setup",
      "  [x] T001 Add the invoices table",
      "  [x] T002 [US1] Add the Invoice type",
      "[ ] G2 Phase 2: Sending",
      "  [ ] G3 Tests",
      "    [ ] T003 Test the totals (depends on T001-T002)",
      "  [ ] G4 Implementation",
      "    [ ] T004 Render the PDF (depends on T001, T003)",
      "    [ ] T005 Mail it",
    ])
    expect(field(tasks, "depends_on")).toEqual({ T003: ["T001", "T002"], T004: ["T001", "T003"] })
    expect(counts(tasks)).toBe("2/5 done.")
  })

  test("Kiro", async () => {
    const tasks = await read(DIALECTS.kiro)
    expect(drawn(tasks)).toEqual([
      "[x] 1 Keep drafts",
      "[~] 2 Publish",
      "  [ ] 2.1 Test the slug",
      "  [ ] 2.2 Build the feed",
    ])
    expect(field(tasks, "note")).toEqual({
      1: "Save on blur; _Requirements: 1.1, 2.1_",
      2.1: "Property 1: slugs are unique",
    })
    expect(field(tasks, "depends_on")).toEqual({})
  })

  test("OpenSpec", async () => {
    const tasks = await read(DIALECTS.openspec)
    expect(drawn(tasks)).toEqual([
      "[ ] 1 数据库",
      "  [x] 1.1 创建 `orders` 表",
      "  [ ] 1.2 添加索引（依赖 1.1）",
      "[ ] 2 接口",
      "  [ ] 2.1 实现查询",
    ])
    expect([counts(tasks), field(tasks, "depends_on")]).toEqual(["1/3 done.", { 1.2: ["1.1"] }])
  })

  test("Cursor", async () => {
    expect(await read(DIALECTS.cursor)).toEqual([
      task("tokens", "Colours: name them", { status: "done" }),
      task("switch", "Add the switch to the menu", { depends_on: ["tokens"] }),
    ])
    expect(drawn(await read("---\ntodos: []\n---\n- [ ] Body"))).toEqual(["[ ] T1 Body"])
    await expect(read("---\ntodos:\n  - id: a\n    content: b: c\n---")).rejects.toThrow("not valid YAML in line 4")
  })

  test("superpowers", async () => {
    const tasks = await read(DIALECTS.superpowers)
    expect(drawn(tasks)).toEqual([
      "[x] G1 Task 1: Parse",
      "  [x] T1 Step 1: Write the failing test",
      "  [x] T2 Step 2: Commit",
      "[ ] G2 Task 2: Store",
      "  [ ] T3 Step 1: Write the failing test",
      "  [ ] T4 Step 2: Commit",
    ])
    expect(field(tasks, "check")).toEqual({ T3: "npm test -- store" })
    expect(field(tasks, "note")).toEqual({ T3: "check: that `npm test` is quiet" })
  })

  test("planning-with-files", async () => {
    expect(drawn(await read(DIALECTS.words))).toEqual([
      "[~] G1 Phases",
      "  [x] T1 Count",
      "  [~] T2 Move",
      "  [ ] T3 Switch off",
    ])
  })

  test("a plain TODO.md", async () => {
    expect(drawn(await read(DIALECTS.todo))).toEqual([
      "[ ] G1 Garden",
      "  [x] T1 Mow",
      "  [ ] T2 3 bags of soil",
      "  [ ] G2 House",
      "    [ ] T3 Paint",
      "    [ ] T4 1.5 m of shelf",
    ])
  })
})

test("1.0 is above 1.1, a number that is used twice stays in the summary, and prose names no dependency", async () => {
  const tasks = await read(
    "- [ ] 1.0 Base\n- [ ] 1.1 One\n- [ ] 1.1 Two\n- [ ] 2. Ship, which depends on 1.1 kg of luck",
  )
  expect(drawn(tasks)).toEqual([
    "[ ] 1.0 Base",
    "  [ ] 1.1 One",
    "[ ] T1 1.1 Two",
    "[ ] 2 Ship, which depends on 1.1 kg of luck",
  ])
  expect(field(tasks, "depends_on")).toEqual({})
})

test.each(["_需求: 1.2_", "_要件：3.1, 4_", "_Requisitos: 2_"])(
  "Kiro's dash is in progress beside %s",
  async (line) => {
    expect(field(await read(`- [-] 1. Start\n  - ${line}`), "status")).toEqual({ 1: "in_progress" })
    expect(field(await read("- [-] 1. Start\n  - _Reason: too slow_"), "status")).toEqual({ 1: "cancelled" })
  },
)

test("a wordy item is shortened, not refused", async () => {
  const [only] = await read(`- [ ] ${"word ".repeat(600)}\n${"  - a detail\n".repeat(600)}`)
  for (const text of [only.summary, only.note]) expect([text.length <= 2000, text.at(-1)]).toEqual([true, "…"])
})

test("a group is not counted or started, and its status follows its tasks", async () => {
  const plan = await read(DIALECTS.superpowers)
  expect(progress(plan)).toMatchObject({ done: 2, total: 4, open: 2, next: { id: "T3" } })
  const statusAfter = (update) => call(plan, { update }).get("G2").status
  expect(statusAfter({ T3: "in_progress" })).toBe("in_progress")
  expect(statusAfter({ T3: "done", T4: "blocked" })).toBe("blocked")
  expect(statusAfter({ T3: "done", T4: "cancelled" })).toBe("done")
  expect(call(plan, { update: { G2: "done" } })).toMatchObject({
    tasks: plan,
    repairs: expect.stringContaining("G2 is a group"),
  })
})

describe.each(Object.entries(DIALECTS))("%s", (_, text) => {
  test("is exported and read back the same", async () => {
    const tasks = await read(text)
    expect(await read(toMarkdown(tasks))).toEqual(tasks)
  })

  test("imports whole, and adds nothing the second time", async () => {
    const once = await imported([], text)
    expect(once).toEqual(await read(text))
    expect(await imported(once, text)).toEqual(once)
  })
})

test("in an import, an id that is taken gets a fresh one, and what depends on it follows", async () => {
  const tasks = await imported([task("T001", "Other work")], DIALECTS["spec-kit"])
  expect(tasks.find(({ summary }) => summary === "Add the invoices table").id).toBe("T6")
  expect(field(tasks, "depends_on").T004).toEqual(["T6", "T003"])
})

test("the same step under another heading is another task", async () => {
  const first = await imported([], "## Parse\n- [x] Commit")
  expect(drawn(await imported(first, "## Store\n- [ ] Commit")).slice(2)).toEqual(["[ ] G2 Store", "  [ ] T2 Commit"])
})

test("any text gives a tree whose marks are where they are said to be, or a refusal", async () => {
  const pieces = fc.constantFrom(
    ...[
      "\n",
      "\r\n",
      "\r",
      "\u2028",
      "  ",
      "\t",
      "- ",
      "1. ",
      "[ ] ",
      "[x]",
      "[done] ",
      "✅ ",
      "* ",
      "## ",
      "---\n",
      "===",
      "```",
    ],
    ...[
      "<!-- ",
      " -->",
      "id: T1",
      "; group",
      "; after: T1",
      "T001 ",
      "1.1 ",
      "(depends on T001)",
      "check: `a`",
      "todos:\n",
    ],
    ...["content: ", "status: ", "&a ", "*a", "{", "\0", "\ufeff", "\x1b[1m", "> ", "a", "😀"],
  )
  const noise = fc.string({ unit: pieces, maxLength: 40, size: "max" })
  const damaged = fc
    .tuple(fc.constantFrom(...Object.values(DIALECTS)), fc.nat(400), fc.nat(20), noise)
    .map(([text, at, cut, insert]) => text.slice(0, at) + insert + text.slice(at + cut))
  const check = async (text) => {
    const document = await Promise.try(() => readDocument(text)).catch((error) => expect(error).toBeInstanceOf(Refusal))
    if (!document) return
    expectTree(document.tasks)
    for (const { summary } of document.tasks) expect(summary).toMatch(/^\P{Cc}+$/u)
    for (const { mark } of document.spots.values()) {
      if (mark) expect(document.lines[mark.line].slice(mark.column)).toStartWith(mark.text)
    }
  }
  await fc.assert(fc.asyncProperty(fc.oneof(noise, damaged), check), seeded(1500))
})

test.each(Object.entries(DIALECTS))("%s reads the same with other line ends and no-break spaces", async (_, text) => {
  for (const saved of [text.replaceAll("\n", "\r\n"), text.replaceAll("\n", "\r"), text.replaceAll(" ", "\u00a0")]) {
    expect(await read(saved)).toEqual(await read(text))
  }
})
