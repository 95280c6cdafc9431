// No result is overwritten, turned round or compared with what it cannot be compared with.
import { describe, expect, test } from "bun:test"
import { readNotebook } from "../../src/app/research/load.ts"
import { researchTools } from "../../src/app/tools/research.ts"
import { FIELDS } from "../../src/research/journal/event.ts"
import { notebookJSON } from "../../src/research/present/export.ts"
import { journal, projects } from "./project.ts"

const { project } = projects()
const json = (directory) => notebookJSON(readNotebook(directory))
const end = (metrics, rest) => ({ type: "experiment_end", name: "run", status: "success", metrics, ...rest })
const results = (directory) =>
  json(directory).experiments.map(({ id, name, status, metrics }) => `${id} ${name} ${status} ${metrics.loss}`)

describe("a finished experiment", () => {
  test("started again is a new run, which an end with the old id finds", async () => {
    const { directory, log, run } = project()
    await run("small", 2, { params: { lr: 1 } })
    const start = { type: "experiment_start", id: "E1", name: "large", params: { lr: 2 } }
    expect(await log(start)).toBe("Logged experiment_start E2. E1 has already ended, so this is a new run.")
    await log({ type: "experiment_end", experiment_id: "E1", metrics: { loss: 1 } })
    await log(end({ loss: 3 }, { experiment_id: "E1", name: "huge" }))
    expect(results(directory)).toEqual(["E1 small success 2", "E2 large success 1", "E3 huge success 3"])
  })

  test("is not touched by another session's end or value, unless that discards it", async () => {
    const { directory, log, run } = project()
    await run("baseline", 2)
    expect(await log({ type: "experiment_end", experiment_id: "E1", status: "failure" }, "ses_b")).toContain(
      "another session's run",
    )
    await log({ type: "metric", experiment_id: "E1", key: "loss", value: 0 }, "ses_b")
    expect(results(directory)).toEqual(["E1 baseline success 2", "E2 E2 failure undefined"])
    await log({ type: "experiment_end", experiment_id: "E1", status: "discarded" }, "ses_b")
    expect(json(directory).experiments[0]).toMatchObject({ status: "failure", discarded: true })
  })

  test("takes the parameters and numbers that it lacks, unless a number contradicts it", async () => {
    const { directory, log, run } = project()
    for (const name of ["first", "second"]) await run(name, 2)
    await log({ type: "experiment_end", experiment_id: "E1", params: { lr: 1 }, metrics: { loss: 2, acc: 1 } })
    await log({ type: "experiment_end", experiment_id: "E2", params: { lr: 1 }, metrics: { loss: 1 } })
    expect(results(directory)).toEqual(["E1 first success 2", "E2 second success 2", "E3 E3 success 1"])
    expect(json(directory).experiments[0]).toMatchObject({ params: { lr: 1 }, metrics: { acc: 1 } })
  })

  test("is whole in a journal that reuses its id", () => {
    const { directory, save } = project()
    const lines = [1, 2].flatMap((loss) => [
      { type: "experiment_start", id: "E1", name: `run${loss}` },
      { type: "experiment_end", experiment_id: "E1", status: "success", metrics: { loss } },
    ])
    save(lines.map((line) => `${JSON.stringify(line)}\n`).join(""))
    expect(results(directory)).toEqual(["E1 run1 success 1", "E1 run2 success 2"])
  })
})

test("a direction changes only when its metric is named", async () => {
  const { directory, log, run } = project()
  await run("baseline", 1)
  for (const metrics of [{ loss: 4, acc: 0.9 }, { acc: "NaN", loss: 4 }, { loss: 4 }]) {
    expect(await log(end(metrics, { better: "higher" }))).toContain("loss 4 is worse than the best")
  }
  await log({ type: "metric", key: "loss", better: "higher" })
  expect(json(directory).metrics.loss).toMatchObject({ better: "higher", best: { value: 4 } })
})

test("better passes over a remark among the metrics, but not over a metric that is NaN", async () => {
  const { directory, log } = project()
  await log(end({ device: "cuda", loss: 4 }, { better: "lower" }))
  await log(end({ acc: "NaN", time: 4 }, { better: "higher" }))
  expect(json(directory).metrics).toMatchObject({ loss: { better: "lower" }, time: { better: null } })
})

