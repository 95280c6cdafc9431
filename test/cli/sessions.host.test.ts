// The session commands as a person uses them, on one real OpenCode 2 whose sessions are held in their states.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { logbook, logbookCommand } from "../harness/cli.ts"
import { ROOT, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call } from "../harness/model.ts"
import { KEYS, openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { alter, asking, begin, finished, shell, working } from "../sessions/scenes.ts"

const HOSTILE = "Evil \x1b]0;owned\x07\x1b[31m\x9b2J登录\nline"
const made = {}
const terminals = []
let host
let env
let opened

const plan = (active) =>
  call("tasks", {
    tasks: [
      { id: "T1", status: "done", summary: "Read the code" },
      { id: "T2", status: "in_progress", summary: active },
    ],
  })

beforeAll(async () => {
  host = await startHost({ config: asking(2) })
  const web = { directory: host.home.project("it's web") }
  made.waiting = await begin(host, "Remove the old checkout", [plan("Delete the flag"), shell(host)], web)
  const insight = call("research_log", { type: "insight", text: "Warm-up matters" })
  made.working = await working(host, "Tune the learning rate", [plan("Run the sweep"), insight])
  made.failed = await finished(host, "Upgrade Postgres", [{ error: 400 }])
  made.idle = await finished(host, HOSTILE)
  alter(host.home.database, ["UPDATE session_v2 SET cost = 1.5 WHERE id = ?", [made.failed]])

  // An `opencode` that says how it was started; the real one would start its background service.
  opened = join(host.home.root, "opened")
  const script = `#!/bin/sh\nprintf '%s|%s' "$(pwd)" "$*" > '${opened}'\nexit 7\n`
  const binary = write(join(host.home.root, "bin/opencode"), script)
  chmodSync(binary, 0o755)
  env = { ...host.home.env, PATH: `${dirname(binary)}:${process.env.PATH}` }
  await logbook(["wait", made.waiting], { env })
})
afterAll(() => Promise.all([...terminals.map((terminal) => terminal.close()), host.stop()]))

const run = (args, more) => logbook(args, { env: { ...env, ...more } })
const listed = async (...flags) => JSON.parse((await run([...flags, "--json"])).stdout).map(({ id }) => id)

function inTerminal(args, { runtime, ...more } = {}) {
  terminals.push(openTerminal(logbookCommand(args, runtime), { cwd: env.HOME, env, ...more }))
  return terminals.at(-1)
}

describe("the listing", () => {
  test("puts what needs a person first, whatever is newest", async () => {
    expect(await listed()).toEqual([made.waiting, made.failed, made.working.id, made.idle])
    const { stdout } = await run([])
    expect(stdout).toMatch(
      /waiting +ses_\w+ +Remove the old checkout +it's web:\w+ +━━━━──── 1\/2 +Delete the flag +\d+[sm]\n +└ Allow\? echo hello\n/,
    )
    expect(stdout).toMatch(/Upgrade Postgres +project:\w+ +\$1\.50/)
  })

  test("filters", async () => {
    expect(await listed("--state", "error,Waiting")).toEqual([made.waiting, made.failed])
    expect(await listed("--search", "RATE tune")).toEqual([made.working.id])
    expect(await listed("sessions", "--dir", "it's web")).toEqual([made.waiting])
    expect(await listed("--dir", "proj")).toEqual([])
    expect(await listed("--limit", "1")).toEqual([made.waiting])
  })

  test("keeps a title's escape sequences out of a pipe, and whole in JSON", async () => {
    const [table, json] = await Promise.all([run([]), run(["--json"])])
    expect(table.stdout).toContain("Evil 登录 line")
    expect(table.stdout + json.stdout).not.toMatch(/[^\P{Cc}\n]/u)
    expect(JSON.parse(json.stdout).at(-1).title).toBe(HOSTILE)
  })

  test.each([
    [140, "STATE ID TITLE PROJECT PLAN ACTIVE TASK COST AGE"],
    [80, "STATE ID TITLE PROJECT PLAN AGE"],
    [56, "STATE TITLE PLAN AGE"],
    [24, "STATE TITLE"],
  ])("fits %d columns", async (columns, headings) => {
    const lines = (await run([], { COLUMNS: String(columns) })).stdout.trimEnd().split("\n")
    expect(lines[0].replace(/ +/g, " ")).toBe(headings)
    expect(Math.max(...lines.map((line) => Bun.stringWidth(line)))).toBeLessThanOrEqual(columns)
  })

  test("is coloured in a terminal, unless NO_COLOR is set", async () => {
    const [coloured, bare] = [inTerminal([]), inTerminal([], { env: { ...env, NO_COLOR: "1" } })]
    expect(await coloured.colourOf("waiting")).not.toBe(await coloured.colourOf("working"))
    await bare.shows("Evil")
    expect(bare.raw()).not.toContain("\x1b")
  })
})

test("show has the details, the plan and the findings", async () => {
  const { stdout } = await run(["show", made.working.id.slice(-6)])
  for (const part of ["● working", host.project, "[~] T2 Run the sweep", "Warm-up matters"])
    expect(stdout).toContain(part)
  expect(JSON.parse((await run(["show", made.working.id, "--json"])).stdout)).toMatchObject({
    plan: { done: 1, total: 2, current: "Run the sweep" },
    tasks: { length: 2 },
    findings: { insights: [{ text: "Warm-up matters" }] },
  })
})

test.each([
  [["show", "ses_"], "in the ids of 4 sessions"],
  [["show", "%"], "No session has"],
  [["wait", ""], "is empty"],
  [["wait", "x", "--timeout", "soon"], "number of seconds"],
  [["--state", "asleep"], "The states are"],
  [["--limit", "-1"], "whole number"],
  [["shwo"], "Did you mean show?"],
  [["resume"], "Name a session"],
])("%j is refused", async (args, reason) => {
  expect(await run(args)).toEqual({ code: 64, stdout: "", stderr: expect.stringContaining(reason) })
})

describe("resume", () => {
  const expected = () => `${join(host.home.root, "it's web")}|--session ${made.waiting}`

  test("runs OpenCode in the session's directory, and so does the command that it prints", async () => {
    expect((await run(["resume", made.waiting])).code).toBe(7)
    expect(readFileSync(opened, "utf8")).toBe(expected())
    rmSync(opened)
    Bun.spawnSync(["sh", "-c", (await run(["resume", made.waiting, "--print"])).stdout], { env })
    expect(readFileSync(opened, "utf8")).toBe(expected())
  })

  test("lets a person pick the session", async () => {
    const picker = inTerminal(["resume", "--print"], { runtime: "node" })
    await picker.shows("Upgrade Postgres")
    picker.type("postgres")
    await picker.hides("Tune the learning rate")
    picker.type(KEYS.enter)
    await picker.shows(`opencode --session ${made.failed}`)
  })

  test("says why it cannot", async () => {
    const directory = host.home.project("short-lived")
    const id = await host.create({ directory })
    rmSync(directory, { recursive: true })
    expect(await run(["resume", id])).toMatchObject({ code: 64, stderr: expect.stringContaining("no longer exists") })
    await host.remove(id)
    const withoutOpenCode = await run(["resume", made.idle], { PATH: "/nonexistent" })
    expect(withoutOpenCode).toMatchObject({ code: 74, stderr: expect.stringContaining("no `opencode` on PATH") })
  })
})

test("adapter describes OpenCode and recognises its command lines", async () => {
  expect(JSON.parse((await run(["adapter", "--json"])).stdout)).toEqual({
    name: "opencode",
    binary: "opencode",
    available: true,
    path: join(host.home.root, "bin/opencode"),
    launcher: { id: "opencode", label: "OpenCode", command: ["opencode"], description: "Coding Agent" },
  })
  expect((await run(["adapter"], { PATH: "/nonexistent" })).stdout).toContain("not on PATH")
  expect((await run(["adapter", "match", "--", "npx", "-y", "opencode-ai"])).code).toBe(0)
  expect((await run(["adapter", "match", "--", "vim", "opencode.json"])).code).toBe(1)
})

test("the shell completes commands, states and sessions", async () => {
  expect((await run(["complete", "bash"])).stdout).toContain("complete -F")
  expect((await run(["complete", "--", "res"])).stdout).toMatch(/resume\t.*\nresearch\t/)
  expect((await run(["complete", "--", "--state", "w"])).stdout).toMatch(/working\s+waiting/)
  expect((await run(["complete", "--", "wait", ""])).stdout).toContain(`${made.failed}\tUpgrade Postgres`)
})

test("Node runs it through a link, as npm installs it", async () => {
  const link = join(host.home.root, "bin/logbook")
  symlinkSync(join(ROOT, "bin/logbook.js"), link)
  const { stdout } = Bun.spawnSync(["node", link, "--version"], { env })
  expect(String(stdout)).toBe(`${JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version}\n`)
})

test.each(["node", process.execPath])(
  "on %s, the board moves, follows the plan, resumes and leaves",
  async (runtime) => {
    rmSync(opened, { force: true })
    const board = inTerminal(["--watch"], { runtime, cols: 100, rows: 20 })
    await board.shows("[~] T2 Delete the flag")
    expect(board.lines()[0]).toContain("2 need you · 1 working")
    board.type(KEYS.down + KEYS.down)
    await board.shows(/❯ ● working[\s\S]*\[.\] T1 Read the code\s+\[~\] T2 Run the sweep/)

    const summary = `Added for ${runtime.slice(-4)}`
    await host.rpc("edit", { sessionID: made.working.id, revision: 1, update: [{ id: "T3", summary }] })
    await board.shows(summary)
    board.resize(50, 14)
    await board.hides("PROJECT")

    board.type(KEYS.enter)
    await board.shows("exited with code 7")
    expect(readFileSync(opened, "utf8")).toBe(`${host.project}|--session ${made.working.id}`)
    board.type("q")
    expect(await board.exited).toBe(0)
    await until(() => board.screen.buffer.active.type === "normal")
  },
)
