// What release 0.1 promised to scripts and programs: the command's flags, exit codes and JSON, the exports and the RPC.
import { beforeAll, describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook, startLogbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { planned, statuses, task, useHost } from "../host/helpers.ts"
import { sample } from "./samples.ts"
import { FIRST_PLAN } from "./story.ts"

const FLAGS = {
  sessions: "--dir --state --search --children --limit --project --watch --json",
  show: "--project --json",
  wait: "--timeout --project --json",
  resume: "--print --project --json",
  tasks: "--markdown --history --json",
  "tasks set": "--json",
  "tasks import": "--json",
  research: "--dir --session --metric --better --all --json --csv",
  report: "--dir --session --metric --better --out --json",
  doctor: "--project --json",
  adapter: "--json",
}
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)

describe("the command and the exports of release 0.1", () => {
  const host = useHost({ version: 2 })
  const run = (...args) => logbook(args, { env: host.home.env, cwd: host.project })
  const json = async (...args) => JSON.parse((await run(...args, "--json")).stdout)
  const exitCode = async (...args) => (await run(...args)).code
  const listed = async (...flags) => (await json(...flags)).map((each) => each.id)
  let id
  let session

  beforeAll(async () => {
    id = await planned(host, FIRST_PLAN, { title: "Speed up the build" })
    await host.run(id, [host.delegate("Look around", "List the files.")])
    await run("wait", id)
    const journal = sample(2, "journal.jsonl").replace(/ses_\w+/g, id)
    write(join(host.project, ".opencode/research", `${id}.jsonl`), journal)
    session = {
      id,
      title: "Speed up the build",
      directory: host.project,
      parentID: null,
      source: "v2",
      state: "idle",
      confirmed: true,
      cost: 0,
      plan: { done: 1, total: 4, current: "Measuring the build" },
    }
  })

  test.each(Object.entries(FLAGS))("%s keeps its flags", async (command, flags) => {
    const { stdout } = await run(...command.split(" "), "--help")
    expect(stdout.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags.split(" ")))
  })

  test("sessions lists and filters", async () => {
    expect(await json()).toMatchObject([{ ...session, messages: expect.any(Number), createdAt: TIME, updatedAt: TIME }])
    expect(await listed("sessions", "--children", "--limit", "0")).toHaveLength(2)
    expect(await listed("--children", "--limit", "1")).toHaveLength(1)
    expect(await listed("--dir", host.project, "--state", "idle,error", "--search", "build speed")).toEqual([id])
    expect(await listed("--dir", host.home.config)).toEqual([])
    expect(await listed("--state", "working")).toEqual([])
    expect(await listed("--search", "billing")).toEqual([])
  })

  test("show, resume and tasks take a part of an id", async () => {
    const part = id.slice(-6)
    expect(await json("show", part)).toMatchObject({
      ...session,
      tasks: FIRST_PLAN,
      children: [{ parentID: id, plan: null }],
      findings: { insights: [{ text: "Linking dominates" }] },
    })
    expect(await json("resume", part)).toMatchObject({
      command: [expect.stringContaining("opencode"), "--session", id],
      cwd: host.project,
    })
    expect((await run("resume", part, "--print")).stdout).toContain(`--session ${id}`)
    expect(await json("tasks", part)).toMatchObject(FIRST_PLAN)
    expect((await run("tasks", part, "--markdown")).stdout).toMatch(/^- \[~\] .*Measure the build/m)
    expect((await json("tasks", "set", part, "T3", "done"))[3]).toMatchObject({ id: "T3", status: "done" })
    await run("tasks", "set", part, "T3", "pending")
  })

  test("research and report take their filters", async () => {
    const filters = ["--dir", host.project, "--session", id.slice(-6), "--metric", "seconds", "--better", "higher"]
    const { metrics } = await json("research", ...filters)
    expect(Object.keys(metrics)).toEqual(["seconds"])
    expect(metrics.seconds).toMatchObject({ better: "higher", best: { experiment: "E1", value: 92 } })
    const { file } = await json("report")
    expect(file).toBe(join(host.project, "logbook-report.html"))
    expect(readFileSync(file, "utf8")).toContain("Linking dominates")
    expect((await run("report", ...filters, "--out", "-")).stdout).toMatch(/^<!doctype html>/i)
  })

  test("doctor, adapter and complete", async () => {
    const { code, stdout } = await run("doctor", "--json")
    const checks = JSON.parse(stdout)
    const status = expect.stringMatching(/^(ok|warning|problem)$/)
    expect(checks[0]).toMatchObject({ check: expect.any(String), status, message: expect.any(String) })
    expect(code).toBe(checks.some((each) => each.status === "problem") ? 1 : 0)
    const adapter = await json("adapter")
    expect(adapter).toMatchObject({ name: "opencode", binary: "opencode", launcher: { command: ["opencode"] } })
    expect(adapter.available).toBe(adapter.path !== null)
    expect(await exitCode("adapter", "match", "--", "npx", "opencode-ai")).toBe(0)
    expect(await exitCode("adapter", "match", "--", "vim")).toBe(1)
    expect((await run("complete", "bash")).stdout).toContain("logbook")
  })

  test("the exports keep their names and meaning", async () => {
    const { Logbook } = await import("opencode-logbook/rpc")
    expect(Logbook).toMatchObject({ id: "logbook", methods: { plan: {}, edit: { errors: { refused: {} } } } })
    expect(Logbook.events).toContainKey("changed")

    const adapter = await import("opencode-logbook/sessions")
    const where = { env: host.home.env, cwd: host.project }
    expect([adapter.name, adapter.binary, typeof adapter.discover]).toEqual(["opencode", "opencode", "function"])
    expect(adapter.launcher).toContainKeys(["id", "label", "command", "description"])
    expect([adapter.match(["opencode", "run"]), adapter.match(["vim"])]).toEqual([true, false])
    expect(adapter.list({ ...where, states: ["idle"] })).toMatchObject({ sessions: [session], unreadable: [] })
    expect(adapter.list(where).databases).toHaveLength(1)
    expect(adapter.describe(id, where)).toMatchObject(session)
    expect(adapter.describe("ses_gone", where)).toBeUndefined()
    expect(adapter.resume(id, where).cwd).toBe(host.project)
    const events = []
    const stop = adapter.watch((event) => events.push(event), where)
    await until(() => events.length).finally(stop)
    expect(events[0]).toMatchObject({ type: "snapshot", sessions: [session] })
  })

  test("--watch --json streams a snapshot and then each change", async () => {
    const watcher = startLogbook(["--watch", "--json"], { env: host.home.env })
    const seen = (wanted) => until(() => watcher.events().some((event) => Bun.deepMatch(wanted, event)))
    try {
      await seen({ type: "snapshot" })
      const other = await host.create()
      await seen({ type: "added", session: { id: other } })
      await host.run(other, [call("tasks", { tasks: FIRST_PLAN })])
      await seen({ type: "changed", session: { id: other, plan: { total: 4 } } })
      await host.remove(other)
      await seen({ type: "removed", id: other })
    } finally {
      await watcher.stop()
    }
  })

  test("wait gives a verdict for each state", async () => {
    expect(await json("wait", id)).toMatchObject(session)
    expect(await run("wait", id)).toMatchObject({ code: 0, stdout: "idle\n" })

    const failed = await host.create()
    await host.run(failed, [{ error: 400 }])
    expect(await exitCode("wait", failed)).toBe(1)

    const busy = await host.create()
    const thinking = gate()
    host.model.script(busy, [thinking.reply])
    await host.send(busy, "Think.")
    await thinking.reached
    expect(await exitCode("wait", busy, "--timeout", "0.1")).toBe(124)
    await host.interrupt(busy)
    expect(await exitCode("wait", busy)).toBe(2)

    const asking = await host.create({ permissions: [{ action: "shell", resource: "*", effect: "ask" }] })
    host.model.script(asking, [call("shell", { command: "echo hello" })])
    await host.send(asking, "Greet.")
    await until(async () => (await host.permissions(asking)).length)
    expect(await exitCode("wait", asking)).toBe(3)
  })

  test("a refusal exits with 64, and a file that cannot be written with 74", async () => {
    expect(await exitCode("--no-such-flag")).toBe(64)
    expect(await exitCode("show", "ses_unknown")).toBe(64)
    expect(await exitCode("tasks", "set", id, "T1", "sideways")).toBe(64)
    expect(await exitCode("report", "--out", join(host.project, "README.md/report.html"))).toBe(74)
  })

  test("the RPC's plan reads, and its edit changes it as a person", async () => {
    const sessionID = await planned(host, FIRST_PLAN)
    expect(await host.rpc("plan", { sessionID })).toMatchObject({ tasks: FIRST_PLAN, revision: 1, by: "agent" })
    const edited = await host.rpc("edit", { sessionID, update: [{ id: "T2", status: "done" }], remove: ["T3"] })
    expect(edited).toMatchObject({ revision: 2, by: "person", repairs: expect.any(String) })
    expect(edited.tasks).toMatchObject(host.plan(sessionID))
    // A list that was made from revision 1 does not take back revision 2.
    await host.rpc("edit", { sessionID, revision: 1, tasks: [...FIRST_PLAN, task("T9", "Ship")] })
    expect(statuses(host, sessionID)).toEqual(["T1 in_progress", "T1.1 done", "T2 done", "T9 pending"])
    await expect(host.rpc("edit", { sessionID, update: [{ id: "T7", status: "done" }] })).rejects.toThrow("refused")
  })
})
