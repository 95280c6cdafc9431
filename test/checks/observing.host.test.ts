// Checks where Logbook runs no command, and goes by the agent's own runs.
import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { planned, statuses, useHost } from "../host/helpers.ts"
import { checked, checksOf, done, linesIn, setCheckAsPerson, shell, writeFile } from "./support.ts"

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, options: version === 2 ? { runCommands: false } : {} })
  const isDone = (id) => host.plan(id)[0].status === "done"

  test("done asks for the command, and finishes the task after the agent has run it", async () => {
    const check = "echo ran >> runs; echo fine"
    const id = await planned(host, [checked("T1", check), checked("T2", check, "pending")])
    const [asked] = await host.run(id, [done("T1")])
    expect(asked).toEndWith(`once it exits 0:\n${check}`)
    expect([isDone(id), linesIn(host, "runs")]).toEqual([false, []])

    const [, passed] = await host.run(id, [shell(host, check), done("T1")])
    expect(passed).toBe("1/2 done. Now T2.\nCheck passed for T1.\nfine")
    expect(checksOf(host, id)).toMatchObject({ T1: { state: "proven" }, T2: { run: undefined } })
  })

  test("done waits for a run earlier in its message, and for a call that fails", async () => {
    const id = await planned(host, [checked("T1", "sleep 0.3")])
    await host.run(id, [[call("read", { path: "missing", filePath: "missing" }), shell(host, "sleep 0.3"), done("T1")]])
    expect(isDone(id)).toBe(true)
  })

  test("a run that failed, was piped, ran elsewhere or came before an edit proves nothing", async () => {
    write(join(host.project, "elsewhere/ready"), "")
    const check = "test -e ready"
    const id = await planned(host, [checked("T1", check)])
    const tries = [
      [shell(host, check)],
      [shell(host, `${check} | cat`)],
      [shell(host, check, { workdir: join(host.project, "elsewhere") })],
      [writeFile("ready"), shell(host, check), shell(host, "echo more >> README.md")],
    ]
    for (const calls of tries) {
      expect((await host.run(id, [...calls, done("T1")])).at(-1)).toContain("Not finished: T1.")
      expect(isDone(id)).toBe(false)
    }
    await host.run(id, [shell(host, check), shell(host, "ls"), done("T1")])
    expect(isDone(id)).toBe(true)
  })

  test("outside git, a run counts until the next edit or command", async () => {
    const directory = join(host.home.root, "plain")
    write(join(directory, "notes.txt"), "")
    const id = await planned(host, [checked("T1", "true")], { directory })
    await host.run(id, [shell(host, "true"), writeFile(join(directory, "notes.txt"), "new"), done("T1")])
    expect(isDone(id)).toBe(false)
    await host.run(id, [shell(host, "true"), done("T1")])
    expect(isDone(id)).toBe(true)
  })

  test("clearing a check that the agent saw fail leaves a doubt", async () => {
    const id = await planned(host, [checked("T1", "false")])
    await host.run(id, [shell(host, "false"), call("tasks", { update: [{ id: "T1", clear: ["check"] }], done: "T1" })])
    expect(checksOf(host, id).T1.doubts).toEqual(["its check `false` was cleared after it failed"])
  })

  test("todowrite neither ticks past a check nor drops a person's, and says so", async () => {
    const id = await planned(host, [checked("T1", undefined)])
    setCheckAsPerson(host, id, "T1", "false")
    const list = (content) => call("todowrite", { todos: [{ content, status: "completed", priority: "high" }] })
    const [ticked, dropped] = await host.run(id, [list("Task T1"), list("Something else")])
    expect(ticked).toContain("Not finished: T1.")
    expect(dropped).toContain("The user set the check")
    expect(statuses(host, id)).toEqual(["T1 in_progress"])
  })
})
