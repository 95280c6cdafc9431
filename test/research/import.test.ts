import { describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { importResearch } from "../../src/app/research/import.ts"
import { readNotebook } from "../../src/app/research/load.ts"
import { Refusal } from "../../src/common/errors.ts"
import { readForeignLog } from "../../src/research/import/read.ts"
import { logbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { projects, sample } from "./project.ts"

const { home, project } = projects()
const TABLE = sample("results.tsv")
const LINES = sample("autoresearch.jsonl")

function scratch() {
  const { directory } = project()
  const run = (...args) => logbook(["research", ...args], { env: home.env, cwd: directory })
  return {
    directory,
    run,
    bring: (content, choice = {}, name = "log") =>
      importResearch(directory, write(join(directory, name), content), choice),
    json: async () => JSON.parse((await run("--json")).stdout),
    names: () => readNotebook(directory).experiments.map(({ name }) => name),
    best: (key) => readNotebook(directory).metrics.get(key).best.value,
  }
}

describe("the command", () => {
  test("finds pi-autoresearch's log where version 1.6 keeps it, with its old name or with none", async () => {
    const { directory, run } = scratch()
    expect((await run("import")).stderr).toContain("has no .auto/log.jsonl or autoresearch.jsonl")
    write(join(directory, ".auto/log.jsonl"), LINES)
    expect((await run("import", "autoresearch.jsonl")).stdout).toStartWith("Imported")
    expect((await run("import")).stdout).toStartWith("Nothing is new")
  })

  test("keeps a run whose line has a bare NaN, as Python writes it", async () => {
    const { bring, names } = scratch()
    const line = '{"run": 99, "metric": 1, "metrics": {"grad": NaN}, "status": "keep", "description": "diverged"}'
    expect((await bring(`${LINES}${line}\n`)).skipped).toEqual([])
    expect(names()).toContain("diverged")
  })

  test("imports a table, where a discarded run and a crash's 0 are never best", async () => {
    const { directory, run, json } = scratch()
    write(join(directory, "results.tsv"), TABLE)
    expect((await run("import", "results.tsv")).stdout).toStartWith(
      "Imported 6 runs.\n  val_bpb, lower is better: 6 runs",
    )
    const { metrics, experiments } = await json()
    expect(metrics.val_bpb).toMatchObject({ better: "lower", baseline: { value: 1.204 }, best: { value: 1.1525 } })
    expect(experiments.map(({ measured }) => measured)).toEqual(Array(6).fill(false))
    expect(experiments[3]).toMatchObject({ status: "failure", metrics: {} })
    expect(experiments[4]).toMatchObject({ discarded: true, commit: "4d0c9e1", metrics: { memory_gb: 21.5 } })
    expect((await run("import", "results.tsv")).stdout).toStartWith("Nothing is new. The notebook already had 6 runs")
    expect((await json()).experiments).toEqual(experiments)
  })

  test("imports pi-autoresearch's series with their times, on Node too", async () => {
    const { directory, json } = scratch()
    const file = write(join(home.root, "autoresearch.jsonl"), LINES)
    const args = ["research", "import", file, "--dir", directory, "--json"]
    const { stdout } = await logbook(args, { env: home.env, runtime: "node" })
    expect(JSON.parse(stdout)).toMatchObject({ added: 7, known: 0, skipped: [], series: [{ runs: 3 }, { runs: 4 }] })
    const { metrics, experiments } = await json()
    expect(metrics.bundle_kb).toMatchObject({ unit: "kB", baseline: { value: 940 }, best: { value: 710 } })
    expect(experiments[0].ts).toBe("2026-02-02T02:40:00.000Z")
    expect(readNotebook(directory).metrics.get("bundle_kb").previous.best.value).toBe(305)
  })

  test("takes --metric and --better, and names the rows that it skips", async () => {
    const { directory, run, best } = scratch()
    write(join(directory, "log"), "a\tb\tstatus\n1\t5\tkeep\n2\t4\tkeep\n3\t9\tpending\n")
    const { code, stderr } = await run("import", "log", "--metric", "B", "--better", "higher")
    expect([code, best("b")]).toEqual([0, 5])
    expect(stderr).toContain('row 4: its status is "pending"')
  })

  test.each([
    [TABLE.slice(TABLE.indexOf("\n") + 1), /has no header.*pass --metric/],
    ["name\tspeed\tsize\nA\t1\t2\nB\t3\t4\n", /not clear which column.*--metric with one of: speed, size/],
    ["name\tspeed\nA\t1\nB\t3\n", /which way speed improves. Pass --better/],
    ["name\tloss\nA\t1,234\n", /"1,234" in the column "loss" could have/],
    ['name,loss\n"A,1\nB,2\nC,3\n', /Row 2 opens a quotation mark/],
    ["name\tloss\tloss\nA\t1\t2\n", /Two columns are called "loss"/],
    ["commit\tloss\tstatus\n", /holds no finished run/],
    ['{"run":1,"metric":3,"status":"keep"}', /which way "metric" improves/],
    [`name\tloss\n${"long ".repeat(20_000)}\t1\n`, /is over 64 kB/],
    [
      Buffer.from("name\tloss\nA\t1\ncaf\xe9\t2\n", "latin1"),
      /Line 3 of the file is not UTF-8 text. Save the file as UTF-8/,
    ],
    ["", /It is empty/],
  ])("refuses bad log %#, says what to do, and writes nothing", async (content, message) => {
    const { directory, run } = scratch()
    write(join(directory, "log"), content)
    const { code, stderr } = await run("import", "log")
    expect([code, existsSync(join(directory, ".opencode"))]).toEqual([64, false])
    expect(stderr).toMatch(message)
  })
})

describe("a table's verdicts", () => {
  const table = (headings, ...verdicts) =>
    [`name\tlatency\t${headings}`, ...[9, 0, 5, 7].map((value, at) => `run ${at}\t${value}\t${verdicts[at]}`)].join(
      "\n",
    )

  test.each([
    ["correctness", ["PASS", "COMPILE_ERROR", "FAIL", "PASS"], "keep crash failed keep"],
    ["result", ["baseline", "build failed", "reverted", "kept (faster)"], "keep failed discard keep"],
    ["kept", ["yes", "no", "No (wrong)", "TRUE"], "keep discard discard keep"],
    ["Kept?", [1, 0, 0, 1], "keep discard discard keep"],
    ["correct", ["✅", "❌", "❌", "✅"], "keep failed failed keep"],
    ["problem", ["", "timeout", "oom", "-"], "keep crash crash keep"],
    ["status\tcorrectness", ["keep\tpass", "crash\t", "keep\tfail", "keep\tpass"], "keep crash failed keep"],
  ])("count in the column %j", async (headings, cells, verdicts) => {
    const { bring, best } = scratch()
    const { series, skipped } = await bring(table(headings, ...cells))
    expect(series[0].runs.map(({ verdict }) => verdict).join(" ")).toBe(verdicts)
    expect([best("latency"), skipped]).toEqual([7, []])
  })

  test("that cannot be read cost their row, and are named", () => {
    const { skipped } = readForeignLog(table("result", "pass", "unsure", "fail", "pass"), {})
    expect(skipped).toEqual(['row 3: its result is "unsure", not keep, discard or crash'])
    expect(readForeignLog(table("correctness", "pass", "so-so", "so-so", "so-so"), {}).skipped).toHaveLength(3)
  })

  test("are not sought among measurements, and the command says when it found none", async () => {
    const { directory, run, json } = scratch()
    write(join(directory, "log"), table("correctness", 1, 0, 0.5, 1))
    expect((await run("import", "log")).stderr).toContain("No column of verdicts was found")
    expect((await json()).experiments[2].metrics).toEqual({ latency: 5, correctness: 0.5 })
  })
})

describe("a second import", () => {
  const rows = TABLE.trimEnd().split("\n")

  test("of a copy, or of a part, adds nothing", async () => {
    const { bring, names } = scratch()
    await bring(TABLE)
    expect(await bring(TABLE.replaceAll("\n", "\r\n"), {}, "copy")).toMatchObject({ added: 0, journal: undefined })
    expect((await bring(rows.slice(0, 3).join("\n"))).added).toBe(0)
    expect(names()).toHaveLength(6)
  })

  test("follows a log that grew or was corrected, and a corrected direction", async () => {
    const { bring, names, best } = scratch()
    await bring([rows[0], ...rows.slice(2, 4)].join("\n"))
    expect((await bring(TABLE)).added).toBe(4)
    expect(names()).toEqual(rows.slice(1).map((row) => row.split("\t")[4]))
    await bring(TABLE.replace("21.5\tdiscard", "21.5\tkeep"))
    expect(best("val_bpb")).toBe(1.1521)
    await bring(TABLE, { better: "higher" })
    expect([best("val_bpb"), names().length]).toEqual([1.204, 6])
  })

  test("of the same file counts a run once, though its number was corrected", async () => {
    const { bring, names, best } = scratch()
    await bring(TABLE.replace("1.204", "0.204"))
    await bring(TABLE)
    expect([names().length, best("val_bpb") > 1]).toEqual([6, true])
  })

  test("of another log from the same baseline loses no run, and keeps that baseline", async () => {
    const { bring, names, directory } = scratch()
    await bring(TABLE)
    await bring(`${rows[0]}\n${rows[1]}\n0a0b0c0\t1.1\t20\tkeep\tanother night\n`)
    const { baseline, best } = readNotebook(directory).metrics.get("val_bpb")
    expect([names().length, baseline.value, best.value]).toEqual([7, 1.204, 1.1])
  })
})

test("it does not write through a journal folder that is a symlink out of the project", async () => {
  const { directory, bring } = scratch()
  const outside = project().directory
  mkdirSync(join(directory, ".opencode"))
  symlinkSync(outside, join(directory, ".opencode/research"))
  await expect(bring(TABLE)).rejects.toThrow("leads out of the project")
  expect(readdirSync(outside)).toEqual([])
})

describe("a table as people save it", () => {
  const cells = (text) =>
    text
      .trimEnd()
      .split("\n")
      .map((row) => row.split("\t"))
  const joined = (delimiter, change = (cell) => cell) =>
    cells(TABLE)
      .map((row) => row.map(change).join(delimiter))
      .join("\n")
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`
  test.each([
    ["with commas and quotes", joined(",", quoted)],
    ["with semicolons and decimal commas", joined(";", (cell) => quoted(cell.replace(/^(\d+)\.(\d+)$/, "$1,$2")))],
    ["with full-width digits", TABLE.replace("1.204000", "１．２０４")],
    ["below a title, with blank rows", `Night of 3 March\t\t\n\n${TABLE.replaceAll("\n", "\n\t\t\n")}`],
    ["with a comment and its header again", `# lower is better\n${TABLE}${TABLE.split("\n")[0]}\n`],
    [
      "with padded cells and old line ends",
      joined("\t", (cell) => (cell.includes('"') ? cell : ` ${cell} `)).replaceAll("\n", "\r"),
    ],
  ])("%s reads the same", (_, text) => expect(readForeignLog(text, {})).toEqual(readForeignLog(TABLE, {})))

  test("the kept runs show which column is the metric, and its direction", () => {
    const text =
      "iteration\tmemory\tBuild speed (MB/s)\tstatus\n1\t5\t10\tkeep\n2\t7\t12\tkeep\n3\t1\t3\tdiscard\n4\t6\t15\tkeep"
    const [{ metric, better, runs }] = readForeignLog(text, {}).series
    expect([metric, better, runs[0].metrics]).toEqual(["Build_speed", "higher", { Build_speed: "10 MB/s", memory: 5 }])
  })
})

