import { expect, test } from "bun:test"
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { readNotebook } from "../../src/app/research/load.ts"
import { Refusal } from "../../src/common/errors.ts"
import { renderReport } from "../../src/report/report.ts"
import { FIELDS, JOURNAL_EVENT_TYPES } from "../../src/research/journal/event.ts"
import { journalFile, journalFolder } from "../../src/research/journal/paths.ts"
import { approachTree } from "../../src/research/notebook/notebook.ts"
import { experimentsCSV, notebookJSON } from "../../src/research/present/export.ts"
import { write } from "../harness/home.ts"
import { bundled } from "../harness/kills.ts"
import { journal, projects, sample } from "./project.ts"

const { home, project } = projects()
const WRITER = [process.execPath, await bundled(join(import.meta.dir, "writer.ts"), home)]
const insights = (directory) => readNotebook(directory).insights.map(({ text }) => text)
const linesOf = (text) => text.split("\n").slice(0, -1)

test("writers killed at 200 seeded moments lose nothing that they acknowledged", async () => {
  /** Kills it while it works on what follows its `after`th event. */
  async function kill(directory, name, after) {
    const child = Bun.spawn([...WRITER, directory, "ses_a", name], { env: home.env })
    let output = ""
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      output += text
      if (linesOf(output).length >= after) child.kill("SIGKILL")
    }
    await child.exited
    expect(child.signalCode).toBe("SIGKILL")
    return linesOf(output)
  }

  const moments = fc.sample(fc.integer({ min: 1, max: 12 }), { seed: 7, numRuns: 200 })
  while (moments.length) {
    const { directory } = project()
    const acknowledged = []
    for (const round of ["a", "b"]) {
      // Two at once into one file, and then two more after whatever those left behind.
      const pair = moments.splice(0, 2).map((after, index) => kill(directory, round + index, after))
      acknowledged.push(...(await Promise.all(pair)).flat())
    }
    const stored = new Set(insights(directory))
    expect(acknowledged.filter((text) => !stored.has(text))).toEqual([])
    expect(existsSync(join(journalFolder(directory), ".gitignore"))).toBe(true)
    rmSync(directory, { recursive: true })
  }
})

test("a write that runs out of room fails clearly, and the journal goes on afterwards", async () => {
  const { directory, log } = project()
  const capped = ["sh", "-c", `trap '' XFSZ; ulimit -f 100; exec "$@"`, "sh", ...WRITER, directory, "ses_a", "w"]
  const { stdout, stderr } = Bun.spawnSync(capped, { env: home.env })
  expect(stderr.toString()).toMatch(/^Cannot write .*ses_a.jsonl: the file is at its size limit/)
  await log({ type: "insight", text: "Room again" })
  expect(insights(directory)).toEqual([...linesOf(stdout.toString()), "Room again"])
})

test("a blocked folder fails the call clearly, and nothing is missing once it is free", async () => {
  const { directory, research, log } = project()
  const obstacle = write(join(directory, ".opencode"), "")
  research.recorder.status("ses_a", "busy")
  await expect(log({ type: "insight", text: "Lost" })).rejects.toThrow(
    /Cannot write .*a file stands where a folder should be/,
  )
  expect(await research.digest("ses_a", true)).toBeUndefined()
  rmSync(obstacle)
  await log({ type: "insight", text: "Kept" })
  expect(insights(directory)).toEqual(["Kept"])
  expect(await research.inTurn(({ open }) => open)).toContain("ses_a")
})

test.skipIf(!existsSync("/dev/full"))(
  "a full disk is named, and the start that it held up is written later",
  async () => {
    const { directory, file, log } = project()
    mkdirSync(journalFolder(directory), { recursive: true })
    symlinkSync("/dev/full", file)
    await expect(log({ type: "insight", text: "Lost" })).rejects.toThrow(/Cannot write .*the disk is full/)
    rmSync(file)
    await log({ type: "insight", text: "Kept" })
    expect(journal(directory).map(({ type }) => type)).toEqual(["session_start", "insight"])
  },
)

// No mode keeps root out.
test.skipIf(process.getuid() === 0)("a read-only project fails the call clearly", async () => {
  const { directory, log } = project()
  chmodSync(directory, 0o555)
  await expect(log({ type: "insight", text: "Hot" })).rejects.toThrow(/Cannot write .*permission is denied/)
})

