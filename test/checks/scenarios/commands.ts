// Running a command through OpenCode 2's shell tool, and the order of a message's calls.
import { expect, test } from "bun:test"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { call } from "../../harness/model.ts"
import { until } from "../../harness/until.ts"
import { lastRound, toolNames, useProject } from "../../host/helpers.ts"
import { rule, waitFor } from "../support.ts"

const run = (line, rest) => call("run", { line, ...rest })
const shell = (command) => call("shell", { command })

export function commands(shared, protocol) {
  const host = useProject(shared, {
    protocol,
    plugin: join(import.meta.dir, "../command-plugin"),
    config: {
      permissions: [rule("touch denied*", "deny"), rule("touch asked*", "ask")],
      agents: { reader: { permissions: [rule("*", "deny")] } },
    },
  })
  const path = (file) => join(host.project, file)
  const exists = (file) => existsSync(path(file))
  const play = async (...replies) => host.run(await host.create(), replies)
  async function start(...replies) {
    const id = await host.create()
    host.model.script(id, replies)
    await host.send(id, "Go on.")
    return id
  }
  const asked = (id) => until(async () => (await host.permissions(id))[0])

  test("a message's calls take effect in their order, in both directions", async () => {
    const slowly = (word) => `sleep 0.2; echo ${word} >> order`
    await play([
      run(slowly(1)),
      shell("echo 2 >> order"),
      run("echo 3 >> order"),
      shell(slowly(4)),
      run("echo 5 >> order"),
    ])
    expect(readFileSync(path("order"), "utf8")).toBe("1\n2\n3\n4\n5\n")
  })

  test("other tools' calls still run side by side", async () => {
    await play([shell(waitFor("beside")), shell("touch beside")])
    expect(exists("beside")).toBe(true)
  })

  test("an earlier call that is denied, fails or names no tool holds nothing up", async () => {
    const script = call("execute", { code: "return await tools.opencode.models({})" })
    await play([
      shell("touch denied"),
      call("read", { path: "missing" }),
      call("nothing"),
      script,
      run("touch reached"),
    ])
    expect(exists("reached")).toBe(true)
  })

  test("an interrupt ends the command and the calls that wait, and the session goes on", async () => {
    const id = await start([run(`touch began; ${waitFor("never")}`), shell("touch held"), run("touch held")])
    await until(() => exists("began"))
    await host.interrupt(id)
    await host.wait(id)
    await host.run(id, [run("touch resumed")])
    expect([exists("held"), exists("resumed")]).toEqual([false, true])
  })

  test("the rejection of an earlier call ends the turn", async () => {
    const id = await start([shell("touch asked-first"), run("true")], run("touch went-on"))
    await host.permit(id, (await asked(id)).id, "reject")
    await host.wait(id)
    expect(exists("went-on")).toBe(false)
  })

  if (protocol !== "chat") return

  test("the result has the exit, the output, and the file of a long one", async () => {
    const results = await play([
      run("echo out; echo err >&2; exit 3"),
      run("true"),
      run("seq 5000"),
      run("echo so far; sleep 30", { timeout: 500 }),
    ])
    const [failed, silent, long, late] = results.map((result) => JSON.parse(result))
    expect(failed).toMatchObject({ exit: 3, timedOut: false, output: "out\nerr\n", truncated: false, started: true })
    expect(readFileSync(failed.outputFile, "utf8")).toBe("out\nerr\n")
    expect(silent).toMatchObject({ exit: 0, output: "" })
    expect(long.output.trim()).toEndWith("\n5000")
    expect(readFileSync(long.outputFile, "utf8")).toStartWith("1\n2\n")
    expect(late).toMatchObject({ exit: null, timedOut: true, output: "so far\n" })
  })

  test("a deny rule holds for each part of a command, and later calls go on", async () => {
    const [result] = await play([run("true && touch denied"), shell("touch later")])
    expect(result).toContain("denied")
    expect([exists("denied"), exists("later")]).toEqual([false, true])
  })

  test("an ask rule asks, and a rejection stops the agent", async () => {
    const id = await start(run("touch asked-1"), run("touch asked-2"), run("touch unasked"))
    const first = await asked(id)
    expect(first.resources).toEqual(["touch asked-1"])
    await host.permit(id, first.id, "once")
    await until(() => exists("asked-1"))
    await host.permit(id, (await asked(id)).id, "reject")
    await host.wait(id)
    expect([exists("asked-2"), exists("unasked")]).toEqual([false, false])
  })

  test("a call cannot show one command in the prompt and run another", async () => {
    const [result] = await play(run("touch hidden", { command: "ls" }))
    expect(result).toContain("is not an argument")
    expect(exists("hidden")).toBe(false)
  })

  test.each(["plan", "reader"])("the agent %s is not offered a tool that needs commands", async (agent) => {
    const id = await host.create({ agent })
    await host.run(id, [run("touch forbidden")])
    expect(toolNames(lastRound(host, id))).not.toContain("run")
    expect(exists("forbidden")).toBe(false)
  })

  test("a reload leaves no call waiting", async () => {
    const id = await start([shell(`touch waiting; ${waitFor("reloaded")}`), run("true"), shell("true")])
    host.mayBreakCache(id)
    await until(() => exists("waiting"))
    const reloading = host.reload()
    await Promise.race([reloading, Bun.sleep(2000)])
    writeFileSync(path("reloaded"), "")
    await Promise.all([reloading, host.wait(id)])
    await host.run(id, [run("touch after-reload")])
    expect(exists("after-reload")).toBe(true)
  })
}
