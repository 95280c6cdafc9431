import { beforeEach, expect, test } from "bun:test"
import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fingerprint } from "../../src/common/files.ts"
import { width } from "../../src/common/text.ts"
import { planFiles, planFolder } from "../../src/plan/paths.ts"
import { readHistory, readPlan } from "../../src/plan/reader.ts"
import { logbook } from "../harness/cli.ts"
import { ROOT, write } from "../harness/home.ts"
import { drawn, task, useScratchHome } from "./support.ts"

const SAMPLES = join(ROOT, "test/samples/plan")
const home = useScratchHome()
const tasks = (args, { env, ...options } = {}) =>
  logbook(["tasks", ...args], { env: { ...home.env, TZ: "Asia/Tokyo", ...env }, ...options })

beforeEach(() => cpSync(SAMPLES, planFolder(), { recursive: true }))

test("prints the tree with why a task is blocked or waits", async () => {
  const lines = [
    "[~] T1 Adding rate limiting (high)",
    "[x]   T1.1 Count requests for each key",
    "[ ]   T1.2 Answer 429 with `Retry-After`",
    "[ ] T2 Load-test it",
    "       waits for T1",
    "[-] T4 Try a leaky bucket",
    "[!] T3 Deploy to staging",
    "       No access to the cluster",
    "1/6 done, 1 blocked, 1 cancelled.\n",
  ]
  expect(await tasks(["ful"])).toEqual({ code: 0, stdout: lines.join("\n"), stderr: "" })
})

test("wraps by display width, colours markers, and lets no escape sequence of a task through", async () => {
  write(planFiles("s").plan, [task("T1", `\x1b[2J${"漢字 🙂 ".repeat(12)}\x1b]0;title\x07`, { status: "done" })])
  const rows = (await tasks(["s"], { env: { COLUMNS: "40" } })).stdout.split("\n").slice(0, -2)
  expect(rows.map((row) => [row.slice(0, 7), width(row) <= 40, row.includes("\x1b")])).toEqual([
    ["[x] T1 ", true, false],
    ["       ", true, false],
    ["       ", true, false],
  ])
  expect((await tasks(["s"], { env: { FORCE_COLOR: "1" } })).stdout).toStartWith("\x1b[32m[x]")
})

test("prints Markdown, JSON and the history, and writes nothing even after a hand edit", async () => {
  const stored = readPlan("full").tasks
  write(planFiles("full").plan, [...stored, "Typed by hand"])
  const files = () => readdirSync(planFolder()).map((name) => [name, fingerprint(join(planFolder(), name))])
  const before = files()
  const flags = [["--markdown"], ["--json"], ["--history"], ["--history", "--json"]]
  const [markdown, json, history, changes] = await Promise.all(flags.map((some) => tasks(["full", ...some])))
  const rendered = markdown.stdout.replace(/ <!-- .* -->/g, "")
  expect(rendered).toBe(`${readFileSync(join(SAMPLES, "checklist.md"))}- [ ] Typed by hand\n`)
  expect(markdown.stdout).toContain("- [ ] Load-test it <!-- id: T2; after: T1 -->\n")
  expect(JSON.parse(json.stdout)).toEqual([...stored, task("T6", "Typed by hand")])
  expect(history.stdout.split("\n")[3]).toBe("2026-03-02 18:06:00  outside  removed T5 Tidy up")
  expect(JSON.parse(changes.stdout)).toEqual(readHistory("full"))
  expect(files()).toEqual(before)
})

test("counts and locates unreadable history lines, and warns of an unreadable plan", async () => {
  appendFileSync(planFiles("full").history, '{"not":"a change"}\n\n{"revision":9,"at')
  write(planFiles("full").plan, '[\n{"id"')
  const [history, plan] = await Promise.all([tasks(["full", "--history", "--json"]), tasks(["full", "--json"])])
  expect(history.stderr).toMatch(/Skipped 2 unreadable lines of .*full\.history\.jsonl: lines 9, 11\./)
  expect(plan.stderr).toMatch(/unreadable \(colon expected in line 2\).*full\.json/s)
  expect([JSON.parse(history.stdout).length, JSON.parse(plan.stdout).length]).toEqual([8, 6])
})

test("set changes a status as a person, on Node too", async () => {
  expect(await tasks(["set", "full", "T2", "Completed"], { runtime: "node" })).toEqual({
    code: 0,
    stdout: "T2 Load-test it: done\n2/6 done, 1 blocked, 1 cancelled.\n",
    stderr: "",
  })
  expect(readHistory("full").at(-1)).toMatchObject({ by: "person", set: [{ id: "T2", status: "done" }] })
  expect(JSON.parse((await tasks(["set", "full", "t2", "todo", "--json"])).stdout)[3].status).toBe("pending")
})

test("import adds what is new, and nothing the second time", async () => {
  const list = "\ufeff# Plan\r\n\r\n- [ ] Add rate limiting\r\n\t- [ ] Exempt “health” checks\r\n- [X] Load-test it"
  write(join(home.root, "list.md"), Buffer.from(list, "utf16le"))
  const first = await tasks(["import", "full", "list.md"])
  expect(first.stdout).toStartWith("added T6 Exempt “health” checks; T2 Load-test it: done\n")
  expect(drawn(readPlan("full").tasks).slice(3, 5)).toEqual(["  [ ] T6 Exempt “health” checks", "[x] T2 Load-test it"])
  expect((await tasks(["import", "full", "list.md"])).stdout).toStartWith("no change\n")
  expect(readHistory("full")).toHaveLength(9)
})

test("import reads standard input, on Node too", async () => {
  const { stdout } = await tasks(["import", "full", "-"], { input: "## Later\n- [x] T010 Pack\n", runtime: "node" })
  expect(stdout).toBe("added G1 Later; added T010 Pack\n2/7 done, 1 blocked, 1 cancelled.\n")
  expect((await tasks(["import", "full", "-"], { input: "" })).stderr).toContain("The input holds no list")
})

test("a refusal names the cause, exits 64 and changes nothing", async () => {
  write(join(home.root, "prose.md"), "Just some words.")
  const refusals = {
    "set full T9 done": 'no task "T9"',
    "set full T1 soon": '"soon" is not a status. Use one of pending,',
    "import full missing.md": "missing.md: it does not exist",
    "import full prose.md": "prose.md holds no list",
    "full --markdown --json": "cannot be used with",
    nobody: "nobody",
  }
  for (const [line, cause] of Object.entries(refusals)) {
    expect(await tasks(line.split(" "))).toEqual({ code: 64, stdout: "", stderr: expect.stringContaining(cause) })
  }
  expect(readHistory("full")).toHaveLength(8)
})
