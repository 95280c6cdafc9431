import { describe, expect, test } from "bun:test"
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { PlanStore } from "../../src/app/plans/store.ts"
import { lockOf } from "../../src/common/lock.ts"
import { replay } from "../../src/plan/history/history.ts"
import { linkTo } from "../../src/plan/mirror/link.ts"
import { planFiles, planFolder } from "../../src/plan/paths.ts"
import { readHistory, readPlan } from "../../src/plan/reader.ts"
import { logbook, logbookCommand } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { bundled } from "../harness/kills.ts"
import { agent, PLAN, seeded, served, useScratchHome } from "./support.ts"

const home = useScratchHome()
const summaries = () => readPlan("s").tasks.map(({ summary }) => summary)
const add = (store, summary) => agent(store, { update: { summary } })

function startWriter(args, script = join(import.meta.dir, "writer.ts")) {
  const child = Bun.spawn([process.execPath, script, ...args], { env: home.env, stdin: "pipe", stdout: "pipe" })
  const { promise: spoke, resolve } = Promise.withResolvers()
  const lines = (async () => {
    let output = ""
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      output += text
      resolve()
    }
    resolve()
    await child.exited
    return output.trim().split("\n")
  })()
  return { child, spoke, lines }
}

function expectHistoryInStep() {
  const changes = readHistory("s")
  expect(replay(changes)).toEqual(readPlan("s").tasks)
  expect(changes.map(({ revision }) => revision)).toEqual(changes.map((_, n) => n + 1))
}

test("a writer killed at 200 random moments loses nothing that it acknowledged", async () => {
  const built = await bundled(join(import.meta.dir, "writer.ts"), home)
  let leftLocked = 0
  for (const microseconds of fc.sample(fc.noBias(fc.nat(3000)), seeded(200))) {
    const { child, spoke, lines } = startWriter(["count"], built)
    await spoke
    Bun.sleepSync(microseconds / 1000)
    child.kill("SIGKILL")
    const acknowledged = Number((await lines).at(-1))
    const stored = Number(JSON.parse(readFileSync(planFiles("s").plan, "utf8"))[0].summary)
    expect(stored - acknowledged).toBeOneOf([0, 1])
    if (readdirSync(planFolder()).includes("s.json.lock")) leftLocked++
  }
  expect(leftLocked).toBeGreaterThan(0)
  const { revision } = await add(new PlanStore("s"), "Last")
  expect(revision).toBe(Number(summaries()[0]) + 1)
  expectHistoryInStep()
  expect(readdirSync(planFolder()).sort()).toEqual(["s.history.jsonl", "s.json"])
})

describe("many writers lose no update", () => {
  test("as logbook commands beside an open store", async () => {
    const store = new PlanStore("s")
    const ids = ["T1", "T2", "T3", "T4", "T5", "T6"]
    await agent(store, ids)
    let running = true
    const commands = Promise.all(ids.map((id) => logbook(["tasks", "set", "s", id, "done"], home))).finally(() => {
      running = false
    })
    let notes = 0
    while (running) {
      await agent(store, { update: { id: "T1", note: ++notes } })
      await new Promise(setImmediate)
    }
    expect((await commands).map(({ code, stderr }) => [code, stderr])).toEqual(ids.map(() => [0, ""]))
    const { tasks, revision } = await store.recordOutsideEdits()
    expect(tasks.map(({ status }) => status)).toEqual(ids.map(() => "done"))
    expect([tasks[0].note, revision]).toEqual([String(notes), 1 + ids.length + notes])
    expectHistoryInStep()
  })

  test("when they all find a dead process's lock", async () => {
    const holder = startWriter(["hold"])
    await holder.spoke
    const writers = Array.from({ length: 4 }, () => startWriter(["count", "50"]))
    holder.child.kill("SIGKILL")
    const acknowledged = (await Promise.all(writers.map(({ lines }) => lines))).flat()
    expect([new Set(acknowledged).size, summaries()]).toEqual([200, ["200"]])
    expectHistoryInStep()
  })
})

