import { expect, test } from "bun:test"
import fc from "fast-check"
import { plain } from "../../src/common/text.ts"
import { fromMarkdown } from "../../src/plan/markdown/checklist.ts"
import { readDocument } from "../../src/plan/markdown/document.ts"
import { toMarkdown } from "../../src/plan/markdown/export.ts"
import { outline } from "../../src/plan/model/tree.ts"
import { drawn, PLAN, plans, seeded, task } from "./support.ts"

const withoutIDs = (tasks) => drawn(tasks).map((line) => line.replace(/ [TG]?\d+/, ""))
const read = (...lines) => withoutIDs(fromMarkdown(lines.join("\n")))
const readFile = async (...lines) => withoutIDs((await readDocument(lines.join("\n"))).tasks)

test("a plan is written as a nested checklist with its notes", () => {
  expect(toMarkdown(PLAN)).toBe(
    "- [~] Build the cache <!-- id: T1 -->\n  - [x] Pick a key <!-- id: T1.1 -->\n" +
      "  - [ ] Evict old entries <!-- id: T1.2; priority: high -->\n    > LRU\n- [ ] Measure it <!-- id: T2; after: T1 -->\n",
  )
})

test("text stays text, and code stays code", () => {
  expect(toMarkdown([task("T1", "<img> [a](b) *c* snake_case `<T>`\n- [x] d")])).toBe(
    "- [ ] \\<img> \\[a\\](b) \\*c\\* snake_case `<T>` - \\[x\\] d\n",
  )
})

test("any plan comes back with its ids, nesting, statuses, texts, dependencies, priorities and checks", async () => {
  const marks = [
    "\\",
    "*",
    "**",
    "_",
    "`",
    "```",
    "~~",
    "[",
    "]",
    "[x]",
    "<!--",
    "-->",
    ">",
    "- ",
    " ",
    "\n",
    "a",
    "漢",
    "2.1 ",
    "T001 ",
    "depends on T1",
    "; ",
    "%41",
  ]
  const texts = fc.string({ unit: fc.constantFrom(...marks), minLength: 1 }).filter(plain)
  const shape = (tasks) =>
    outline(tasks).map(({ task, depth }) => [depth, task.status, plain(task.summary), plain(task.note ?? "")])
  const check = async (plan, summary, note, id) => {
    const tasks = plan.map((task, n) => (n % 2 ? task : { ...task, summary, note }))
    expect(shape(fromMarkdown(toMarkdown(tasks)))).toEqual(shape(tasks))
    const texts = { summary: plain(summary), note: plain(note), check: plain(id) }
    const whole = [...plan, task(`+${id}`, "", texts), task("last", "Last", { depends_on: [`+${id}`] })]
    for (const each of [whole, [task("T1", "", texts)]]) {
      expect((await readDocument(toMarkdown(each))).tasks).toEqual(outline(each).map(({ task }) => task))
    }
  }
  await fc.assert(fc.asyncProperty(plans, texts, texts, texts, check), seeded(500))
})

test("any bullet and any box make a task", async () => {
  const done = [
    "* [X] a",
    "\x1b[32m- [x]\x1b[0m a",
    "+ [x]a",
    "-[x] a",
    "1. [x] a",
    "2) [ x ] a",
    "[x] a",
    "• ✅ a",
    "☑ a",
    "- [✓] a",
    "- [x] ~~a~~",
  ]
  const pending = [
    "- [] a",
    "- [  ] a",
    "- a",
    "10. a",
    "☐ a",
    "-\u00a0[\u00a0]\u00a0a",
    "- [ ] **a**",
    "- a <!-- id: 3 -->",
  ]
  expect(read(...done)).toEqual(done.map(() => "[x] a"))
  expect(read(...pending)).toEqual(pending.map(() => "[ ] a"))
  expect(await readFile(...done)).toEqual(done.map(() => "[x] a"))
  for (const line of pending) expect(await readFile(line)).toEqual(["[ ] a"])
  expect(read("- [/] a", "- [!] a", "- [-] a", "- ~~a~~")).toEqual(["[~] a", "[!] a", "[-] a", "[-] a"])
})

test("a link, a label and a glob are left as they are", () => {
  const texts = ["[x](https://example.com)", "[API] Add paging", "Lint src/**/*.ts and **/test/**"]
  expect(read(...texts.map((text) => `- ${text}`))).toEqual(texts.map((text) => `[ ] ${text}`))
})

test("any indentation nests", async () => {
  for (const step of [" ", "  ", "    ", "\t"]) {
    const lines = ["1. a", `${step}- b`, `${step}${step}- c`, "", `${step}- d`, "2. e"]
    const nested = ["[ ] a", "  [ ] b", "    [ ] c", "  [ ] d", "[ ] e"]
    expect(read(...lines)).toEqual(nested)
    expect(await readFile(...lines.map((line) => `    ${line}`))).toEqual(nested)
    expect(read(...lines.map((line) => `    ${line}`))).toEqual(nested)
  }
})

test("what lies around the list is passed over", async () => {
  const document = [
    ["---", "tags:", "  - notes", "---", "# Release", "**Bold** prose.", "- [ ] a", "* * *"],
    ["````md", "```", "- [ ] code", "```", "````", "<!--", "- [ ] hidden", "-->", "## Later", "  - [ ] b"],
  ]
  expect(await readFile(...document.flat())).toEqual(["[ ] a", "[ ] Later", "  [ ] b"])
})

test("an empty item is no task, and its children are not its neighbour's", () => {
  expect(read("- [ ] a", "- [ ]", "  - [ ] b")).toEqual(["[ ] a", "[ ] b"])
})

test("indented text continues a task, or is its note when quoted or set apart", () => {
  expect(fromMarkdown("- [ ] a long\n      line\n\n  Why it\n  matters.\n- [ ] b\n  > one\n  >\n  > two")).toEqual([
    task("T1", "a long line", { note: "Why it matters." }),
    task("T2", "b", { note: "one two" }),
  ])
})