describe("units", () => {
  async function after(key, values) {
    const { directory, log } = project()
    let answer
    for (const value of values) answer = await log(end({ [key]: value }, { better: "lower" }))
    const metrics = Object.entries(json(directory).metrics)
    return { answer, bests: Object.fromEntries(metrics.map(([label, { best }]) => [label, best.value])) }
  }

  test.each([
    ["size", [900, "1.2k"], 900],
    ["size", ["1.2k", 900], 900],
    ["size", [900_000, "1.2M"], 900_000],
    ["time", ["3 s", "2 sec", "2500 ms"], 2],
    ["time", ["1500 ms", "1.1 s"], 1100],
    ["heap", ["1 GiB", "512 MiB"], 0.5],
    ["rate", ["2 MB/s", "60 MB/min"], 1],
    ["p95_ms", [3000, "4 s"], 3000],
    ["time", ["30 ms", 20], 20],
    ["time", [3000, "2900 ms", 100], 100],
    ["errors", [9, "8%"], 8],
  ])("%s: %j is one metric", async (key, values, best) => {
    expect((await after(key, values)).bests).toEqual({ [key]: best })
  })

  test.each([
    [[3000, "4 s"], { time: 3000, "time (s)": 4 }],
    [[20, "5 min"], { time: 20, "time (min)": 5 }],
    [["3000 ms", 4], { time: 3000, "time (no unit)": 4 }],
    [[0.9, "91%"], { time: 0.9, "time (%)": 91 }],
    [["3 s", "2 MB"], { time: 3, "time (MB)": 2 }],
  ])("%j are not compared, and the answer says so", async (values, expected) => {
    const { answer, bests } = await after("time", values)
    expect(bests).toEqual(expected)
    expect(answer).toContain("is not compared with the earlier values")
    expect(answer).not.toContain("new best")
  })

  test("bare numbers are in the unit that was declared, however far apart", async () => {
    const { directory, log } = project()
    await log({ type: "metric", key: "time", unit: "ms", better: "lower" })
    await log(end({ time: "3 s" }))
    expect(await log(end({ time: 20 }))).toMatch(/time 20 ms is a new best: [^ ]* from 3000 ms by E1 "run"\.$/)
    expect(Object.keys(json(directory).metrics)).toEqual(["time"])
  })

  test("a value's own unit is converted to the one that is named, or else kept", async () => {
    const { directory, log } = project()
    await log({ type: "metric", key: "time", value: "3 s", unit: "ms" })
    expect(await log({ type: "metric", key: "heap", value: "3 GB", unit: "ms" })).toContain('left out the unit "ms"')
    expect(journal(directory).slice(1)).toMatchObject([
      { value: 3000, unit: "ms" },
      { value: 3, unit: "GB" },
    ])
  })
})

test("a parameter that is text stays text", async () => {
  const { directory, log } = project()
  for (const params of [{ python: 3.1 }, { python: "3.10" }, "python=3.100"]) {
    expect(await log({ type: "experiment_start", name: "run", params })).not.toContain("Already")
  }
  expect(json(directory).experiments.map(({ params }) => params.python)).toEqual([3.1, "3.10", "3.100"])
})

test("the baseline is the first experiment that started", async () => {
  const { directory, log } = project()
  for (const name of ["baseline", "variant"]) await log({ type: "experiment_start", name })
  const finish = (experiment_id, acc) =>
    log({ type: "experiment_end", experiment_id, metrics: { acc }, better: "higher" })
  expect(await finish("E2", 81)).toContain("is the baseline until an earlier run ends")
  expect(await finish("E1", 80)).toContain('acc 80 is the baseline. The best acc is 81 by E2 "variant"')
  expect(json(directory).metrics.acc.baseline).toEqual({ experiment: "E1", value: 80 })
})

test("research_log's description explains every field of its schema, in the schema's order", () => {
  const { description, schema } = researchTools(project().research).find(({ name }) => name === "research_log")
  const order = Object.keys(schema.properties)
  const lists = [...description.replace(/ \(.*?\)| \{.*?\}/g, "").matchAll(/: ([^.\n]*)/g)].map(([, list]) =>
    list.split(", ").flatMap((item) => item.split(" or ").map((field) => field.split(" ")[0])),
  )
  expect(new Set(["type", ...lists.flat()])).toEqual(new Set(order))
  for (const type of Object.keys(FIELDS)) expect(description).toContain(type)
  expect(lists.flat()).toContain("status")
  for (const list of lists) expect(list).toEqual(order.filter((field) => list.includes(field)))
})

