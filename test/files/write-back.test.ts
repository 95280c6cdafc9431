// What is written to a person's file, byte for byte, and what becomes of their own saves.
import { describe, expect, test } from "bun:test"
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { PlanStore } from "../../src/app/plans/store.ts"
import { linkTo } from "../../src/plan/mirror/link.ts"
import { STATUSES } from "../../src/plan/model/task.ts"
import { write } from "../harness/home.ts"
import { drawn, seeded, useScratchHome } from "../plan/support.ts"
import { DIALECTS } from "./dialects.ts"
import { SPEC, work } from "./support.ts"

const home = useScratchHome()

async function opened(content) {
  const sessionID = crypto.randomUUID()
  const file = write(join(home.root, "work", `${sessionID}.md`), content)
  const store = new PlanStore(sessionID)
  const { after } = await store.openFile(linkTo(home.root, file), { by: "person" })
  const edit = (input) => editAsPerson(store, () => input)
  return { file, store, edit, tasks: after.tasks, text: () => readFileSync(file, "utf8") }
}

const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16 LE with a mark": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16 BE with a mark": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
}

test.each(Object.entries(ENCODINGS))(
  "in %s, a change of status changes its box and no other byte",
  async (_, encode) => {
    const line = fc.record({
      before: fc.constantFrom("", "", "\n", "## Café\n", "```\n- [ ] code\n```\n", "<!-- - [ ] no -->\n", "Prose  \n"),
      lead: fc.constantFrom("- ", "* ", "  - ", "\t+  ", "1. ", "-", "", "-\u00a0"),
      isTicked: fc.boolean(),
      gap: fc.constantFrom(" ", "  ", "\t", "* "),
      words: fc.constantFrom("Commit", "naïve 漢😀", "see `[ ]` and [x]", "trailing \t"),
      end: fc.constantFrom("\n", "\r\n", "\r"),
    })
    const steps = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...STATUSES)), { maxLength: 5 })
    const check = async (lines, endsBare, changes) => {
      const bytes = () => {
        const rows = lines.map(({ before, lead, isTicked, gap, words, end }) =>
          `${before}${lead}[${isTicked ? "x" : " "}]${gap}${words}\n`.replaceAll("\n", end),
        )
        const text = `# Plan é\n${rows.join("")}`
        return encode(endsBare ? text.replace(/[\r\n]+$/, "") : text)
      }
      const { file, edit, tasks } = await opened(bytes())
      const ids = tasks.filter(({ group }) => !group).map(({ id }) => id)
      expect(ids).toHaveLength(lines.length)
      for (const [pick, status] of changes) {
        const index = pick % ids.length
        const after = await edit({ update: [{ id: ids[index], status }] })
        lines[index].isTicked = status === "done"
        expect(readFileSync(file).toString("hex")).toBe(bytes().toString("hex"))
        expect(work(after.tasks)[index]).toBe(`${ids[index]} ${status}`)
      }
      const before = readFileSync(file).toString("hex")
      await edit({ update: [{ summary: "Añadir" }] })
      const after = readFileSync(file).toString("hex")
      const shared = [...before].findIndex((digit, index) => digit !== after[index])
      expect(after.length).toBeGreaterThan(before.length)
      if (shared >= 0) expect(after).toEndWith(before.slice(shared))
    }
    await fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 1, maxLength: 6 }), fc.boolean(), steps, check),
      seeded(20),
    )
  },
)

test("a file in another encoding is neither opened nor, if it is saved so later, written to", async () => {
  const gbk = Buffer.from("- [ ] a\n- [ ] \xb2\xe2\xca\xd4\n", "latin1")
  const message = /Line 2 of work\/.*\.md is not UTF-8 text\. Save the file as UTF-8\./
  await expect(opened(gbk)).rejects.toThrow(message)
  const { file, edit } = await opened("- [ ] a\n- [ ] 测试\n")
  write(file, gbk)
  await expect(edit({ update: { T1: "done" } })).rejects.toThrow(message)
  expect(readFileSync(file)).toEqual(gbk)
})

describe("a status is spelled as the file spells it:", () => {
  test.each([
    ["- [X] a\n- [ ] b\n", "done", "- [X] a\n- [X] b\n"],
    ["- [ ] a\n- [] b", "done", "- [ ] a\n- [x] b"],
    ["- [ ] a\n- [ x ] b", "pending", "- [ ] a\n- [   ] b"],
    ["☐ a\n☐ b\n", "done", "☐ a\n☑ b\n"],
    ["- [/] a\n- [ ] b\n", "in_progress", "- [/] a\n- [/] b\n"],
    ["- [/] a\n- [x] b\n", "blocked", "- [/] a\n- [ ] b\n"],
    ["- [done] a\n- [todo] b\n", "done", "- [done] a\n- [done] b\n"],
    ["- [done] a\n- [todo] b\n", "in_progress", "- [done] a\n- [in_progress] b\n"],
  ])("%j, %s", async (before, status, after) => {
    const { edit, text, store } = await opened(before)
    await edit({ update: [{ id: "T2", status }] })
    expect([text(), (await store.recordOutsideEdits()).tasks[1].status]).toEqual([after, status])
  })

  test("Cursor's front matter and Kiro's dash", async () => {
    const cursor = await opened(DIALECTS.cursor)
    await cursor.edit({ update: [{ id: "switch", status: "done" }] })
    expect(cursor.text()).toBe(DIALECTS.cursor.replace("status: pending", "status: completed"))
    const kiro = await opened(DIALECTS.kiro)
    await kiro.edit({ update: { 2.1: "in_progress", 2.2: "cancelled" } })
    expect(kiro.text()).toBe(DIALECTS.kiro.replace("[ ]* 2.1", "[-]* 2.1"))
  })
})

