import { expect, test } from "bun:test"
import { change, sparkline } from "../../src/research/present/phrases.ts"

test("a far baseline does not flatten a sparkline", () => {
  expect(sparkline([203184, 22880, 20000, 18171], 24)).toBe("█▅▂▁")
  expect(sparkline([1, 900, 950, 1000], 24)).toBe("▁▅▆█")
  expect([[2, 1.5], [3, 3], [3]].map((values) => sparkline(values, 24))).toEqual(["█▁", "▄▄", "▄"])
})

test("only a fall to 0 is -100%", () => {
  expect([10, 0].map((value) => change(203184, value))).toEqual(["-99.9%", "-100%"])
})
