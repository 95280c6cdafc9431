// Checks on OpenCode 2, where Logbook runs them.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { until } from "../../harness/until.ts"
import { planned, setAsPerson, setPlan, statuses, task, update, useProject } from "../../host/helpers.ts"
import { checked, checksOf, done, linesIn, rule, shell, standingsOf, waitFor, writeFile } from "../support.ts"

export function running(shared, protocol) {
  const host = useProject(shared, {
    protocol,
    plugin: PLUGIN,
    config: {
      permissions: [rule("touch denied*", "deny"), rule("touch asked*", "ask")],
      agents: { reader: { permissions: [rule("*", "deny")] } },
    },
  })
  async function start(id, ...replies) {
    host.model.script(id, replies)
    await host.send(id, "Go on.")
  }

  test("a plan, edits and ticks in one message take effect in their order", async () => {
    const id = await host.create()
    const is = (word) => `sleep 0.1; grep -qx ${word} stage`
    const plan = setPlan(checked("T1", is("one")), checked("T2", is("two"), "pending"), task("T3", "Tidy up"))
    const slowly = shell(host, "sleep 0.2; echo two > stage")
    const results = await host.run(id, [
      [plan, writeFile("stage", "one\n"), done("T1"), slowly, done("T2"), writeFile("stage", "three\n")],
    ])
    expect(results[2]).toBe("1/3 done. Now T2.\nCheck passed for T1.")
    expect(statuses(host, id)).toEqual(["T1 done", "T2 done", "T3 in_progress"])
  })

  test("a message with no check in it is not held up", async () => {
    const id = await planned(host)
    await host.run(id, [[shell(host, waitFor("free")), done("T1"), writeFile("free")]])
    expect(statuses(host, id)).toEqual(["T1 done", "T2 in_progress", "T3 pending"])
  })

  if (protocol !== "chat") return

  test("a failure keeps the task open and the call's other changes; the next try runs afresh", async () => {
    const id = await planned(host, [checked("T1", "echo tried; cat mended"), task("T2", "Write docs")])
    const [failed] = await host.run(id, [call("tasks", { update: [{ id: "T2", note: "Later" }], done: "T1" })])
    expect(failed).toStartWith(
      "0/2 done. Now T1.\nNot finished: T1. The check `echo tried; cat mended` failed with exit 1.\ntried\ncat:",
    )
    expect(host.plan(id)[1]).toMatchObject({ status: "pending", note: "Later" })
    expect(checksOf(host, id).T1.run.exit).toBe(1)

    const [, passed] = await host.run(id, [[writeFile("mended", "a\nb\nc\n"), done("T1")]])
    expect(passed).toBe("1/2 done. Now T2.\nCheck passed for T1.\nb\nc")
    expect(checksOf(host, id).T1).toMatchObject({ doubts: [], run: { exit: 0 } })
    expect((await standingsOf(host, id)).T1).toBe("proven")
  })

  test.each([300, 9000])("a failure early in %i lines is shown, with the place of all of them", async (lines) => {
    const passing = (count) => `seq -f 'ok %g - handles errors' ${count}`
    const check = `${passing(20)}; echo 'not ok 21 - parses dates'; echo '  expected 3, got 4'; ${passing(lines)}; exit 1`
    const [result] = await host.run(await planned(host, [checked("T1", check)]), [done("T1")])
    expect(result).toContain("\nnot ok 21 - parses dates\n  expected 3, got 4\n…")
    expect(result.length).toBeLessThan(800)
    expect(readFileSync(/Whole output: (.*)/.exec(result)[1], "utf8").split("\n")).toHaveLength(lines + 23)
  })

  test("one command runs once for a call, and a list that only repeats a tick runs nothing", async () => {
    const tasks = [checked("T1", "echo ran >> runs; test -e runs"), checked("T2", "echo ran >> runs; test -e runs")]
    const id = await planned(host, tasks)
    await host.run(id, [done("T1,T2"), setPlan(...tasks.map((each) => ({ ...each, status: "done" })))])
    expect(linesIn(host, "runs")).toHaveLength(1)
    expect(Object.values(await standingsOf(host, id))).toEqual(["proven", "proven"])
  })

  test("update, a full list, todowrite and a task that is added as done all run the check", async () => {
    const id = await planned(host, [checked("T1", "false")])
    const results = await host.run(id, [
      update("T1", "done"),
      setPlan(task("T1", "Task T1", "done")),
      call("todowrite", { todos: [{ content: "Task T1", status: "completed" }] }),
      call("tasks", { update: [checked("T2", "false", "done")] }),
    ])
    for (const result of results) expect(result).toContain("failed with exit 1")
    expect(statuses(host, id)).toEqual(["T1 in_progress", "T2 pending"])
  })

  test("done runs a finished task's check again, and reopens the task if it fails", async () => {
    const id = await planned(host, [checked("T1", "test ! -e broken")])
    await host.run(id, [done("T1"), writeFile("broken"), done("T1")])
    expect(statuses(host, id)).toEqual(["T1 in_progress"])
  })

  test("a person's tick runs nothing, and a pass on the present code counts for it", async () => {
    const id = await planned(host, [checked("T1", "echo ran >> ticks; test -e ticks")])
    await host.run(id, [done("T1"), update("T1", "pending")])
    await setAsPerson(host, id, "T1", "done")
    expect(linesIn(host, "ticks")).toHaveLength(1)
    expect((await standingsOf(host, id)).T1).toBe("proven")
  })

  test("the plan is free while a check runs, and a person's edit meanwhile stands", async () => {
    const id = await planned(host, [checked("T1", waitFor("go"))])
    await start(id, done("T1"))
    await until(() => checksOf(host, id).T1.isRunning)
    await setAsPerson(host, id, "T1", "cancelled")
    write(join(host.project, "go"), "")
    await host.wait(id)
    expect(statuses(host, id)).toEqual(["T1 cancelled"])
  })

  test("an interrupt leaves the task open and its check not running", async () => {
    const id = await planned(host, [checked("T1", waitFor("never"))])
    await start(id, done("T1"))
    await until(() => checksOf(host, id).T1.isRunning)
    await host.interrupt(id)
    await until(() => !checksOf(host, id).T1.isRunning)
    expect(statuses(host, id)).toEqual(["T1 in_progress"])
  })

  test("a denied check leaves its task open, and one that passed before it done", async () => {
    const id = await planned(host, [checked("T1", "test -d ."), checked("T2", "true && touch denied")])
    const [result] = await host.run(id, [done("T1,T2")])
    expect(result).toContain("Permission denied")
    expect(statuses(host, id)).toEqual(["T1 done", "T2 in_progress"])
  })

  test("a rejected check stops the agent", async () => {
    const id = await planned(host, [checked("T1", "touch asked")])
    await start(id, done("T1"), update("T1", "cancelled"))
    const request = await until(async () => (await host.permissions(id))[0])
    expect(request.resources).toEqual(["touch asked"])
    await host.permit(id, request.id, "reject")
    await host.wait(id)
    expect(statuses(host, id)).toEqual(["T1 in_progress"])
  })

  test.each(["plan", "reader"])("no check runs for the agent %s", async (agent) => {
    const id = await planned(host, [checked("T1", "touch forbidden && test -e forbidden")], { agent })
    const [result] = await host.run(id, [done("T1")])
    expect(result).toContain("this agent may not run it")
    expect([statuses(host, id), linesIn(host, "forbidden")]).toEqual([["T1 in_progress"], []])
  })

  test("an undo takes back both saves of a call, and a fork keeps the proof", async () => {
    const id = await planned(host, [checked("T1", "test -d ."), task("T2", "Write docs")])
    await host.run(id, [call("tasks", { remove: ["T2"], done: "T1" })])
    const fork = await host.fork(id)
    await until(async () => (await standingsOf(host, fork)).T1 === "proven")
    await host.undo(id, (await host.prompts(id)).at(-1))
    await until(() => statuses(host, id).join() === "T1 in_progress,T2 pending")
    expect((await standingsOf(host, id)).T1).toBeNull()
  })
}
