// Every box that a person can see is a task, or is named in a warning.
import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { importTasks, readChecklist } from "../../src/app/plans/import.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { diff } from "../../src/plan/history/diff.ts"
import { readDocument } from "../../src/plan/markdown/document.ts"
import { describeDiff } from "../../src/plan/present/describe.ts"
import { drawn, seeded, useScratchHome } from "../plan/support.ts"
import { DIALECTS } from "./dialects.ts"

useScratchHome()
const read = (...lines) => readChecklist("p.md", [Buffer.from(lines.join("\n"))])
const shown = async (...lines) => {
  const { tasks, warning } = await read(...lines)
  return [...drawn(tasks), ...(warning ? [warning] : [])]
}
const says = expect.stringContaining
const many = (length, make) => Array.from({ length }, (_, n) => make(n))

test("boxes in quotes and callouts are tasks, with their details", async () => {
  const { tasks, warning } = await read(
    ...[
      "- [x] Dig",
      "  > - a remark",
      "  > - [ ] Rake",
      "",
      "> [!todo] Spring",
      "> - [ ] Plant",
      ">   - check: `test  -f a`",
    ],
    ...[">", ">   - [ ] Beans", "> > 1. [x] Water", "> ```", "> - [ ] code", "> ```", "> ✅ Good work"],
  )
  expect(drawn(tasks)).toEqual(["[x] T1 Dig", "  [ ] T2 Rake", "[ ] T3 Plant", "  [ ] T4 Beans", "[x] T5 Water"])
  expect([tasks[0].note, tasks[2].check, warning]).toEqual(["- a remark", "test  -f a", undefined])
})

test("an unknown mark is an open task, and is named", async () => {
  expect(
    await shown(
      "- [x] Dig",
      "- [o] Plant",
      "- [*] Water",
      "- [⏳] Wait",
      "# Notes",
      "- [P] is a label",
      "- [1] A book",
    ),
  ).toEqual([
    ...["[x] T1 Dig", "[ ] T2 Plant", "[ ] T3 Water", "[ ] T4 Wait"],
    "In p.md, an unknown mark counts as open: [o], [*], [⏳] in lines 2, 3, 4.",
  ])
})

test.each([
  "## [ ] Plant",
  "| Plant | [ ] |",
  "| Plant | ⬜ |",
  "- **[ ] Plant**",
  "- T002 [ ] Plant",
  "- - [ ] Plant",
  "- [WIP] Plant",
  "- [ ]",
  "> ☐ Plant",
  "<!-- a --> - [ ] Plant",
  '<input type="checkbox"> Plant',
])("the box in %s is named", async (line) => {
  expect(await shown("- [x] Dig", line)).toEqual(["[x] T1 Dig", says("the box in line 2 is no task")])
})

test("code, links, comments and the usual dialects give no warning", async () => {
  const lines = [
    "- [x] Read `- [ ]`, a[x] and [x](b) <!-- [ ] -->",
    "```",
    "- [ ] code",
    "```",
    "<!--",
    "- [ ] no",
    "-->",
  ]
  expect(await shown(...lines, "[x]: https://example.com")).toHaveLength(1)
  for (const [name, text] of Object.entries(DIALECTS)) {
    expect((await read(text)).warning).toEqual(
      name === "cursor" ? says("line 19 is no task: only the front") : undefined,
    )
  }
})

describe("a fence", () => {
  test("within one of the same length hides no task that follows", async () => {
    const example = ["```markdown", "# Usage", "```sh", "make", "```", "More", "```"]
    expect(await shown("- [x] a", ...example, "- [ ] b", "```sh", "ls", "```", "- [ ] c")).toEqual([
      "[x] T1 a",
      "[ ] T2 b",
      "[ ] T3 c",
    ])
  })

  test.each([
    ["is never closed", ["```", "- [ ] b"]],
    ["lacks its end before the next", ["```sh", "- [ ] b", "```sh", "ls", "```"]],
    ["lacks its end among bare ones", ["```", "- [ ] b", "```", "ls", "```"]],
  ])("that %s has its boxes named", async (_, lines) => {
    expect(await shown("- [x] a", ...lines)).toEqual(["[x] T1 a", says("line 3 is no task: a code fence")])
  })
})

test("whatever surrounds it, a box outside code and comments is a task or is named", () => {
  const boxes = ["- [ ] a", "  * [x] a", "> - [ ] a", "  > 1. [o] a", "# [ ] a", "a [x] a", "| [ ] a |", "☐ a", "- [ ]"]
  const others = ["", "# h", "- b", "text", "---", "===", ">", "> q", "```sh\nls\n```", "<!-- c -->", "<details>"]
  const check = (parts) => {
    const { lines, spots, warnings } = readDocument(parts.join("\n"))
    const told = new Set([...[...spots.values()].map(({ mark }) => mark?.line), ...warnings.map(({ line }) => line)])
    expect(lines.filter((line, number) => boxes.includes(line) && !told.has(number))).toEqual([])
  }
  fc.assert(fc.property(fc.array(fc.constantFrom(...boxes, ...others)), check), seeded(2000))
})

