import { expect, test } from "bun:test"
import fc from "fast-check"
import { readDocument } from "../../src/plan/markdown/document.ts"
import { toMarkdown } from "../../src/plan/markdown/export.ts"
import { commandsOf } from "../../src/proof/command/lines.ts"
import { seeded } from "../plan/support.ts"

async function checksIn(text: string) {
  const { tasks } = await readDocument(text)
  return Object.fromEntries(tasks.map(({ summary, group, check }) => [group ? `# ${summary}` : summary, check]))
}

test.each([
  [
    ["false", "test -f x || test -f a.txt"],
    ["false", "test -f x || test -f a.txt"],
  ],
  [["grep -q 'a  b\tc' f"], ["grep -q 'a  b\tc' f"]],
  [
    ["cd web && npm test", "npm test"],
    ["(cd web && npm test)", "npm test"],
  ],
  [
    ["X=1; a # why", "(a); cd b", "c"],
    ["(X=1; a # why\n)", "( (a); cd b)", "c"],
  ],
  [["for f (*.js) node $f", "b"], ["(for f (*.js) node $f) && (b)"]],
])("the check lines %j must each pass", async (written, commands) => {
  const { A } = await checksIn(`- [ ] A\n${written.map((line) => `  - check: \`${line}\`\n`).join("")}`)
  expect(commandsOf(A)).toEqual(commands)
})

test.each([
  ["## One\n- check: `a`\n- [ ] A\n## Two\n- [ ] B\n- check: `b`", { "# One": "a", "# Two": "b" }],
  ["- One\n  - check: `a`\n  - [ ] A", { "# One": "a" }],
  ["# Title\n- check: `a`\n## One\n- [ ] A", { "# Title": "a" }],
  ["# Title\n## One\n- [ ] A\n## Proof\n- check: `a`", { "# Title": "a" }],
  ["# Title\n- A\n- check: `a`", { "# Title": "a" }],
  ["- [ ] A\n- check: `a`\n- [ ] B", { A: "a" }],
  ["- check: `a`\n- [ ] A\n- [ ] B", { B: "a" }],
  ["- [ ] A\n  - **Check:** `a  b`\n  - Check:\n\n    ```\n    c\n    ```", { A: "a  b\nc" }],
])("no check is lost in %j", async (text, checks) => {
  expect(await checksIn(text)).toEqual(checks)
  expect(await checksIn(toMarkdown((await readDocument(text)).tasks))).toEqual(checks)
})

test("a check comes back from an export as it was", async () => {
  const pieces = [
    "a",
    "cd d",
    "  ",
    "\t",
    "\n",
    "'",
    "`",
    "```",
    "# x",
    " && ",
    "- [ ] b",
    "<<E",
    "\\",
    "<!--",
    "-->",
    "*",
  ]
  const checks = fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((parts) => `a${parts.join("")}`.trim())
  const holds = async (check: string) => {
    const task = { parent_id: null, status: "pending" as const }
    const tasks = [
      { ...task, id: "T1", summary: "A", check },
      { ...task, id: "T2", summary: "B" },
    ]
    expect((await readDocument(toMarkdown(tasks))).tasks).toEqual(tasks)
  }
  await fc.assert(fc.asyncProperty(checks, holds), seeded(400))
})
