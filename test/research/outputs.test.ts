// What `research_run` reads from real tools' outputs. The samples were printed by those tools.
import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { benchIn } from "./bench.ts"
import { projects, sample } from "./project.ts"

const { project } = projects()
const outsideGit = () => benchIn(project, project().directory)
const measure = (output, goal) => outsideGit().measure(output, { goal })
const printedBy = (tool) => sample(`outputs/${tool}.txt`)

describe("the goal's metric", () => {
  test.each([
    ["go-bench", "min BenchmarkSort/size=1000", "376.1 ns/op"],
    ["go-bench", "min BenchmarkSort/size", "376.1 ns/op"],
    ["go-bench", "min ns/op", "376.1 ns/op"],
    ["go-bench", "min B/op", "48 B/op"],
    ["cargo-bench", "min sort", "1041.05 ns/iter"],
    ["cargo-bench", "min fill", "2715.34 ns/iter"],
    ["hyperfine", "min time", "12.4 ms"],
    ["hyperfine-two", "min sleep_0.01_Time", "12.3 ms"],
    ["zsh-time", "min real", "0.103 s"],
    ["zsh-time", "min total", "0.103 s"],
    ["gnu-time", "min elapsed", "0.1 s"],
    ["gnu-time", "min maxresident", "1580 KiB"],
    ["gnu-time-v", "min real", "0.1 s"],
    ["vitest", "min failed", "1"],
    ["vitest-bench", "max built_in_hz", "11387.7"],
    ["vitest-bench", "min built_in_mean", "0.0878 ms"],
    ["pytest-benchmark", "min test_sum_median", "933.6 ns"],
    ["pytest-benchmark", "max test_sort_ops", "86527.5 ops/s"],
    ["pytest-benchmark", "min failed", "0"],
    ["pytest-benchmark-one", "min mean", "11.0706 us"],
    ["wrk", "min latency_avg", "584.85 us"],
    ["wrk", "min p99", "6.54 ms"],
    ["wrk", "max requests/sec", "7773.5"],
  ])("from %s, for %s, is %s", async (tool, goal, value) => {
    expect(await measure(printedBy(tool), goal)).toBe(`E1: ${goal.slice(4)} ${value} is the baseline.`)
  })

  test.each([
    ["length 90 m", "min length", "90 m"],
    ["length 90 m time 12 ms", "min length", "90 m"],
    ["length 1,234,567", "min length", "1234567"],
    ["2 passed", "min failed", "0"],
    ["1 failed | 4 passed (5)", "min failed", "1"],
    ["val loss=0.5\ntrain loss=0.1", "min val_loss", "0.5"],
    ["[val] acc=0.7 loss=0.5\n[train] acc=0.9 loss=0.1", "min val_loss", "0.5"],
    ["val loss=0.5\ntrain loss=0.1\nMETRIC loss=0.3", "min loss", "0.3"],
    ["step 9/10 loss=0.5\nfinal loss=0.3", "min loss", "0.3"],
    ["[trainer] loss=0.3 val_loss=0.4", "min loss", "0.3"],
    ["val loss=0.5\nval loss=0.4", "min loss", "0.4"],
    ["epoch  loss  acc\n1      0.9   0.5\n2      0.4   0.8", "min loss", "0.4"],
    ["| model | time (ms) | note |\n|---|---|---|\n| ours | 12 | warm |", "min time", "12 ms"],
    [JSON.stringify({ rows: Array(100_000).fill(0.125), loss: 0.25 }), "min loss", "0.25"],
  ])("in output %#, for $1", async (output, goal, value) => {
    expect(await measure(output, goal)).toBe(`E1: ${goal.slice(4)} ${value} is the baseline.`)
  })

  test.each([
    ["val loss=0.5\ntrain loss=0.1", "min loss", "val_loss or train_loss"],
    ["val loss: 0.5\ntrain loss=0.1", "min loss", "train_loss or val_loss"],
    ["val | loss 0.5\ntrain | loss 0.1", "min loss", "val_loss or train_loss"],
    ["loss=0.9\nEvaluation: loss=0.3", "min loss", "Evaluation_loss"],
    ["size 3\nload time=5\nsave time=7", "min size, time < 6", "load_time or save_time"],
    ["fib  time:   [1 ps 2 ps 3 ps]\nsort  time:   [4 ns 5 ns 6 ns]", "min time", "fib_time or sort_time"],
    [printedBy("hyperfine-two"), "min time", "sleep_0.01_Time or "],
    [printedBy("vitest-bench"), "min mean", "built_in_mean or reverse_mean"],
    [printedBy("cargo-bench"), "min ns/iter", "large.fill or sort"],
    [printedBy("wrk"), "min latency", "Latency_Avg or Latency_Stdev"],
  ])("is not guessed in ambiguous output %#", async (output, goal, names) => {
    const { measure, experiments } = outsideGit()
    const [, metric, among] = /^E1 failed: (\S+) could mean (.*)\. Give the one/.exec(await measure(output, { goal }))
    expect(among).toContain(names)
    expect(experiments()[0].metrics).not.toHaveProperty([metric])
  })
})

test("a command that a tool quotes gives no metric", async () => {
  const { measure, experiments } = outsideGit()
  await measure(printedBy("hyperfine").replace("sleep 0.01", "POP=50 ./bench --size 3"))
  await measure(printedBy("go-bench"))
  const bench = "BenchmarkSort/size=1000"
  expect(experiments().map(({ metrics }) => Object.keys(metrics))).toEqual([
    ["Time", "User", "System", "wall_s"],
    [bench, `${bench}_B/op`, `${bench}_allocs/op`, "wall_s"],
  ])
})

test("picoseconds compare with nanoseconds", async () => {
  const { measure } = outsideGit()
  await measure("fib  time:   [1.1 ns 1.2 ns 1.3 ns]", { goal: "min time" })
  expect(await measure("fib  time:   [590 ps 600 ps 610 ps]")).toContain("time 0.6 ns is a new best: -50.0%")
})

test("a runner's exit for failed tests is a result only where the goal counts them, and some passed", async () => {
  const failing = (output) => () => ({ exit: 1, output })
  expect(await measure(failing(printedBy("vitest")), "min failed")).toBe("E1: failed 1 is the baseline.")
  expect(await measure(failing(printedBy("vitest")), "min Duration")).toContain("failed: it exited with 1")
  expect(await measure(failing("1 error in 0.05s"), "min failed")).toContain("failed: it exited with 1")
  expect(await measure("test result: ok. 0 passed; 0 failed; 0 ignored;", "min failed")).toContain("E1 failed")
})

test("output past the limit names it", async () => {
  const outputFile = join(project().directory, "output")
  write(outputFile, JSON.stringify({ loss: 1, rows: "x".repeat(5 << 20) }))
  expect(await measure(() => ({ output: "x", truncated: true, outputFile }), "min loss")).toContain("last 4 MB")
})

test("repeats show the median run's output", async () => {
  const outputs = [5, 1, 9].map((loss) => `seed ${loss}0\nloss ${loss}`)
  expect(await outsideGit().answer(outputs, { goal: "min loss" })).toStartWith("seed 50\nloss 5\nE1: loss 5 (median")
})
