import { expect, test } from "bun:test"
import fc from "fast-check"
import { bar, pad, plain, truncate, width, wrap } from "../../src/common/text.ts"
import { clip, count, duration, some } from "../../src/common/words.ts"

const seeded = { seed: 2026, numRuns: 300 }
const texts = fc.string({
  unit: fc.constantFrom("a", "word", " ", "漢", "🙂", "👩‍👩‍👧", "e\u0301", "🇯🇵", "❤️"),
  maxLength: 40,
  size: "max",
})

test("plain text has no escape sequences, control characters or overrides", () => {
  expect(plain("\x1b[1;31mred\x1b[0m\r\n\tnext\x1b]8;;https://example.com\x1b\\ link\x9b2J\u202e\0")).toBe(
    "red next link",
  )
  expect(plain("👩‍👩‍👧 家族")).toBe("👩‍👩‍👧 家族")
  const hostile = fc.string({ unit: fc.constantFrom(..."\x1b\x9b\x9d\x07[]m1;\\\n\u2028a") })
  fc.assert(
    fc.property(hostile, (text) => !/[\p{Cc}\u2028]/u.test(plain(text))),
    seeded,
  )
})

test("width is what a terminal shows", () => {
  expect(["abc", "漢字", "🙂", "👩‍👩‍👧", "e\u0301", "🇯🇵", "❤️", "ｱ", "한"].map((text) => width(text))).toEqual([
    3, 4, 2, 2, 1, 2, 2, 1, 2,
  ])
  expect(pad("漢", 4)).toBe("漢  ")
})

test("truncate cuts between characters and marks the cut", () => {
  expect([6, 5, 4, 1, 0].map((columns) => truncate("漢字👩‍👩‍👧", columns))).toEqual([
    "漢字👩‍👩‍👧",
    "漢字…",
    "漢…",
    "…",
    "",
  ])
})

test("wrap breaks at spaces where it can, and cuts after the last line", () => {
  expect(wrap("one two three four", 9)).toEqual(["one two", "three", "four"])
  expect(wrap("one two three four", 9, 2)).toEqual(["one two", "three fo…"])
  expect(wrap("a src/very/long/path", 10)).toEqual(["a src/very", "/long/path"])
  expect(wrap("any length at all", Number.POSITIVE_INFINITY)).toEqual(["any length at all"])
})

test("wrapped lines fit, and lose nothing but spaces", () => {
  const check = (text, columns) => {
    const lines = wrap(plain(text), columns)
    for (const line of [...lines, ...wrap(plain(text), columns, 2)]) expect(width(line)).toBeLessThanOrEqual(columns)
    expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""))
  }
  fc.assert(fc.property(texts, fc.integer({ min: 2, max: 30 }), check), seeded)
})

test("a bar shows any progress, and is full only when all is done", () => {
  const filled = [0, 1, 99, 100].map((done) => bar(done, 100, 10).map((part) => part.length))
  expect(filled).toEqual([
    [0, 10],
    [1, 9],
    [9, 1],
    [10, 0],
  ])
  expect(bar(0, 0, 2)).toEqual(["", "──"])
})

test("clip keeps whole characters within a number of bytes", () => {
  const check = (text, limit) => Buffer.byteLength(clip(text, limit)) <= limit && clip(text, limit).isWellFormed()
  fc.assert(fc.property(texts, fc.integer({ min: 3, max: 40 }), check), seeded)
  expect([clip("漢字漢", 9), clip("漢字漢", 8)]).toEqual(["漢字漢", "漢…"])
})

test("amounts read as people say them", () => {
  expect([count(1, "task"), count(2000, "task"), some(["a", "b", "c"], 2)]).toEqual([
    "1 task",
    "2,000 tasks",
    "a, b, and 1 more",
  ])
  expect([-5, 59_600, 3_600_000, 5_400_000, 2e8].map(duration)).toEqual(["0s", "1m", "1h", "1h 30m", "2d"])
})
