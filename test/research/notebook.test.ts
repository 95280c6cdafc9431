import { describe, expect, test } from "bun:test"
import { appendFileSync, readFileSync, rmSync } from "node:fs"
import { findings, readNotebook } from "../../src/app/research/load.ts"
import { notebookJSON } from "../../src/research/present/export.ts"
import { projects, sample } from "./project.ts"

const { project } = projects()
const json = (directory) => notebookJSON(readNotebook(directory))

describe("best", () => {
  test("a result is compared with the best and the baseline", async () => {
    const { run } = project()
    expect(await run("baseline", 2)).toEndWith("loss 2 is the baseline.")
    expect(await run("wider", 1.6)).toContain('new best: -20.0% from 2 by E1 "baseline"')
    expect(await run("deeper", 1.2)).toEndWith('new best: -25.0% from 1.6 by E2 "wider", -40.0% from the baseline.')
    expect(await run("slower", 1.5)).toContain('worse than the best: +25.0% from 1.2 by E3 "deeper"')
    expect(await run("again", 1.2)).toContain("equals the best")
  })

  test("a failed, partial or unfinished experiment is neither baseline nor best", async () => {
    const { directory, research, log, run } = project()
    await run("crash", 0, { status: "failure" })
    await run("baseline", 2)
    expect(await run("half", 0.1, { status: "partial" })).toContain("cannot be best. The best loss is 2")
    await log({ type: "experiment_start", name: "long" })
    await log({ type: "metric", key: "loss", value: 0.2 })
    research.recorder.close()
    const { metrics, experiments } = json(directory)
    const point = { experiment: "E2", value: 2 }
    expect(metrics.loss).toEqual({ better: "lower", baseline: point, best: point })
    expect(experiments.at(-1).status).toBe("no_result")
  })

  test("a value logged during an experiment counts once that succeeds", async () => {
    const { directory, log, run } = project()
    await run("baseline", 2)
    await log({ type: "experiment_start", name: "long" })
    for (const value of [0.5, 1]) await log({ type: "metric", key: "loss", value })
    expect(await log({ type: "experiment_end", status: "success" })).toContain("loss 1 is a new best")
    expect(json(directory).metrics.loss.best).toEqual({ experiment: "E2", value: 1 })
  })

  test("a result that comes after a reload finds its experiment", async () => {
    const { directory, research, log } = project()
    await log({ type: "experiment_start", name: "long" })
    research.recorder.close()
    await project({ directory }).log({ type: "experiment_end", status: "success" })
    expect(json(directory).experiments).toMatchObject([{ name: "long", status: "success" }])
  })

  test("a result that is taken back stops being best", async () => {
    const { directory, log, run } = project()
    await run("baseline", 2)
    await run("leak", 0.1)
    await log({ type: "experiment_end", experiment_id: "E2", status: "failure", summary: "Trained on the test set" })
    expect(json(directory).metrics.loss.best.experiment).toBe("E1")
  })

  test("a corrected baseline stays the baseline", async () => {
    const { directory, log, run } = project()
    await run("baseline", 2)
    await run("wider", 1)
    await log({ type: "experiment_end", experiment_id: "E1", metrics: { loss: 3 } })
    expect(json(directory).metrics.loss.baseline).toEqual({ experiment: "E1", value: 3 })
  })

  test("without a direction there is no best, and it is asked for once", async () => {
    const { directory, log, run } = project()
    expect(await run("one", 2, { better: undefined })).toContain("Is lower or higher better for loss?")
    expect(await run("two", 3, { better: undefined })).not.toMatch(/best|better/)
    expect(json(directory).metrics.loss).toMatchObject({ better: null, best: null })
    expect(await log({ type: "metric", key: "loss", better: "maximize" })).toContain('The best loss is 3 by E2 "two"')
  })

  test("values in units that do not convert are kept apart", async () => {
    const { directory, log } = project()
    for (const value of ["900 ms", "2 frames", "700 ms"])
      await log({ type: "metric", key: "time", value, better: "lower" })
    expect(json(directory).metrics).toMatchObject({
      time: { best: { value: 700 } },
      "time (frames)": { best: { value: 2 } },
    })
  })
})