describe("a goal", () => {
  const goal = (text) => ({ type: "goal", text })

  test("is stored as a goal", async () => {
    const { log, file } = project()
    await log(goal("min length, time < 2000"))
    const limits = [{ metric: "time", is: "<", value: 2000 }]
    const line = JSON.parse((await Bun.file(file).text()).trim().split("\n").at(-1))
    expect(line).toMatchObject({ type: "goal", key: "length", better: "lower", limits, new_series: true })
  })

  test("judges a reported result that spells its metrics another way", async () => {
    const { directory, log } = project()
    await log(goal("min val_loss, time < 5"))
    expect(await log(end({ "Val loss": 2, Time: 9 }))).toContain("val_loss 2 is the baseline, but 9 breaks the limit")
    expect(Object.keys(json(directory).metrics)).toEqual(["val_loss", "time"])
  })

  test("that starts a new series marks the earlier runs, and they are not already tried", async () => {
    const { research, log, run } = project()
    await run("small", 2, { params: { lr: 1 } })
    await log(goal("min loss"))
    const start = { type: "experiment_start", name: "small", params: { lr: 1 } }
    expect(await log(start)).not.toContain("Already tried")
    await log(end({ loss: 20 }, { name: "small" }))
    expect(await log(start)).toContain('Already tried as E2 "small" lr=1: success')
    expect(await research.digest("ses_a", true)).toContain('E1 "small" lr=1: earlier series, success')
  })

  test("keeps a run past a limit from being best, and is all that an answer speaks of", async () => {
    const { directory, research, log } = project()
    expect(await log(goal("min length, time < 2000"))).toStartWith("Goal: min length, time < 2000.")
    expect(await log(end({ time: 3000, length: 200 }))).toEndWith(
      "length 200 is the baseline, but 3000 breaks the limit time < 2000.",
    )
    expect(json(directory).metrics.length.best).toBeNull()
    expect(await log(end({ time: 1900, length: 100 }))).toBe(
      "Logged experiment_end E2. length 100 is the best within the limits, -50.0% from the baseline.",
    )
    expect(await log(end({ length: 1 }))).toContain("cannot be best: it has no value to check time < 2000")
    expect(json(directory)).toMatchObject({
      goal: { metric: "length", better: "lower", limits: [{ metric: "time", is: "<", value: 2000 }] },
      metrics: { length: { best: { experiment: "E2" } }, time: {} },
    })
    const digest = await research.digest("ses_a", true)
    expect(digest.split("\n")[0]).toContain("Goal: min length, time < 2000.")
    expect(digest).toMatch(/Experiments:\n- E3 .*past a limit.*\n- E2 .*reported length=100 time=1900\n- E1/)
    expect(await research.recall("ses_a", { metric: "length" })).toMatch(/^Goal: min length.*Experiments:\n- E2/s)
  })

  test("starts a new series for its metric alone, and the earlier one stays readable", async () => {
    const { directory, research, log } = project()
    await log(end({ loss: 10, heap: 5 }, { better: "lower" }))
    expect(await log(goal("min loss"))).toContain("Earlier results stay")
    expect(await log(end({ loss: 100, heap: 6 }))).toEndWith("loss 100 is the baseline.")
    await log({ type: "experiment_end", experiment_id: "E1", metrics: { loss: 11 } })
    expect(json(directory).metrics).toMatchObject({
      loss: { best: { value: 100 }, earlier: [{ best: { value: 11 } }] },
      heap: { baseline: { value: 5 } },
    })
    expect(await research.digest("ses_a", true)).toMatch(/Earlier series:\n- loss .*baseline 11/)
  })

  test("is followed by its session, and by those that have none", async () => {
    const { research, log } = project()
    await log(goal("min loss"), "ses_a")
    await log(goal("max acc"), "ses_b")
    const answers = []
    for (const session of ["ses_a", "ses_b", "ses_c"]) answers.push(await log(end({ loss: 1, acc: 2 }), session))
    expect(answers.map((answer) => answer.match(/loss|acc/g))).toEqual([["loss"], ["acc"], ["acc"]])
    expect(await research.view("ses_a")).toMatchObject({
      goal: "min loss",
      metric: { label: "loss", origin: "reported" },
    })
  })
})

test("a discarded run is neither baseline nor best, and is stored as a failure", async () => {
  const { directory, log, run } = project()
  expect(await run("warm-up", 9, { status: "discarded" })).toContain("As a discarded run it cannot be best")
  await run("baseline", 2)
  await run("leak", 1)
  await expect(log({ type: "experiment_end", status: "discarded" })).rejects.toThrow("give its experiment_id")
  expect(await log({ type: "experiment_end", experiment_id: "E3", status: "discarded" })).toContain(
    "The best loss is 2",
  )
  expect(journal(directory).at(-1)).toMatchObject({ status: "failure", discarded: true })
  await log({ type: "experiment_end", experiment_id: "E3", summary: "It saw the test set" })
  expect(json(directory).experiments[2].discarded).toBe(true)
  expect(json(directory).metrics.loss).toMatchObject({ baseline: { experiment: "E2" }, best: { experiment: "E2" } })
})