describe("a living process's lock", () => {
  test("is waited for, and the waiting writes keep their order", async () => {
    const holder = startWriter(["hold"])
    await holder.spoke
    const store = new PlanStore("s")
    const writes = Promise.all(["A", "B", "C"].map((summary) => add(store, summary)))
    await new Promise(setImmediate)
    holder.child.stdin.end()
    await writes
    expect(summaries()).toEqual(["Held up", "A", "B", "C"])
  })

  test("is taken once it is old, and its holder then cannot overwrite the plan", async () => {
    const holder = startWriter(["hold"])
    await holder.spoke
    const lock = lockOf(planFiles("s").plan)
    utimesSync(join(lock, readdirSync(lock)[0]), 1, 1)
    await add(new PlanStore("s"), "Meanwhile")
    holder.child.stdin.end()
    expect((await holder.lines).at(-1)).toEndWith("its lock was removed meanwhile. Try again.")
    expect(summaries()).toEqual(["Meanwhile"])
  })
})

describe("with no room on the disk", () => {
  /** Runs `logbook` with the system's limit on file size at 4 or 8 kB, as the shell counts. Writes past it are cut. */
  function cramped(...args) {
    const shell = ["sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh"]
    const { exitCode, stderr } = Bun.spawnSync([...shell, ...logbookCommand(["tasks", ...args])], { env: home.env })
    return { code: exitCode, stderr: String(stderr) }
  }

  test("for the plan, the write fails and the old plan stands", async () => {
    await agent(new PlanStore("s"), { tasks: PLAN })
    const list = write(join(home.root, "list.md"), "- [ ] Work\n".repeat(200))
    expect(cramped("import", "s", list)).toEqual({ code: 74, stderr: expect.stringContaining("size limit") })
    expect(served("s")).toEqual({ tasks: PLAN })
    expect(readdirSync(planFolder()).sort()).toEqual(["s.history.jsonl", "s.json"])
  })

  test("for a plan that is kept in a file, no box is ticked", async () => {
    const text = Array.from({ length: 200 }, (_, n) => `- [ ] Step ${n}\n`).join("")
    const file = write(join(home.root, "list.md"), text)
    const { after } = await new PlanStore("s").openFile(linkTo(home.root, file), { by: "person" })
    expect(cramped("set", "s", "T1", "done")).toEqual({ code: 74, stderr: expect.stringContaining("size limit") })
    expect([readFileSync(file, "utf8"), served("s")]).toEqual([text, { tasks: after.tasks }])
  })

  test("for the history, the plan is saved with a warning, and the history catches up later", async () => {
    const store = new PlanStore("s")
    for (const letter of "abcde") await agent(store, [{ id: "T1", summary: letter.repeat(2000) }])
    expect(cramped("set", "s", "T1", "done")).toEqual({ code: 0, stderr: expect.stringContaining("not its history") })
    expect(await store.recordOutsideEdits()).toMatchObject({
      tasks: [{ status: "done" }],
      revision: 6,
      warning: undefined,
    })
    expectHistoryInStep()
  })
})

describe("the state folder", () => {
  test("read-only: a write names the cause, reading goes on, and all recovers", async () => {
    const lines = await startWriter(["denied"]).lines
    expect(lines).toEqual([expect.stringMatching(/^Cannot write .*s\.json: permission is denied/), "1"])
    expect(summaries()).toEqual(["Before", "After"])
  })

  test("vanished: the plan is empty, and the next write makes the folder again", async () => {
    const store = new PlanStore("s")
    await add(store, "Before")
    rmSync(home.env.XDG_STATE_HOME, { recursive: true })
    expect(await store.recordOutsideEdits()).toEqual({ tasks: [], revision: 0, changes: [] })
    await add(store, "After")
    expect(summaries()).toEqual(["After"])
    expectHistoryInStep()
  })

  test("with a file in its place: a write names the cause, and works once that is gone", async () => {
    const store = new PlanStore("s")
    write(planFolder(), "in the way")
    expect((await store.recordOutsideEdits()).tasks).toEqual([])
    await expect(add(store, "A")).rejects.toThrow("a file stands where a folder should be")
    rmSync(planFolder())
    expect((await add(store, "A")).revision).toBe(1)
  })

  test("with a history that cannot be read: the plan is still served", async () => {
    write(planFiles("s").plan, PLAN)
    mkdirSync(planFiles("s").history)
    const warning = expect.stringMatching(/^Cannot read .*history\.jsonl: it is a folder/)
    expect(await new PlanStore("s").recordOutsideEdits()).toMatchObject({ tasks: PLAN, warning })
  })
})