describe("repeats", () => {
  test("a start names the earlier run, from any session", async () => {
    const { log, run } = project()
    await run("Big batch", 0, { params: { batch: 512, lr: 0.1 }, status: "failure", summary: "Out of memory" })
    const start = (params) => log({ type: "experiment_start", name: "big  batch", params }, "ses_b")
    expect(await start({ lr: "0.10", batch: 512 })).toMatch(/Already tried as E1 .*failure.*Out of memory/)
    expect(await start({ lr: 0.1, batch: 256 })).not.toContain("Already")
  })

  test("a gain inside the spread of repeats is within noise", async () => {
    const { run } = project()
    for (const loss of [2, 2.1]) await run("baseline", loss, { params: { lr: 1 } })
    expect(await run("small", 1.95)).toContain('within noise: 2 runs of "baseline" spread by 0.1')
    expect(await run("large", 1.5)).not.toContain("noise")
  })

  test("runs without parameters are no measure of noise", async () => {
    const { run } = project()
    for (const loss of [2, 3]) await run("train", loss)
    expect(await run("train", 1.9)).not.toContain("noise")
  })
})

describe("ids", () => {
  test("belong to their session, and a reference falls back to the project's latest", async () => {
    const { directory, log, run } = project()
    await log({ type: "approach", id: "x", title: "Cache" })
    await log({ type: "approach", id: "x", title: "Index" }, "ses_b")
    await run("own", 1, { approach_id: "x" })
    await run("borrowed", 2, { approach_id: "x", sessionID: "ses_c" })
    expect(await log({ type: "approach", id: "x", status: "failed" }, "ses_c")).toStartWith("Updated")
    const { approaches, experiments } = readNotebook(directory)
    expect(approaches.map(({ title, status }) => `${title} ${status}`)).toEqual(["Cache active", "Index failed"])
    expect(experiments.map(({ approach }) => approach.title)).toEqual(["Cache", "Index"])
    expect(notebookJSON(findings(directory, "ses_c"))).toMatchObject({
      approaches: [{ title: "Index" }],
      metrics: { loss: { better: "lower", best: { value: 2 } } },
    })
  })

  test("a whole experiment in one event leaves another session's of that id alone", async () => {
    const { directory, log, run } = project()
    await run("baseline", 2)
    await log({ type: "experiment_end", experiment_id: "E1", name: "wider", metrics: { loss: 1 } }, "ses_b")
    expect(json(directory).experiments.map(({ metrics }) => metrics.loss)).toEqual([2, 1])
  })

  test("an approach cannot come below itself", async () => {
    const { directory, log } = project()
    await log({ type: "approach", title: "Top" })
    await log({ type: "approach", title: "Below", parent_id: "A1" })
    expect(await log({ type: "approach", id: "A1", parent_id: "A2" })).toContain("cannot be below itself")
    expect(json(directory).approaches.map(({ parent_id }) => parent_id)).toEqual([null, "A1"])
  })
})

describe("recall", async () => {
  const { research, log, run } = project()
  await log({ type: "approach", title: "Quantise" })
  await log({ type: "approach", title: "Prune" })
  for (let index = 0; index < 120; index++) {
    await run(`Trial ${index} ${"詳".repeat(100)}`, 500 - index, { approach_id: index === 7 ? "A1" : "A2" })
    await log({ type: "insight", text: `Insight ${index} ${"long ".repeat(200)}` })
  }
  await log({ type: "approach", id: "A1", status: "failed", description: "Accuracy collapses" })
  await log({ type: "blocker", title: "No GPU" })

  test("the digest keeps what matters within 2 kB", async () => {
    const digest = await research.digest("ses_a", true)
    expect(Buffer.byteLength(digest)).toBeLessThanOrEqual(2000)
    for (const part of ["best 381 by E120", 'Active approach:\n- A2 "Prune"', "Accuracy collapses", "No GPU"]) {
      expect(digest).toContain(part)
    }
    expect(await research.recall("ses_b", {})).toContain("best 381")
  })

  test("by words, approach or metric, within 4 kB", async () => {
    expect(await research.recall("ses_b", { query: "COLLAPSES accuracy" })).toMatch(
      /^Found.*\nApproaches:\n- A1 [^\n]*$/,
    )
    expect(await research.recall("ses_b", { query: "gpu shortage" })).toMatch(/These have some.*No GPU/s)
    expect(await research.recall("ses_b", { query: "zebra" })).toStartWith("Nothing")
    expect((await research.recall("ses_b", { approach: "quant" })).match(/Trial \d+/g)).toEqual(["Trial 7"])
    expect((await research.recall("ses_b", { query: "loss=493" })).match(/Trial \d+/g)).toEqual(["Trial 7"])
    const ranked = await research.recall("ses_b", { metric: "loss" })
    expect(ranked).toMatch(/Experiments \(\d+ of 120\):\n- E120/)
    expect(Buffer.byteLength(ranked)).toBeLessThanOrEqual(4000)
    await expect(research.recall("ses_b", { metric: "speed" })).rejects.toThrow(
      'no metric "speed". The journal has loss.',
    )
  })

  test("the pointer is one line, for other sessions only", async () => {
    expect(await research.pointer("ses_b", true)).toMatch(/^[^\n]*120 experiments[^\n]*research_recall[^\n]*$/)
    expect(await research.pointer("ses_b", false)).not.toContain("research_recall")
    expect(await research.pointer("ses_a", true)).toBeUndefined()
    expect(await project().research.pointer("ses_b", true)).toBeUndefined()
  })

  test("what the TUI gets is bounded", async () => {
    expect(JSON.stringify(await research.view("ses_a")).length).toBeLessThan(2000)
    expect((await research.page()).sections.find(({ title }) => title === "Insights")).toMatchObject({ more: 20 })
  })
})

