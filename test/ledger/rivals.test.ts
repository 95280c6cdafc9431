import { expect, test } from "bun:test"
import { onlyMerges } from "../../src/ledger/merge-command.ts"
import { whoseFile } from "../../src/ledger/rivals.ts"
import { withoutBinaryData } from "../../src/ledger/snapshots.ts"

const FILE = "src/a+b.ts"
const step = (endedAt, command, edited = []) => ({
  message: `${endedAt}`,
  startedAt: 0,
  endedAt,
  edited,
  commands: command ? [command] : [],
  changed: [FILE],
})

test.each([
  ["an edit goes before a command that names it", step(9, "", [FILE]), step(8, `cat ${FILE}`), "ours"],
  ["a command that names it goes before another", step(9, "touch a+b.ts"), step(8, "touch data+b.ts"), "ours"],
  ["the first of two commands to end keeps it, as contested", step(8, "make"), step(9, "npm test"), "contested"],
])("of two steps at once, one has the file: %s", (_, one, other, verdict) => {
  expect([whoseFile(FILE, 5, one, [other]), whoseFile(FILE, 5, other, [one])]).toEqual([verdict, "theirs"])
})

test("a step that had ended when the file was saved is no rival", () => {
  expect(whoseFile(FILE, 5, step(9, "make"), [step(4, "", [FILE])])).toBe("ours")
})

test.each([
  ["git -C app pull --rebase 2>&1 | tail -3", true],
  ['git merge --squash side && git commit -m "a; b"', true],
  ["git merge side && npm run format", false],
  ["git merge side > merge.log", false],
  ['git commit -m "merge the lists"', false],
])("%s only merges: %p", (command, expected) => expect(onlyMerges(command)).toBe(expected))

test("a person is shown no binary data", () => {
  const data = "GIT binary patch\nliteral 3\nKcmYdfNCE%>hycU@\n\nliteral 0\nHcmV?d00001\n\n"
  expect(withoutBinaryData(`diff --git a/x b/x\n${data}diff --git a/y b/y\n`)).toBe(
    "diff --git a/x b/x\nBinary file changed\ndiff --git a/y b/y\n",
  )
})
