// Checks where Logbook runs no command, and goes by the agent's own runs.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { until } from "../../harness/until.ts"
import { planBecomes, planned, statuses, useProject } from "../../host/helpers.ts"
import { checked, checksOf, done, linesIn, setCheckAsPerson, shell, standingsOf, writeFile } from "../support.ts"

export function observing(shared) {
  const { version } = shared
  const options = version === 2 ? { runCommands: false } : {}
  const host = useProject(shared, { plugin: PLUGIN, options })
  const isDone = (id) => host.plan(id)[0].status === "done"

  test("done asks for the command, and finishes the task after the agent has run it", async () => {
    const check = "test -e README.md && echo ran >> runs && echo fine"
    const id = await planned(host, [checked("T1", check), checked("T2", check, "pending")])
    const [asked] = await host.run(id, [done("T1")])
    expect(asked).toEndWith(`once it exits 0:\n${check}`)
    expect([isDone(id), linesIn(host, "runs")]).toEqual([false, []])

    const [, passed] = await host.run(id, [shell(host, check), done("T1")])
    expect(passed).toBe("1/2 done. Now T2.\nCheck passed for T1.\nfine")
    expect([await standingsOf(host, id), checksOf(host, id).T2.run]).toEqual([{ T1: "proven", T2: null }, undefined])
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
    const directory = join(host.home.root, "no-git")
    write(join(directory, "notes.txt"), "")
    write(join(directory, "opencode.json"), host.listing(PLUGIN, options))
    const id = await planned(host, [checked("T1", "test -e notes.txt")], { directory })
    await host.run(id, [shell(host, "test -e notes.txt"), writeFile(join(directory, "notes.txt"), "new"), done("T1")])
    expect(isDone(id)).toBe(false)
    await host.run(id, [shell(host, "test -e notes.txt"), done("T1")])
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

  describe("in one message", () => {
    const has = (word) => `sleep 0.1 && grep -q ${word} words.txt`
    const edit = (word) => writeFile(join(host.project, "words.txt"), word)
    const run = (word) => shell(host, has(word))
    const late = (word) => call("tasks", { update: [{ id: "T1", check: has(word) }], done: "T1" })

    test.each([
      ["an edit, the check, done and the next edit", "a", () => [edit("a"), run("a"), done("T1"), edit("z")]],
      ["a check that is named only with done", undefined, () => [edit("b"), run("b"), late("b"), edit("z")]],
      ["done before its check", "c", () => [edit("c"), done("T1"), run("c"), edit("z")]],
      ["a command that edits", "d", () => [shell(host, "sleep 0.3; echo d > words.txt"), run("d"), done("T1")]],
    ])("%s", async (_, word, calls) => {
      const id = await planned(host, [checked("T1", word && has(word)), checked("T2", undefined, "pending")])
      await host.run(id, [calls()])
      expect(isDone(id)).toBe(true)
    })

    test("several tasks, each with its edit and check", async () => {
      const tasks = [checked("T1", has("e")), checked("T2", has("f"), "pending"), checked("T3", undefined, "pending")]
      const id = await planned(host, tasks)
      await host.run(id, [[edit("e"), run("e"), done("T1"), edit("f"), run("f"), done("T2")]])
      await planBecomes(host, id, ["T1 done", "T2 done", "T3 pending"])
    })

    test("a check does not overtake an edit", async () => {
      const id = await planned(host, [checked("T1", has("g"))])
      await host.run(id, [edit("g"), [done("T1"), edit("z"), run("g")]])
      expect(isDone(id)).toBe(false)
    })

    test("other commands still run side by side", async () => {
      const calls = [shell(host, "until [ -e beside ]; do sleep 0.05; done; echo met"), shell(host, "touch beside")]
      expect((await host.run(await host.create(), [calls]))[0]).toContain("met")
    })

    test("a call that was held back does not start after an interrupt", async () => {
      const check = "touch began && sleep 60"
      const id = await planned(host, [checked("T1", check)])
      const held = [writeFile(join(host.project, "held")), shell(host, "touch held")]
      host.model.script(id, [[shell(host, check), done("T1"), ...held]])
      await host.send(id, "Go on.")
      await until(() => existsSync(join(host.project, "began")))
      await host.interrupt(id)
      await host.wait(id)
      await host.run(id, [[shell(host, "touch resumed"), done("T1")]])
      expect(["held", "resumed"].map((file) => existsSync(join(host.project, file)))).toEqual([false, true])
    })
  })

  describe("research_run", () => {
    const command = "date +%N >> bench.log; cat result.txt"
    const measure = (rest) => call("research_run", { command, goal: "min loss", ...rest })
    const edit = (loss) => writeFile(join(host.project, "result.txt"), `loss: ${loss}\n`)
    const bench = () => shell(host, command)

    test("measures the agent's own runs of each edit, and none twice", async () => {
      const calls = [edit(3), bench(), measure(), edit(2), bench(), bench(), measure({ repeat: 2 }), measure()]
      const answers = await host.run(await host.create(), [calls, [bench(), measure()]])
      expect(answers[2]).toContain("E1: loss 3")
      expect(answers[6]).toMatch(/E2: loss 2.* new best/)
      expect(answers[7]).toContain("Nothing is logged")
      expect(answers.at(-1)).toContain("It repeats E2.")
      expect(linesIn(host, "bench.log")).toHaveLength(4)
    })

    test("says what to run if the runs are too few, or of other code", async () => {
      const calls = [edit(5), bench(), measure({ repeat: 3 }), edit(6), measure()]
      const [, , few, , stale] = await host.run(await host.create(), [calls])
      expect(few).toContain("1 of 3 new runs on the present code. Run exactly this 2 times")
      expect(stale).toContain("0 of 1 new runs")
      expect(stale).toContain(command)
    })

    test.if(version === 2)("waits for a run that a person has sent to the background", async () => {
      const slow = "touch .git/began; until test -e .git/go; do sleep 0.05; done; echo loss 0.5"
      const id = await host.create()
      const answers = host.run(id, [[shell(host, slow), measure({ command: slow })]])
      await until(() => existsSync(join(host.project, ".git/began")))
      // The command may run before the host can send it anywhere.
      await until(async () => {
        await host.api("POST", `/session/${id}/background`)
        const [{ content }] = await host.api("GET", `/session/${id}/message?order=desc&limit=1&type=assistant`)
        return content.some(({ name, state }) => name === "shell" && state.status === "completed")
      })
      write(join(host.project, ".git/go"), "")
      expect(await answers).toEqual([expect.stringContaining("background"), expect.stringMatching(/E\d+: loss 0.5/)])
    })

    test("logs a run that failed", async () => {
      const calls = [shell(host, "exit 3"), measure({ command: "exit 3", repeat: 2 })]
      expect((await host.run(await host.create(), [calls]))[1]).toContain("it exited with 3, in run 1 of 2")
    })
  })
}
