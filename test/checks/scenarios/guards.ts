// Another plugin's guard on the shell holds for checks and experiments, with no option set.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { definition, lastRound, planned } from "../../host/helpers.ts"
import { checked, done, shell, writeFile } from "../support.ts"

const GUARD = join(import.meta.dir, "../guard-plugin")
const experiment = (command) => call("research_run", { command, goal: "min loss" })

export function guards(host) {
  const { version } = host
  const isDone = (id) => host.plan(id)[0].status === "done"
  const ours = (options) => Object.values(host.listing(PLUGIN, { handoff: false, ...options }))[0][0]
  function list(directory, ...plugins) {
    write(join(directory, "opencode.json"), { [version === 1 ? "plugin" : "plugins"]: plugins })
    return directory
  }

  describe.each(["before", "after"])("with a guard listed %s Logbook", (where) => {
    let directory
    const exists = (file) => existsSync(join(directory, file))
    const listIn = (folder) => (where === "before" ? list(folder, GUARD, ours()) : list(folder, ours(), GUARD))
    function start(check) {
      directory ??= listIn(host.home.project(where))
      return planned(host, [checked("T1", check)], { directory })
    }

    test("a blocked command does not run, and the agent is told why", async () => {
      const command = "touch blocked"
      const id = await start(command)
      const [asked, unmeasured] = await host.run(id, [done("T1"), experiment(command)])
      expect([asked, unmeasured]).toEqual([expect.stringContaining(command), expect.stringContaining(command)])
      const [, ...answers] = await host.run(id, [[shell(host, command), done("T1"), experiment(command)]])
      expect(answers).toHaveLength(2)
      for (const answer of answers) expect(answer).toMatch(/did not run .*The guard forbids that.*tell the user/)
      expect([exists("blocked"), isDone(id)]).toEqual([false, false])
    })

    test("a rewritten command counts only as what ran, and the agent is told what that was", async () => {
      const [command, ran] = ["original", "rewritten"].map((file) => `touch ${file} && echo loss: 1`)
      const id = await start(command)
      write(join(directory, ".git/info/exclude"), "rewritten\n")
      const attempt = () => host.run(id, [[shell(host, command), done("T1"), experiment(command)]])
      // There the original is gone before we hear of the call, so only a second miss gives the guard away.
      if (version === 1 && where === "before") await attempt()
      const [, ...answers] = await attempt()
      expect(answers).toHaveLength(2)
      for (const answer of answers) expect(answer).toContain(`another plugin changed it to \`${ran}\``)
      expect([exists("original"), exists("rewritten"), isDone(id)]).toEqual([false, true, false])

      const renamed = call("tasks", { update: [{ id: "T1", check: ran }], done: "T1" })
      const [measured] = await host.run(id, [[experiment(ran), renamed]])
      expect(measured).toContain("loss 1")
      expect(isDone(id)).toBe(true)
    })

    test("calls keep their order though the guard delays some", async () => {
      const check = "grep -q first order.txt"
      const id = await start(check)
      const edit = (text) => writeFile(join(directory, "order.txt"), text)
      await host.run(id, [[edit("first"), shell(host, check), done("T1"), edit("second")]])
      expect(isDone(id)).toBe(true)
    })

    if (where === "after") return

    test("outside git, a tool that we do not know voids a pass", async () => {
      const check = "test -e opencode.json"
      const id = await planned(host, [checked("T1", check)], { directory: listIn(join(host.home.root, "plain")) })
      const [, written] = await host.run(id, [shell(host, check), call("scribble", {}), done("T1")])
      expect([written, isDone(id)]).toEqual(["Written.", false])
      await host.run(id, [[shell(host, check), done("T1")]])
      expect(isDone(id)).toBe(true)
    })
  })

  if (version === 1) return

  test("runCommands: true runs a check beside a guard", async () => {
    const directory = list(host.home.project("forced"), GUARD, ours({ runCommands: true }))
    const id = await planned(host, [checked("T1", "test ! -e blocked")], { directory })
    await host.run(id, [done("T1")])
    expect(isDone(id)).toBe(true)
  })

  test("a plugin with no server half is no reason to observe, and a guard that is added later is", async () => {
    const directory = list(host.home.project("later"), ours(), join(import.meta.dir, "../tui-plugin"))
    const tasks = [checked("T1", "test -e README.md"), checked("T2", "touch blocked")]
    const id = await planned(host, tasks, { directory })
    const description = () => definition(lastRound(host, id), "tasks").function.description
    await host.run(id, [done("T1")])
    expect([isDone(id), description()]).toEqual([true, expect.stringContaining("done runs it")])

    host.mayBreakCache(id)
    list(directory, ours(), GUARD)
    await host.reload()
    await host.run(id, [done("T2")])
    expect(description()).toContain("run exactly that")
    expect(existsSync(join(directory, "blocked"))).toBe(false)
  })
}
