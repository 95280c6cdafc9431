import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { Refusal } from "../../src/common/errors.ts"
import { atOnce } from "../../src/common/slices.ts"
import { readGoal } from "../../src/research/input/read-goal.ts"
import { readRunOutput } from "../../src/research/output/read-output.ts"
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
  const read = (output, wanted) =>
    Object.fromEntries([...atOnce(readRunOutput(output, wanted))].map(([key, found]) => [key, shown(found)]))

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
    ['{"train": {"loss": 1}, "val": {"loss": 2}}\ndone', { "train.loss": 1, "val.loss": 2 }],
    ['{"loss": 1}\n(node:123) ExperimentalWarning: SQLite', { loss: 1 }],
    ['{"loss": 1}\nloss: 2', { loss: 2 }],
    ['loss: 9\r\n{\r\n  "loss": 1,\r\n  "val": {\r\n    "acc": 0.9\r\n  }\r\n}\r\n', { loss: 1, "val.acc": 0.9 }],
    ['loss: 0.3\nacc: 1\n{"loss": NaN, "acc":null}', { loss: "?NaN", acc: "?null" }],
    [
      "real\t1m2.5s\nbuild: 1 min 30 s\ntrain: 1h 5min\nwait: 5 min",
      { real: "62.5 s", build: "90 s", train: "3900 s", wait: "5 min" },
    ],
    ["latency: 12.3 ± 0.4 ms\nacc: 0.91 +/- 0.01", { latency: "12.3 ms", acc: 0.91 }],
    ["size: 1 234 567 bytes\nwidths: 128 256", { size: "?1 234", widths: "?128 256" }],
    [
      "time (ms): 12\nloss (train): 1\nloss (val): 2\ncost: $0.31",
      { time: "12 ms", loss_train: 1, loss_val: 2, cost: 0.31 },
    ],
    [
      "2026-01-02 12:00:00,123 INFO auc: 0.7\n[12:00:01] INFO acc: 0.9\nINFO:root:f1: 0.8",
      { auc: 0.7, acc: 0.9, f1: 0.8 },
    ],
    ["{'loss': np.float64(0.31)}\nacc: tensor(0.9000, device='cuda:0')", { loss: 0.31, acc: 0.9 }],
    ["| metric | value |\n| loss | 0.31 |\n│ test_acc │ 0.91 │", { loss: 0.31, test_acc: 0.91 }],
    [
      "Epoch 1:  10%|█ | 1/10 [00:01<00:09, loss=0.9]\rEpoch 1: 100%|██| 10/10 [00:10<00:00,  9.50it/s, loss=0.3]",
      { loss: 0.3 },
    ],
    ["tests/test_a.py ..F [100%]\n===== 1 failed, 11 passed in 0.52s =====", { failed: 1, passed: 11 }],
    [
      "  Time (mean ± σ):     102.3 ms ±   1.2 ms    [User: 80.1 ms, System: 20.3 ms]\n  Range (min … max):   100.1 ms … 105.9 ms    28 runs",
      { Time: "102.3 ms", User: "80.1 ms", System: "20.3 ms" },
    ],
    ["Tests:  1 failed, 11 passed, 12 total\ncase 3 failed", { failed: 1, passed: 11 }],
    ["failed: 3 passed: 5\nloss (val): nan", { failed: 3, passed: 5, loss_val: "?nan" }],
    ["fib 20     time:   [26.029 µs 26.251 µs 26.505 µs]", { time: "26.251 µs" }],
    [
      "BenchmarkFib-8   \t 3000000\t   412 ns/op\t  16 B/op",
      { BenchmarkFib: "412 ns/op", "BenchmarkFib_B/op": "16 B/op" },
    ],
  ])("%j", (output, numbers) => {
    expect(read(output)).toEqual(numbers)
  })

  test("has a name of several words without a sign only if the goal asks for it", () => {
    const line = "step 2000: train loss 1.76, val loss 1.88"
    expect(read(line)).toEqual({})
    expect(read(line, ["val_loss", "train_loss"])).toEqual({ train_loss: 1.76, val_loss: 1.88 })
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
    "1m",
    "±",
    "(s)",
    "|",
    "\x1b[",
    "__proto__",
  ])

  test("gives only finite numbers, whatever it is", () => {
    const check = (text) =>
      [...atOnce(readRunOutput(text)).values()].every(
        (found) => typeof found === "string" || Number.isFinite(found.value),
      )
    fc.assert(fc.property(noise, check), SEEDED)
  })

  test("gives a printed number back, in each form and among any other lines", () => {
    const form = fc.constantFrom("K V", "K: V", "K=V", "METRIC K=V", "step 1, K: V", "\tK\t\tV")
    const check = (before, after, key, value, line) =>
      void expect(read(`${before}\n${line.replace("K", key).replace("V", value)}\n${after}`)[key]).toBe(value)
    fc.assert(fc.property(noise, noise, name, number, form, check), SEEDED)
  })
})
