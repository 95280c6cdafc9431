import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { RESEARCH_GUIDANCE, researchTools } from "../../src/app/tools/research.ts"
import { journalFolder } from "../../src/research/journal/paths.ts"
import { journal, projects, sample } from "./project.ts"

const { home, project } = projects()
const lastEvent = (directory) => {
  const { ts, session_id, source, ...event } = journal(directory).at(-1)
  return event
}

test("every type is stored with all its fields", async () => {
  const { directory, log } = project()
  const lines = sample("tracker.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
  const events = lines.filter(({ source }) => source === "agent").map(({ ts, session_id, source, ...event }) => event)
  expect(new Set(events.map(({ type }) => type)).size).toBe(10)
  for (const event of events) {
    expect(await log(event)).not.toMatch(/Warning|Repaired/)
    expect(lastEvent(directory)).toEqual(event)
  }
})

test("the definitions and the guidance fit in 2,600 bytes", async () => {
  const tools = researchTools(project().research).map(({ name, description, schema }) => ({
    type: "function",
    function: { name, description, parameters: schema },
  }))
  expect(Buffer.byteLength(JSON.stringify(tools) + RESEARCH_GUIDANCE)).toBeLessThanOrEqual(2600)
})

describe("repairs", () => {
  const end = { type: "experiment_end", experiment_id: "E1", status: "success" }
  test.each([
    ["a number as text", { type: "metric", key: "k", value: "1e-3" }, { type: "metric", key: "k", value: 0.001 }],
    [
      "a number with its unit",
      { type: "metric", key: "k", value: "1,200.5 ms" },
      { type: "metric", key: "k", value: 1200.5, unit: "ms" },
    ],
    ["a real zero", { type: "metric", key: "k", value: 0 }, { type: "metric", key: "k", value: 0 }],
    ["an object as text", { ...end, metrics: '{"loss":"0.5"}' }, { ...end, metrics: { loss: 0.5 } }],
    ["pairs as text", { ...end, metrics: "loss=0.5, top1: 7" }, { ...end, metrics: { loss: 0.5, top1: 7 } }],
    ["a list of pairs", { ...end, metrics: [{ name: "loss", value: 2 }] }, { ...end, metrics: { loss: 2 } }],
    ["nested metrics", { ...end, metrics: { val: { loss: 2 } } }, { ...end, metrics: { "val.loss": 2 } }],
    ["a status's synonym", { ...end, status: "Crashed" }, { ...end, status: "failure" }],
    ["an unknown outcome", { ...end, status: "meh" }, { ...end, status: "partial" }],
    ["other spellings", { Type: "Experiment-End", experimentId: "E1", status: "ok" }, end],
    ["a stand-in", { type: "approach", name: "Cache" }, { type: "approach", id: "A1", title: "Cache" }],
    ["the whole input as text", '{"type":"insight","text":"Hot"}', { type: "insight", text: "Hot" }],
    ["wrapped fields", { type: "insight", data: '{"text":"Hot"}' }, { type: "insight", text: "Hot" }],
    [
      "one alternative",
      { type: "decision", choice: "A", alternatives: "B" },
      { type: "decision", choice: "A", alternatives: ["B"] },
    ],
    [
      "filler",
      { type: "insight", text: "Hot", id: "", value: 0, params: {}, alternatives: [""], unit: null },
      { type: "insight", text: "Hot" },
    ],
    [
      "a field of its own",
      { type: "insight", text: "Hot", tags: ["io"] },
      { type: "insight", text: "Hot", tags: ["io"] },
    ],
  ])("%s", async (_, input, stored) => {
    const { directory, log } = project()
    await log(input)
    expect(lastEvent(directory)).toEqual(stored)
  })

  test("are reported", async () => {
    expect(await project().log({ ...end, status: "oom" })).toContain('Repaired: read "oom" as failure.')
  })

  test("a caller's time, session and source are ignored", async () => {
    const { directory, log } = project()
    await log({ type: "insight", text: "Hot", ts: "1999-01-01", session_id: "other", source: "auto" })
    const line = journal(directory).at(-1)
    expect(line).toMatchObject({ session_id: "ses_a", source: "agent" })
    expect(line.ts).not.toStartWith("1999")
  })

  test("a missing id is assigned, returned and new to the project", async () => {
    const { log } = project()
    expect(await log({ type: "experiment_start", name: "one" })).toBe("Logged experiment_start E1.")
    expect(await log({ type: "experiment_start", name: "two" }, "ses_b")).toBe("Logged experiment_start E2.")
    expect(await log({ type: "experiment_end", status: "failure" })).toBe("Logged experiment_end E1.")
  })

  test("an unknown reference is logged with a warning", async () => {
    const { directory, log } = project()
    expect(await log({ type: "hypothesis", text: "Hot", approach_id: "A9" })).toContain(
      'approach_id "A9" was never logged',
    )
    expect(lastEvent(directory).approach_id).toBe("A9")
  })
})

test.each([
  ["an unknown type", { type: "musing", text: "x" }, /no type "musing". The types are approach, hypothesis/],
  ["an automatic type", { type: "session_end" }, /no type "session_end"/],
  ["no type", { text: "x" }, /type is missing/],
  ["no content", { type: "insight", text: " " }, /empty. Its fields are text, evidence/],
  ["a status of nothing", { type: "approach", status: "failed" }, /needs a title/],
  ["a metric without a key", { type: "metric", value: 1 }, /needs a key/],
  ["an ambiguous number", { type: "metric", key: "k", value: "1,234" }, /takes a number/],
  ["cut-off JSON", { type: "experiment_end", metrics: '{"loss": 0.' }, /cut-off/],
  ["a resolution of nothing", { type: "blocker_resolved", fix: "x" }, /needs a blocker_id/],
  ["over 64 kB", { type: "insight", text: "é".repeat(33_000) }, /at most 64 kB/],
  ["far over 64 kB", { type: "insight", text: "x".repeat(20e6) }, /at most 64 kB/],
  ["endless nesting", { type: "experiment_start", params: `${'{"a":'.repeat(5000)}1${"}".repeat(5000)}` }, /32 levels/],
])("%s is refused and leaves no trace", async (_, input, message) => {
  const { directory, log } = project()
  await expect(log(input)).rejects.toThrow(message)
  expect(readdirSync(directory)).toEqual([])
})

describe("in a repository", () => {
  const git = (cwd, ...args) =>
    Bun.spawnSync(["git", ...args], { cwd, env: home.env })
      .stdout.toString()
      .trim()

  test("the folder ignores itself, and results carry the commit", async () => {
    const { directory, run } = project({ directory: home.project("ignored") })
    await run("baseline", 1)
    expect(git(directory, "status", "--porcelain")).toBe("")
    expect(readdirSync(join(directory, ".opencode"))).toEqual(["research"])
    expect(lastEvent(directory).commit).toBe(git(directory, "rev-parse", "--short", "HEAD"))
  })

  test("an existing folder is left as it is", async () => {
    const { directory, run } = project()
    mkdirSync(journalFolder(directory), { recursive: true })
    await run("baseline", 1)
    expect(existsSync(join(journalFolder(directory), ".gitignore"))).toBe(false)
  })
})

describe("automatic events", () => {
  const task = (status) => [{ id: "T1", parent_id: null, status, summary: "Tune" }]
  const told = (directory) => journal(directory).map(({ type, status, tool }) => [type, status, tool].join(" ").trim())

  test("a journal opens with the start and the latest status and progress, and repeats add nothing", async () => {
    const { directory, research, log } = project()
    research.recorder.status("ses_a", "busy")
    research.recorder.progress("ses_a", task("pending"))
    research.recorder.progress("ses_a", task("done"))
    research.recorder.status("ses_a", "busy", "bash")
    expect(readdirSync(directory)).toEqual([])
    await log({ type: "insight", text: "Hot" })
    research.recorder.status("ses_a", "busy", "bash")
    research.recorder.progress("ses_a", task("done"))
    research.recorder.status("ses_a", "idle")
    research.recorder.status("ses_a", "idle")
    await research.end("ses_a")
    research.recorder.close()
    research.recorder.close()
    expect(told(directory)).toEqual([
      "session_start",
      "progress",
      "status busy bash",
      "insight",
      "status idle",
      "session_end",
    ])
    expect(journal(directory)[1]).toMatchObject({
      todos: [{ content: "Tune", status: "completed" }],
      completed: 1,
      total: 1,
    })
  })

  test("a session that a killed host left open is ended once when it is deleted", async () => {
    const { directory, log } = project()
    await log({ type: "insight", text: "Hot" })
    const { research } = project({ directory })
    await research.end("ses_a")
    await research.end("ses_a")
    expect(told(directory)).toEqual(["session_start", "insight", "session_end"])
  })

  test("the largest plan still fits in an event", async () => {
    const { directory, research } = project({ always: true })
    research.recorder.status("ses_a", "busy")
    research.recorder.progress(
      "ses_a",
      Array.from({ length: 2000 }, (_, id) => ({ id: `T${id}`, status: "done", summary: "x".repeat(2000) })),
    )
    expect(JSON.stringify(lastEvent(directory)).length).toBeLessThan(65_536)
    expect(lastEvent(directory)).toMatchObject({ completed: 2000, total: 2000 })
  })
})
