import { expect, test } from "bun:test"
import fc from "fast-check"
import { parse } from "jsonc-parser"
import { removeAt, setAt } from "../../src/cli/setup/jsonc.ts"

test.each([
  ['{"p": ["a"]}', '{"p": ["a", "x"]}'],
  ['{ "p": [ "a" ] }', '{ "p": [ "a", "x" ] }'],
  ['{"p": ["a",]}', '{"p": ["a", "x",]}'],
  ['{"p": [\n\t"a" // first\n]}', '{"p": [\n\t"a", // first\n\t"x"\n]}'],
  ['{"p": [\r\n  "a",\r\n  // "b",\r\n]}', '{"p": [\r\n  "a",\r\n  // "b",\r\n  "x",\r\n]}'],
  ['{"p": ["a" /* , */]}', '{"p": ["a", /* , */ "x"]}'],
  ['\ufeff{"n": {env:N}, "p": ["//"]}', '\ufeff{"n": {env:N}, "p": ["//", "x"]}'],
  ['{"p": [1], "p": [2]}', '{"p": [1], "p": [2, "x"]}'],
])("an item joins %j in its style, and leaves no trace", (before, after) => {
  expect(setAt(before, ["p", 1], '"x"')).toBe(after)
  expect(removeAt(after, ["p", 1])).toBe(before)
})

test.each([
  ["", '{\n  "p": ["x"]\n}\n'],
  ["// Mine", '// Mine\n{\n  "p": ["x"]\n}\n'],
  ["{}", '{\n  "p": ["x"]\n}'],
  ['{\n    "p": [\n        // none\n    ]\n}', '{\n    "p": [\n        // none\n        "x"\n    ]\n}'],
  ['{\n    "a": 1 // one\n}', '{\n    "a": 1, // one\n    "p": ["x"]\n}'],
])("what is missing in %j is made", (before, after) => {
  expect(setAt(before, ["p", 0], '"x"')).toBe(after)
})

test("whatever the layout, an edit changes one value and keeps every comment", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // c, ]\n", '/* " */')
  const list = fc
    .tuple(fc.array(fc.tuple(gap, gap), { minLength: 1, maxLength: 4 }), fc.constantFrom("", ","), gap)
    .map(([items, comma, end]) => `[${items.map(([a, b], at) => `${a}${at}${b}`).join(",")}${comma}${end}]`)
  const comments = (text) => text.match(/\/\/ c, ]|\/\* " \*\//g)
  const read = (text) => {
    const errors = []
    return { value: parse(text, errors, { allowTrailingComma: true }), errors, comments: comments(text) }
  }
  fc.assert(
    fc.property(list, fc.nat(), (text, number) => {
      const before = read(text)
      const { length } = before.value
      expect(read(setAt(text, [length], "9"))).toEqual({ ...before, value: [...before.value, 9] })
      const at = number % length
      expect(read(removeAt(text, [at]))).toEqual({ ...before, value: before.value.toSpliced(at, 1) })
    }),
    { seed: 1, numRuns: 1000 },
  )
})