describe("journals on disk", () => {
  const tracker = sample("tracker.jsonl")
  const read = (content) => {
    const { directory, save } = project()
    save(content)
    return json(directory)
  }

  test("one in opencode-research-tracker's format", async () => {
    expect(read(tracker)).toMatchObject({
      approaches: [{ id: "regex" }, { id: "scanner" }],
      hypotheses: [{ status: "testing", approach_id: "regex" }],
      experiments: [{ name: "Café corpus", hypothesis_id: "h1" }, { status: "success" }, { status: "no_result" }],
      metrics: { seconds: { baseline: { experiment: "exp1", value: 4.2 }, best: null }, heap: { unit: "MB" } },
      decisions: [{ choice: "No" }],
      insights: [{ evidence: "90% of the profile" }],
      directions: [{ to: "scanner" }],
      blockers: [{ status: "resolved", fix: "Generated one" }],
      skipped: 0,
    })
  })

  test("one of version 0.1", async () => {
    expect(JSON.parse(JSON.stringify(read(sample("logbook-0.1.jsonl"))))).toMatchObject(
      JSON.parse(sample("logbook-0.1.json")),
    )
  })

  // loose.json is what version 0.1 printed for a journal with other spellings of its types, fields and statuses.
  test.each(["loose", "logbook-0.2"])("%s.jsonl reads as it always has", (name) => {
    expect(JSON.parse(JSON.stringify(read(sample(`${name}.jsonl`))))).toMatchObject(JSON.parse(sample(`${name}.json`)))
  })

  test.each([
    ["CRLF", tracker.replaceAll("\n", "\r\n")],
    ["bare CR", tracker.replaceAll("\n", "\r")],
    ["a byte order mark", `\ufeff${tracker}`],
    ["blank lines and no last line end", `\n${tracker.replaceAll("\n", "\n \n").trim()}`],
    ["UTF-16 LE", Buffer.from(`\ufeff${tracker.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["UTF-16 BE", Buffer.from(`\ufeff${tracker}`, "utf16le").swap16()],
    ["capitals", tracker.replace(/(?<="type":)"\w+"|"success"|"metrics"/g, (word) => word.toUpperCase())],
  ])("saved with %s, it reads the same and takes more", async (_, content) => {
    const { directory, log, save } = project()
    save(content)
    expect(json(directory)).toEqual(read(tracker))
    await log({ type: "insight", text: "Später" })
    expect(json(directory)).toMatchObject({ insights: [{}, { text: "Später" }], skipped: 0 })
  })

  test("a line in another encoding is located, and not guessed at", () => {
    const { directory, save } = project()
    const file = save(Buffer.from('{"type":"insight","text":"Soon"}\n{"type":"insight","text":"Später"}\n', "latin1"))
    expect(json(directory).insights).toMatchObject([{ text: "Soon" }])
    const reason = "It is not UTF-8 text. Save the file as UTF-8."
    expect(readNotebook(directory).skipped).toEqual({ count: 1, first: [{ file, line: 2, reason }] })
  })

  test("a torn last line is located, and spoils neither reading nor the next append", async () => {
    const { directory, file, log } = project()
    await log({ type: "insight", text: "Before" })
    appendFileSync(file, '{"type":"insi')
    expect(readNotebook(directory).skipped).toMatchObject({ count: 1, first: [{ file, line: 3 }] })
    await log({ type: "insight", text: "After" })
    expect(json(directory)).toMatchObject({ insights: [{ text: "Before" }, { text: "After" }], skipped: 1 })
  })

  test("a running plugin follows journals that are added, edited and deleted", async () => {
    const { research, run, save, file } = project()
    await run("new", 5, { metrics: { seconds: 5 } })
    const old = save(tracker, "ses_tracker")
    expect(await research.recall("ses_a", {})).toContain("baseline 4.2")
    rmSync(old)
    expect(await research.recall("ses_a", {})).toContain("baseline 5")
    save(readFileSync(file, "utf8").replace('"seconds":5', '"seconds":7'))
    expect(await research.recall("ses_a", {})).toContain("baseline 7")
  })
})
