import { expect, test } from "bun:test"
import fc from "fast-check"
import { standing } from "../../src/proof/standing.ts"
import { seeded, task } from "../plan/support.ts"

const files = fc.constantFrom("a", "b", "c")
const run = fc.record({
  command: fc.constantFrom("make one", "make two"),
  worktree: fc.constantFrom("here", "there"),
  files: fc.option(files, { nil: undefined }),
  exit: fc.constantFrom(0, 0, 1, null),
  counts: fc.constantFrom(undefined, { passed: 1, failed: 0, skipped: 0 }, { passed: 0, failed: 0, skipped: 1 }),
  isOwn: fc.boolean(),
})

function standingOf(fields, runs, present) {
  const of = (command) => runs.filter((each) => each.command === command)
  const code = { worktree: "here", wasRunOn: (each) => each.files === present }
  return standing(task("T1", "Work", fields), { of, speaksFor: ({ isOwn }) => isOwn }, code)?.standing ?? null
}

test("a task is proven just when the latest run of each command on the present code passed with a test", () => {
  const checks = fc.constantFrom("make one", "make one\nmake two")
  const holds = (check, runs, present) => {
    const isProven = check.split("\n").every((command) => {
      const last = runs.findLast((each) => each.command === command && each.files === present)
      return last?.exit === 0 && last.counts?.passed !== 0
    })
    expect(standingOf({ status: "done", check }, runs, present) === "proven").toBe(isProven)
    expect(standingOf({ status: "in_progress", check }, runs, present)).toBeNull()
    expect(standingOf({ status: "done", check: `${check} || true` }, runs, present)).not.toBe("proven")
  }
  fc.assert(fc.property(checks, fc.array(run, { maxLength: 8 }), files, holds), seeded(500))
})

test.each([
  ["passed_earlier", [{ exit: 0, isOwn: true }]],
  ["claimed", [{ exit: 0, isOwn: false }]],
  ["failing", [{ exit: 0, isOwn: true }, { exit: 1 }]],
  [
    "passed_earlier",
    [
      { exit: 0, isOwn: true },
      { exit: 1, worktree: "there" },
    ],
  ],
  ["proven", [{ exit: 0, files: "now" }, { exit: 1 }]],
  [
    "failing",
    [
      { exit: 1, files: "now", worktree: "there" },
      { exit: 0, isOwn: true },
    ],
  ],
])("it is %s after %j", (expected, runs) => {
  const whole = runs.map((each) => ({ command: "make", worktree: "here", files: "then", ...each }))
  expect(standingOf({ status: "done", check: "make" }, whole, "now")).toBe(expected)
})