test("a folder that vanishes comes back, and a journal that cannot be read is named", async () => {
  const { directory, log } = project()
  await log({ type: "insight", text: "Gone" })
  rmSync(join(directory, ".opencode"), { recursive: true })
  await log({ type: "insight", text: "Back" })
  mkdirSync(journalFile(directory, "ses_folder"))
  expect(insights(directory)).toEqual(["Back"])
  expect(readNotebook(directory).skipped.first).toMatchObject([{ file: journalFile(directory, "ses_folder") }])
})

const word = fc.constantFrom(
  "a",
  "b",
  "A1",
  "E1",
  "__proto__",
  "constructor",
  "success",
  "failure",
  "failed",
  "lower",
  "higher",
  "3 ms",
  "",
)
const number = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.double())
const value = fc.oneof(
  { arbitrary: word, weight: 8 },
  fc.dictionary(word, fc.oneof(number, word)),
  number,
  fc.jsonValue({ maxDepth: 2 }),
  fc.json({ maxDepth: 2 }),
  fc.string({ unit: "binary" }),
)
const likely = {
  metrics: fc.dictionary(word, number),
  params: fc.dictionary(word, word, { maxKeys: 1 }),
  value: number,
}
const event = fc.constantFrom(...JOURNAL_EVENT_TYPES, "experiment_end", "experiment_end").chain((type) => {
  const fields = FIELDS[type].map((field) => [field, fc.oneof(likely[field] ?? word, value)])
  return fc.record({ type: fc.constant(type), ...Object.fromEntries(fields) }, { requiredKeys: ["type"] })
})

async function expectSound(directory) {
  const notebook = readNotebook(directory)
  expect(approachTree(notebook)).toHaveLength(notebook.approaches.length)
  for (const { best } of notebook.metrics.values()) expect(best?.experiment?.status ?? "success").toBe("success")
  expect(experimentsCSV(notebook)).toHaveLength(notebook.experiments.length + 1)
  const page = (await renderReport(directory, notebook, [])).replace(/<(script|style).*?<\/\1>/gs, "")
  expect(page.match(/.{0,80}(?<!project-\w*)(NaN|Infinity|undefined)/)).toBeNull()
  return notebook
}

test("any tool input is logged or refused, and reading as it comes equals reading it all at once", async () => {
  const calls = fc.array(fc.oneof({ arbitrary: event, weight: 9 }, value), { minLength: 10, maxLength: 25 })
  const check = async (inputs) => {
    const { directory, research, log } = project()
    const followed = () => research.inTurn(({ notebook }) => notebookJSON(notebook))
    for (const input of inputs) {
      for (const call of [() => log(input), () => research.recall("ses_a", input)]) {
        try {
          expect(Buffer.byteLength(await call())).toBeLessThanOrEqual(4000)
        } catch (error) {
          if (!(error instanceof Refusal)) throw error
        }
      }
      await followed()
    }
    const notebook = await expectSound(directory)
    expect(notebook.skipped.count).toBe(0)
    expect(await followed()).toEqual(notebookJSON(notebook))
    expect(Buffer.byteLength((await research.digest("ses_a", true)) ?? "")).toBeLessThanOrEqual(2000)
    expect(
      JSON.parse(JSON.stringify([(await research.view("ses_a")) ?? 0, (await research.page()) ?? 0])),
    ).toHaveLength(2)
  }
  await fc.assert(fc.asyncProperty(calls, check), { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 60) })
})

test("any damage to a journal costs only the damaged lines", async () => {
  const clean = sample("tracker.jsonl").trim().split("\n")
  const stamped = fc
    .tuple(event, value, value)
    .map(([fields, ts, session_id]) => JSON.stringify({ ...fields, ts, session_id }))
  const junk = fc.oneof(
    fc.uint8Array(),
    stamped,
    fc.json(),
    fc.nat(150).map((length) => clean[2].slice(0, length)),
  )
  const check = async (damage) => {
    const { directory, save } = project()
    const lines = [...clean]
    for (const [place, line] of damage) lines.splice(1 + (place % lines.length), 0, line)
    save(Buffer.concat(lines.flatMap((line) => [Buffer.from(line), Buffer.from("\n")])))
    expect((await expectSound(directory)).insights.map(({ text }) => text)).toContain("Long strings are the slow case")
  }
  await fc.assert(fc.asyncProperty(fc.array(fc.tuple(fc.nat(), junk)), check), {
    seed: 4,
    numRuns: Number(process.env.FUZZ_RUNS ?? 100),
  })
})
