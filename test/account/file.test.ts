// The account of a file that no session has worked on, and the folding of what is long.
import { afterAll, expect, test } from "bun:test"
import { join } from "node:path"
import fc from "fast-check"
import { withoutRepeats } from "../../src/app/account/stints.ts"
import { byFolder } from "../../src/cli/summary/folders.ts"
import { sumOf } from "../../src/ledger/tally.ts"
import { logbook } from "../harness/cli.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
afterAll(home.remove)

test("what eight tasks have in common is said once, and a secret stays out of the Markdown", async () => {
  const cwd = home.project("alike")
  const run = (...args) => logbook(args, { env: home.env, cwd })
  const check = "API_KEY=made-up-0123456789abcdef test -f README.md"
  const lines = Array.from({ length: 8 }, (_, n) => `- [x] Part ${n}\n  - check: \`${check}\`\n`)
  write(join(cwd, "docs/PLAN.md"), lines.join(""))
  await run("verify", "docs/PLAN.md")

  const { stdout } = await run("summary", "docs/PLAN.md")
  expect(stdout).toContain("0 sessions\n8 of 8 tasks done · 8 proven\n")
  expect(stdout.match(/.*your check.*/g)).toEqual([`  Each: your check \`${check}\` passed on the present code`])
  const elsewhere = await logbook(["summary", join(cwd, "docs/PLAN.md"), "--markdown"], { env: home.env })
  expect(elsewhere.stdout).toContain("Each: your check `API_KEY=[masked] test -f README.md` passed on the present code")
  expect(await run("diff", "docs/PLAN.md")).toMatchObject({ code: 0, stdout: "" })
})

test.each(["summary", "diff", "report"])("%s refuses a file that is missing, or is no plan", async (command) => {
  const cwd = home.project(command)
  const refusal = (words) => ({ code: 64, stdout: "", stderr: expect.stringContaining(words) })
  expect(await logbook([command, "PLAN.md"], { env: home.env, cwd })).toMatchObject(refusal("does not exist"))
  expect(await logbook([command, "README.md"], { env: home.env, cwd })).toMatchObject(refusal("README.md"))
})

test("folded files fit their lines, and each is counted once", () => {
  const path = fc
    .array(fc.constantFrom(..."abcdefghijklmn"), { minLength: 1, maxLength: 4 })
    .map((steps) => steps.join("/"))
  fc.assert(
    fc.property(fc.uniqueArray(path, { minLength: 11, maxLength: 60 }), (paths) => {
      const items = byFolder(new Map(paths.sort().map((each) => [each, []])), 10)
      expect(items.length).toBeLessThanOrEqual(10)
      expect(items.reduce((sum, { text }) => sum + Number(/\d+/.exec(text)?.[0] ?? 1), 0)).toBe(paths.length)
    }),
    { seed: 21, numRuns: 100 },
  )
})

test("a subagent that has opened the file itself keeps its steps, and its parent is not charged for them too", () => {
  const step = (message, subagent) => ({ message, subagent, cost: 1, tokens: 0, seconds: 0 })
  const stint = (createdAt, steps) => ({ share: { createdAt }, steps, total: sumOf(steps) })
  const parent = stint("2026-03-01T10:00:00Z", [step("a"), step("b", "child"), step("c", "other")])
  const child = stint("2026-03-01T10:05:00Z", [step("b")])
  expect(withoutRepeats([child, parent]).map(({ total }) => total.cost)).toEqual([1, 2])
})
