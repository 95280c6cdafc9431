import { afterAll, expect, test } from "bun:test"
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import fc from "fast-check"
import { CountsReader } from "../../src/proof/output/counts.ts"
import { readOutput } from "../../src/proof/output/read.ts"
import { countsText } from "../../src/proof/present/counts.ts"
import { seeded } from "../plan/support.ts"

function countsIn(output) {
  const reader = new CountsReader()
  for (const line of output.split("\n")) reader.read(line)
  return reader.counts
}

const SAMPLES = join(import.meta.dir, "../samples/runners")
const sample = (name: string) => readFileSync(join(SAMPLES, name), "utf8")
const counts = (passed: number, failed: number, skipped: number) => ({ passed, failed, skipped })
const CASES = {
  pass: counts(2, 0, 0),
  fail: counts(1, 1, 0),
  skip: counts(1, 0, 2),
  "all-skipped": counts(0, 0, 2),
  none: counts(0, 0, 0),
  filtered: counts(0, 0, 0),
  "named-as-files": counts(2, 0, 0),
}

function expected(name: string) {
  const [runner, kind] = name.split(".")
  if (runner === "go" && kind !== "none" && kind !== "filtered") return undefined
  return runner.startsWith("node20") && kind === "filtered" ? CASES["all-skipped"] : CASES[kind]
}

const names = readdirSync(SAMPLES)
const folder = mkdtempSync(join(tmpdir(), "logbook-output-"))
afterAll(() => rmSync(folder, { recursive: true }))

test.each(names)("%s is counted, also in colour and with CRLF", (name) => {
  expect(countsIn(sample(name))).toEqual(expected(name))
  expect(
    countsIn(
      sample(name)
        .replace(/\d+ \w+/g, "\x1b[32m$&\x1b[0m")
        .replaceAll("\n", "\r\n"),
    ),
  ).toEqual(expected(name))
})

test("several runs add up", () => {
  const holds = (chosen: string[]) => {
    const sum = (kind: string) => chosen.reduce((total, name) => total + expected(name)[kind], 0)
    expect(countsIn(chosen.map(sample).join("\n"))).toEqual(counts(sum("passed"), sum("failed"), sum("skipped")))
  }
  fc.assert(fc.property(fc.array(fc.constantFrom(...names.filter(expected)), { minLength: 1 }), holds), seeded(300))
})

test("a workspace's name before each line does not matter", () => {
  expect(countsIn(sample("vitest.skip.txt").replace(/^/gm, "packages/web test: "))).toEqual(CASES.skip)
})

test.each(["", "12 passed", "3 pass\n0 fail", "ok 1 - a\n# pass 1", "Found 2 errors in 3s", "2 errors in 1 file"])(
  "%j is no runner's",
  (output) => expect(countsIn(output)).toBeUndefined(),
)

test("counts in words", () => {
  expect(countsText(counts(82, 0, 1))).toBe("82 passed, 1 skipped")
  expect(countsText(counts(0, 1200, 0))).toBe("1,200 failed")
  expect(countsText(counts(0, 0, 0))).toBe("no tests ran")
})

test("a pass with counts needs no text", async () => {
  const output = await readOutput({ exit: 0, output: sample("node20-tap.pass.txt"), truncated: false })
  expect(output).toEqual({ text: "", whole: false, counts: CASES.pass })
})

test("a truncated output is counted from its file, or not at all", async () => {
  const outputFile = join(folder, "two")
  const result = { exit: 0, output: sample("jest.pass.txt"), truncated: true, outputFile }
  expect((await readOutput(result)).counts).toBeUndefined()
  writeFileSync(outputFile, sample("mocha.skip.txt") + result.output)
  expect((await readOutput(result)).counts).toEqual(counts(3, 0, 2))
})

test("a failing line near the end of 40 MB is shown, even after early noise", async () => {
  const outputFile = join(folder, "huge")
  const filler = `${"x".repeat(999)}\n`
  const start = "error: expected by a test\n".repeat(500)
  writeFileSync(outputFile, `${start}${filler.repeat(42_000)}not ok 7 - dates\n${filler.repeat(100)}`)
  const { text } = await readOutput({ exit: 1, output: filler.repeat(20), truncated: true, outputFile })
  expect(text).toContain("…\nnot ok 7 - dates")
})
