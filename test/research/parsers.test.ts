import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { Refusal } from "../../src/common/errors.ts"
import { atOnce } from "../../src/common/slices.ts"
import { readGoal } from "../../src/research/input/read-goal.ts"
import { readOutput } from "../../src/research/input/read-output.ts"
import { goalText } from "../../src/research/present/phrases.ts"

const SEEDED = { seed: 15, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) }
const name = fc.stringMatching(/^[a-z]{1,8}_[a-z0-9]{1,4}$/)
const number = fc.double({ min: -1e30, max: 1e30, noNaN: true }).map((value) => value + 0)
const jumble = (pieces) =>
  fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 3 })), { maxLength: 30 })
    .map((all) => all.join(""))

describe("a goal", () => {
  test.each([
    ["min length, time < 2000", "min length, time < 2000"],
    ["Maximize val/acc subject to memory ≤ 8 GB and p95_ms<50.", "max val/acc, memory <= 8 GB, p95_ms < 50"],
    ["loss lower; recall >= 0.95", "min loss, recall >= 0.95"],
    ["min: size,tokens < 1,000,000", "min size, tokens < 1000000"],
  ])("%s", (text, canonical) => {
    expect(goalText(readGoal(text))).toBe(canonical)
  })

  test.each([
    "",
    "loss",
    "make it fast",
    "min loss, max acc",
    "min loss, time < soon",
    "min x, time < 2,000",
    "min x, 1 < y < 3",
    "min x, y = 3",
  ])("%j is refused with an example", (text) => {
    expect(() => readGoal(text)).toThrow('such as "min loss, time < 2000"')
  })

  test("reads back as it is written", () => {
    const limit = fc.record({ metric: name, is: fc.constantFrom("<", "<=", ">", ">="), value: number })
    const goal = fc.record({
      metric: name,
      better: fc.constantFrom("lower", "higher"),
      limits: fc.array(limit, { maxLength: 4 }),
    })
    fc.assert(
      fc.property(goal, (given) => void expect(readGoal(goalText(given))).toEqual(given)),
      SEEDED,
    )
  })

  test("is read or refused, whatever the text", () => {
    const text = jumble(["min ", "max ", "loss", ", ", " and ", "<", ">=", " ", "1", "e999", ".", "ms", "__proto__"])
    const check = (start, rest) => {
      try {
        for (const { value } of readGoal(start + rest).limits) expect(Number.isFinite(value)).toBe(true)
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal)
      }
    }
    fc.assert(fc.property(fc.constantFrom("", "min a, b < "), text, check), SEEDED)
  })
})

describe("output", () => {
  const shown = (found) =>
    typeof found === "string" ? `?${found}` : found.unit ? `${found.value} ${found.unit}` : found.value
  const read = (output) =>
    Object.fromEntries([...atOnce(readOutput(output))].map(([key, found]) => [key, shown(found)]))

  test.each([
    ["loss 0.31\ntime: 12 ms\nacc=0.9\nMETRIC top1=7", { loss: 0.31, time: "12 ms", acc: 0.9, top1: 7 }],
    ['starting\n{"loss": 0.5, "val": {"acc": "90%"}, "name": "x"}\n\n', { loss: 0.5, "val.acc": "90 %" }],
    ["val_bpb:          0.997900\r\npeak_vram_mb:     45060.2\r\n", { val_bpb: 0.9979, peak_vram_mb: 45060.2 }],
    ["epoch 3 | loss: 0.31, acc: 0.9 (lr=1e-3)", { epoch: 3, loss: 0.31, acc: 0.9, lr: 0.001 }],
    ["length 18171 time 1500ms", { length: 18171, time: "1500 ms" }],
    ["step=5 loss=0.2 speed = 3 it/s", { step: 5, loss: 0.2, speed: "3 it/s" }],
    ["  ✓ Total time: 1.5 s.\nRate: 60 frames", { Total_time: "1.5 s", Rate: "60 frames" }],
    ["[INFO] result: loss=2\nscore:7", { loss: 2, score: 7 }],
    ["{'loss': 0.5, 'epoch': 1.0}", { loss: 0.5, epoch: 1 }],
    ["\x1b[32mloss\x1b[0m: \x1b[1m-2\x1b[0m", { loss: -2 }],
    ["loss 3\rloss 2\rloss 1", { loss: 1 }],
    ["METRIC loss=1\nloss: 9", { loss: 1 }],
    ["loss: 0.3\nloss: NaN\nlength 203,184", { loss: "?NaN", length: "?203,184" }],
    ["Ran 5 tests\nversion 1.2.3\nat main.js:12\ndate: 2026-01-02\nstep 3/10\nstarted 12:30\n42", {}],
    ['{"train": {"loss": 1}, "val": {"loss": 2}}\ndone', {}],
  ])("%j", (output, numbers) => {
    expect(read(output)).toEqual(numbers)
  })

  const noise = jumble([
    "\n",
    "\r",
    " ",
    ":",
    "=",
    ", ",
    "METRIC ",
    "loss",
    "1",
    "-",
    "e308",
    "ms",
    "{",
    "}",
    '"',
    "nan",
    "\x1b[",
    "__proto__",
  ])

  test("gives only finite numbers, whatever it is", () => {
    const check = (text) =>
      [...atOnce(readOutput(text)).values()].every((found) => typeof found === "string" || Number.isFinite(found.value))
    fc.assert(fc.property(noise, check), SEEDED)
  })

  test("gives a printed number back, in each form and among any other lines", () => {
    const form = fc.constantFrom("K V", "K: V", "K=V", "METRIC K=V", "step 1, K: V", "\tK\t\tV")
    const check = (before, after, key, value, line) =>
      void expect(read(`${before}\n${line.replace("K", key).replace("V", value)}\n${after}`)[key]).toBe(value)
    fc.assert(fc.property(noise, noise, name, number, form, check), SEEDED)
  })
})