describe("fuzzing", () => {
  const piece = fc.constantFrom(...'\t \n \r , ; " { } : - . 0 9 e keep null 1e999 __proto__ \0 \ud800'.split(" "))
  const edit = fc.tuple(fc.nat(), fc.nat(12), fc.oneof(piece, fc.string({ unit: "binary", maxLength: 4 })))
  const damaged = fc
    .tuple(fc.constantFrom(TABLE, LINES), fc.array(edit, { maxLength: 12 }))
    .map(([text, edits]) =>
      edits.reduce(
        (text, [place, cut, put]) => text.slice(0, place % text.length) + put + text.slice((place % text.length) + cut),
        text,
      ),
    )

  test("a damaged log is refused, or gives a readable journal that a second import leaves alone", () =>
    fc.assert(
      fc.asyncProperty(damaged, async (text) => {
        const { bring, directory } = scratch()
        const first = await bring(text).catch((error) => void expect(error).toBeInstanceOf(Refusal))
        if (!first) return
        const stored = readFileSync(first.journal, "utf8")
        const { experiments, skipped } = readNotebook(directory)
        expect([experiments.length, skipped.count]).toEqual([first.added, 0])
        expect((await bring(text)).added).toBe(0)
        expect(readFileSync(first.journal, "utf8")).toBe(stored)
      }),
      { seed: 15, numRuns: 300 },
    ))

  test("any numbers and descriptions come back as they were written", () => {
    const name = fc.string({ minLength: 1 }).map((text) => `a${text}z`)
    const runs = fc.array(fc.tuple(fc.double({ min: -1e200, max: 1e200, noNaN: true }), name), { minLength: 1 })
    fc.assert(
      fc.property(runs, (rows) => {
        const text = ["loss\tstatus\tdescription", ...rows.map(([loss, name]) => `${loss}\tkeep\t${name}`)].join("\n")
        const read = readForeignLog(text, {}).series[0].runs.map(({ metrics, name }) => [metrics.loss, name])
        expect(read).toEqual(rows.map(([loss, name]) => [loss || 0, name]))
      }),
      { seed: 15, numRuns: 300 },
    )
  })
})