describe("a new task gets a line in its section's style:", () => {
  test.each([
    ["spec-kit", "G1", "Add the Invoice type\n", "- [ ] T006 New\n"],
    ["kiro", "2", "Build the feed\n", "- [ ] 2.3 New\n"],
    ["kiro", "1", "_Requirements: 1.1, 2.1_\n", "  - [ ] 1.1 New\n"],
    ["openspec", "1", "（依赖 1.1）\n", "- [ ] 1.3 New\n"],
    ["cursor", undefined, "      - tokens\n", '  - id: T1\n    content: "New"\n    status: pending\n'],
    ["phases", "G1", "status: completed\n", '      - id: T1\n        content: "New"\n        status: pending\n'],
    ["superpowers", "G1", "- [x] **Step 2: Commit**\n", "\n- [ ] New\n"],
    ["words", undefined, "Switch off\n", "- [pending] New\n"],
    ["todo", "G2", "1.5 m of shelf", "\n    3. [ ] New"],
  ])("%s, below %s", async (dialect, parent_id, anchor, line) => {
    const { edit, text } = await opened(DIALECTS[dialect])
    const { tasks, changes } = await edit({ update: [{ summary: "New", parent_id }] })
    expect(text()).toBe(DIALECTS[dialect].replace(anchor, anchor + line))
    if (parent_id) expect(tasks.find(({ summary }) => summary === "New").parent_id).toBe(parent_id)
    expect(changes).toHaveLength(2)
  })

  test("in a quote", async () => {
    const { edit, text } = await opened("> - [ ] a\n>\n> - [o] b\n\nProse\n")
    await edit({
      update: [
        { id: "T2", status: "done" },
        { summary: "c", children: ["d"] },
      ],
    })
    expect(text()).toBe("> - [ ] a\n>\n> - [x] b\n>\n> - [ ] c\n>   - [ ] d\n\nProse\n")
  })

  test("several at once, with text that stays text, in a file that keeps its mode", async () => {
    const { file, edit, text } = await opened("* [ ] a\r\n* [ ] b")
    chmodSync(file, 0o664)
    const update = [
      { summary: "c\n- [x] <!--", children: ["d"] },
      { summary: "e", parent_id: "T2" },
    ]
    expect(drawn((await edit({ update })).tasks)).toEqual([
      "[ ] T1 a",
      "[ ] T2 b",
      "  [ ] T5 e",
      "[ ] T3 c - [x] <!--",
      "  [ ] T4 d",
    ])
    expect(text()).toBe("* [ ] a\r\n* [ ] b\r\n  * [ ] e\r\n* [ ] c - \\[x\\] \\<!--\r\n  * [ ] d")
    expect([statSync(file).mode & 0o777, readdirSync(join(file, "..")).length]).toEqual([0o664, 1])
  })
})

test("a task without an id keeps ours when lines are added above it, reworded, or go and come back", async () => {
  const { file, store, edit } = await opened("- [ ] Write the parser\n- [ ] Add tests\n")
  await edit({ update: [{ id: "T1", status: "blocked", note: "No grammar" }] })
  write(file, "- [ ] Read\n- [ ] Write the new parser\n")
  const { tasks } = await store.recordOutsideEdits()
  expect([drawn(tasks), tasks[1].note]).toEqual([["[ ] T3 Read", "[!] T1 Write the new parser"], "No grammar"])
  write(file, "- [ ] Add tests\n- [ ] Write the new parser\n  - From the grammar\n")
  expect((await store.recordOutsideEdits()).tasks.map(({ id, note }) => [id, note])).toEqual([
    ["T2", undefined],
    ["T1", "From the grammar"],
  ])
})

test("a person's edit in the panel cannot move, rename or remove a line either", async () => {
  const { edit, text } = await opened(SPEC)
  await expect(edit({ update: [{ id: "T004", parent_id: "G1" }] })).rejects.toThrow("To move it, edit the file")
  await expect(edit({ update: [{ id: "T004", summary: "Other" }] })).rejects.toThrow("To rename it, edit the file")
  await expect(edit({ remove: ["T004"] })).rejects.toThrow("To remove it, edit the file")
  expect(text()).toBe(SPEC)
})

describe.each(["in place", "by renaming"])("an editor that saves %s at the same moments", (how) => {
  test.each([" ", "pending"])("loses no save to the marks [%s]", async (mark) => {
    const lines = Array.from({ length: 30 }, (_, n) => `- [${mark}] Task number ${n}\n`)
    const { file, edit, text } = await opened(lines.join(""))
    const editor = Bun.spawn([process.execPath, join(import.meta.dir, "editor.ts"), file, how], { stdin: "pipe" })
    await editor.stdout.getReader().read()
    for (let n = 1; n <= 30; n++) await edit({ update: [{ id: `T${n}`, status: "done" }] })
    await editor.stdin.end()
    expect(await editor.exited).toBe(0)
    const saves = text().match(/^Save \d+$/gm)
    expect(saves).toEqual(saves.map((_, n) => `Save ${saves.length - n}`))
    expect(
      text()
        .replace(/^Save \d+\n/gm, "")
        .replace(/\[(x|completed)\]/g, `[${mark}]`),
    ).toBe(lines.join(""))
    expect(text()).toMatch(/\[(x|completed)\]/)
  })
})
