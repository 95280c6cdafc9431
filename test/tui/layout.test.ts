import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { width } from "../../src/common/text.ts"
import { progress } from "../../src/plan/model/progress.ts"
import { STATUSES } from "../../src/plan/model/task.ts"
import { planRows } from "../../src/plan/present/row.ts"
import { cut, line, spread, widthOf } from "../../src/tui/kit/line.ts"
import { excerpt } from "../../src/tui/tasks/excerpt.ts"
import { taskLines } from "../../src/tui/tasks/lines.ts"
import { task } from "../host/helpers.ts"

const seeded = { seed: 20261225, numRuns: 300 }
const textOf = ({ pieces }) => pieces.map(({ text }) => text).join("")
const words = fc.string({
  unit: fc.constantFrom(..."ab 漢字", "👩‍🔬", "\x1b[31m", "\n", "\u202e"),
  maxLength: 120,
  size: "max",
})

/** Each task lies below an earlier one, or at the top. */
const plans = fc
  .array(fc.tuple(fc.constantFrom(...STATUSES), fc.nat()), { minLength: 1, maxLength: 120, size: "max" })
  .map((picks) =>
    picks.map(([status, pick], index) =>
      task(`T${index}`, "Work", status, { parent_id: index && pick % 3 ? `T${pick % index}` : null }),
    ),
  )

describe("an excerpt", () => {
  test("fits its room, accounts for every task and shows the active one", () => {
    fc.assert(
      fc.property(plans, fc.integer({ min: 5, max: 30 }), (tasks, room) => {
        const shown = excerpt(planRows(tasks), room, () => 1)
        expect(shown.length).toBeLessThanOrEqual(room)
        const amounts = shown.map((row) => (typeof row === "number" ? row : 1 + row.folded))
        expect(amounts.reduce((sum, amount) => sum + amount)).toBe(tasks.length)
        const { active } = progress(tasks)
        if (active) expect(shown.map((row) => row.task)).toContain(active)
      }),
      seeded,
    )
  })

  test("folds finished groups before it leaves anything out", () => {
    const group = (id, status) => [task(id, id, status), task(`${id}.1`, id, status, { parent_id: id })]
    const shown = excerpt(planRows([...group("A", "done"), ...group("B", "pending")]), 3, () => 1)
    expect(shown.map((row) => `${row.task.id}+${row.folded}`)).toEqual(["A+1", "B+0", "B.1+0"])
  })
})

test("a task's lines never pass the edge or hold a control character", () => {
  const columns = fc.integer({ min: 20, max: 80 })
  fc.assert(
    fc.property(words, words, words, fc.nat(31), columns, (id, summary, remark, depth, columns) => {
      const lines = taskLines(
        { ...planRows([task(id, summary)]).rows[0], depth },
        { columns, mostLines: 2, tag: "high", remark },
      ).map(textOf)
      expect(lines.length).toBeLessThanOrEqual(4)
      expect(Math.max(...lines.map((text) => width(text)))).toBeLessThanOrEqual(columns)
      expect(lines.join("")).not.toMatch(/[\p{Cc}\u202e]/u)
    }),
    seeded,
  )
})

test("a line is cut with an ellipsis, and its right part keeps the edge", () => {
  expect(textOf(cut(line("Tasks ", "漢字漢字"), 10))).toBe("Tasks 漢…")
  const spaced = spread(line("A title that is too long"), line("3/4"), 12)
  expect([textOf(spaced), widthOf(spaced)]).toEqual(["A title… 3/4", 12])
})