describe("a file that is no checklist is refused:", () => {
  const table = ["| Task | Status |", "|---|---|", "| Plant | open |", ""]
  const tags = ["<tasks>", '<task type="auto">', "  <name>Plant</name>", "  - use a spade", "</task>", "</tasks>"]
  test.each([
    [[...table, "## Risks", "- Frost"], "tasks in a table (line 1) are not read"],
    [tags, "<task> tags (line 2) are not read"],
    [["# Garden", "", "It faces south.", "", "## Risks", "- Frost"], "line 3 is not part of a list"],
    [["### [ ] Plant", "- use a spade"], "the box in line 1 is no task"],
  ])("%j", async (lines, cause) => {
    await expect(read(...lines)).rejects.toThrow(cause)
  })

  test("but a bare list is read, and beside boxes a table or tags are named", async () => {
    expect(await shown("# Garden", "This week:", "", "- Dig", "- Plant", "  beans")).toEqual([
      "[ ] T1 Dig",
      "[ ] T2 Plant beans",
    ])
    expect(await shown(...table, ...tags, "- [ ] Look")).toEqual([
      "[ ] T1 Look",
      expect.stringMatching(/table.*<task>/),
    ])
  })
})

test("Cursor's phases are groups of their todos", async () => {
  expect(await shown(DIALECTS.phases)).toEqual([
    ...["[x] G1 Phase 1: Colours", "  [x] tokens Name them"],
    ...["[ ] G2 Phase 2: Menu", "  [ ] switch Add the switch"],
  ])
})

test.each(["_Requirements: 1.2_", "**Validates: Requirements 1.2**"])("beside %s, marks are Kiro's", async (line) => {
  expect(await shown("- [-] 1. Start", `  - ${line}`, "- [~] 2. Wait")).toEqual(["[~] 1 Start", "[ ] 2 Wait"])
})

describe("dependencies:", () => {
  const stated = async (ids, words) => {
    const { tasks, warning } = await read(...ids.map((id) => `- [ ] ${id} Dig`), `- [ ] Plant ${words}`)
    return [tasks.at(-1).depends_on?.join(" ") ?? "", warning]
  }
  test.each([
    ["(does not depend on T001)", ""],
    ["(doesn't really depend on T001; depends on T002)", "T002"],
    ["(no longer blocked by T001)", ""],
    ["(unabhängig von T001)", ""],
    ["（不依赖 T001）", ""],
    ["(depends on T001 but not T002)", "T001"],
    ["\n  - Dependencies: none, blocks T003", ""],
    ["\n  - **Dependencies**: the hole from T002", "T002"],
    ["and install the dependencies for T001", ""],
    ["after T003", "T003"],
    ["(after T001-T002 and T003 are merged)", "T001 T002 T003"],
    ["after lunch, as in T001", ""],
    ["(depends on ES2015)", ""],
  ])("%j", async (words, ids) => {
    expect(await stated(["T001", "T002", "T003"], words)).toEqual([ids, undefined])
  })

  test.each([
    ["(after 2)", "2"],
    ["after task 2 is in", "2"],
    ["and stop after 2", ""],
    ["(after 2 days)", ""],
  ])("%j among numbers", async (words, ids) => {
    expect(await stated(["1.", "2."], words)).toEqual([ids, undefined])
  })

  test("one that is missing or circular is named", async () => {
    expect(await stated(["T001"], "(depends on T001, T099)")).toEqual([
      "T001",
      says("not there is left out: T2 on T099"),
    ])
    expect((await read("- [ ] T001 a, after T002", "- [ ] T002 b, after T001")).warning).toContain(
      "circle is left out: T002 on T001",
    )
    expect((await read(DIALECTS.phases.replace("[tokens]", "[gone]"))).warning).toContain("switch on gone")
  })
})

test("headings count neither towards the limit nor as added tasks", async () => {
  const lines = many(2000, (n) => `${n % 10 ? "" : `## Part ${n}\n`}- [ ] Task ${n}`)
  const { after } = await importTasks(new PlanStore("s"), await read(...lines))
  expect(describeDiff(diff([], after.tasks), new Map())).toBe("added 2,000 tasks")
  await expect(read(...lines, "- [ ] One more")).rejects.toThrow("at most 2,000 tasks")
})

test("an inline image or any other long line is shortened, but never a check", async () => {
  const long = "A".repeat(30_000)
  const { tasks } = await read("- [ ] a", "", `  ![shot](data:image/png;base64,${long}) Like this`, `- [ ] ${long}`)
  expect([tasks[0].note, tasks[1].summary.at(-1)]).toEqual(["![shot](data:…) Like this", "…"])
  await expect(read("- [ ] a", `  - check: \`${long}\``)).rejects.toThrow("line 2 is over")
})
