// Each kind of attention comes and goes in real OpenCode, and is read with no password and no call to the host.
import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { logbook, startLogbook } from "../harness/cli.ts"
import { addWorktree } from "../harness/git.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { setPlan, task, update, useHost } from "../host/helpers.ts"
import {
  answerQuestion,
  askingForChanges,
  begin,
  blockedPlan,
  edit,
  finished,
  permissionOf,
  question,
  shell,
  subagent,
  times,
  working,
} from "./scenes.ts"

describe.each([2, 1])("OpenCode %d", (version) => {
  const host = useHost({ version, config: askingForChanges(version) })
  const where = () => ({ env: { ...host.home.env, OPENCODE_PASSWORD: "" }, cwd: host.home.root })
  const session = (id, more) => adapter.describe(id, { ...where(), ...more })
  const withoutPlugin = (id) => session(id, { env: { ...where().env, XDG_STATE_HOME: join(host.home.root, "none") } })
  const run = (...args) => logbook(args, where())
  const needs = (id, kind, text = "") =>
    until(
      () => {
        const { attention } = session(id)
        return attention?.kind === kind && attention.text.includes(text) && attention
      },
      () => `${kind} in ${JSON.stringify(session(id))}`,
    )
  const needsNothing = (id, state) =>
    until(
      () => session(id).attention === null && session(id).state === state,
      () => `${state} and no attention in ${JSON.stringify(session(id))}`,
    )

  test("a permission shows the whole command, everywhere, until it is answered", async () => {
    const watcher = startLogbook(["--watch", "--json"], where())
    await until(() => watcher.events().length > 0)
    const command = "ls && rm -rf dist | cat"
    const id = await begin(host, "Clean up", [shell(host, command)])
    const attention = await needs(id, "permission")
    const request = await permissionOf(host, id)
    expect(attention).toEqual({ kind: "permission", text: command, since: expect.stringMatching(/Z$/), request })
    expect((await run()).stdout).toContain(`Allow? ${command}`)
    expect((await run("show", id)).stdout).toContain(`│ ${command}`)
    expect(JSON.parse((await run("status", "--json")).stdout)).toEqual({ attention: 1, working: 0 })
    await until(() => watcher.events().some((event) => event.session?.attention?.request === request))

    await host.permit(id, request, "once")
    await needsNothing(id, "idle")
    await until(() => watcher.events().at(-1).session?.state === "idle")
    await watcher.stop()
    expect((await run("status")).stdout).toBe("all quiet\n")
  })

  test("a subagent's edit shows on the top session, with its patch, and a rejection raises nothing", async () => {
    host.model.scriptPrompt("Retitle it.", [edit("README.md", "project", "renamed")])
    const id = await begin(host, "Delegating", [subagent(host, "Retitle it.")])
    const { request } = await needs(id, "permission", "README.md")
    const { requests } = JSON.parse((await run("show", id, "--json")).stdout)
    expect(requests).toMatchObject([{ id: request, action: "edit", detail: expect.stringContaining("+# renamed") }])
    await host.permit(requests[0].sessionID, request, "reject")
    await host.wait(id)
    await until(() => session(id).attention === null)
  })

  test("a question shows with its options, from the database alone too", async () => {
    const id = await begin(host, "Wondering", [question])
    expect((await needs(id, "question")).text).toBe("Which way? (Left / Right)")
    await until(() => withoutPlugin(id).attention?.text === "Which way? (Left / Right)")
    await answerQuestion(host, id)
    await needsNothing(id, "idle")
  })

  test("a blocked task counts once the agent has stopped, and until it is unblocked", async () => {
    const { id, release } = await working(host, "Migrate", [blockedPlan])
    await needsNothing(id, "working")
    release()
    expect((await needs(id, "blocked")).text).toBe("Run it on staging: Needs the staging password")
    const later = await finished(host, "Later")
    expect(adapter.list({ ...where(), limit: 1 }).sessions).toMatchObject([{ id, plan: { blocked: 1 } }])
    expect((await run("wait", later, id, "--require-done")).code).toBe(4)
    expect((await run("wait", id)).code).toBe(0)
    await run("tasks", "set", id, "T2", "cancelled")
    await needsNothing(id, "idle")
    expect((await run("wait", id, "--require-done")).code).toBe(0)
  })

  test("a deliberate stop raises nothing, even with a blocked task", async () => {
    const { id } = await working(host, "Stopped", [blockedPlan])
    await host.interrupt(id)
    await needsNothing(id, "interrupted")
  })

  test("an error has the provider's message, until the next turn", async () => {
    const id = await finished(host, "Failing", [{ error: 400 }])
    await needs(id, "error", "Scripted failure")
    expect(withoutPlugin(id).attention).toMatchObject({ kind: "error", text: "Scripted failure" })
    await host.run(id)
    await needsNothing(id, "idle")
  })

  test("a retry has its cause, attempt and time, until the model replies", async () => {
    const [retried, after] = [gate(shell(host)), gate()]
    const id = await begin(host, "Limited", [{ error: 429 }, retried.reply, after.reply])
    const attention = await needs(id, "retrying")
    expect(attention.text).toMatch(/^Scripted failure \(attempt 2 at \d\d:\d\d:\d\d\)$/)
    await retried.reached
    expect(session(id)).toMatchObject({ state: "working", attention })
    retried.release()
    await needsNothing(id, "working")
    after.release()
  })

  test("a command that fails alike five times is a loop, with other calls between, until it passes", async () => {
    const test = shell(host, 'echo "1 failed in 0.$RANDOM s"; test -e mended')
    const look = call("read", { path: "README.md", filePath: "README.md" })
    const [fourth, sixth, mended] = [gate(test), gate(shell(host, "touch mended")), gate()]
    const replies = [...times(4, test, look), fourth.reply, look, test, sixth.reply, test, mended.reply]
    const id = await begin(host, "Stuck", replies)
    await fourth.reached
    await needsNothing(id, "working")
    fourth.release()
    await needs(id, "looping", `${test.input.command} (failed 6 times in a row)`)
    sixth.release()
    await mended.reached
    await needsNothing(id, "working")
    mended.release()
    await needsNothing(id, "idle")
  })

  test.if(version === 2)("a task's check shows whole when it asks, and is a loop when it keeps failing", async () => {
    const [asks, fails] = ["ls && rm -f checked > /dev/null", "echo no; false"]
    const plan = setPlan(
      task("T1", "Clean", "pending", { check: asks }),
      task("T2", "Mend", "pending", { check: fails }),
    )
    const held = gate()
    const done = (id) => call("tasks", { done: id })
    const id = await begin(host, "Checked", [plan, done("T1"), ...times(5, done("T2")), held.reply])
    const { text, request } = await needs(id, "permission")
    expect(text).toBe(asks)
    await host.permit(id, request, "once")
    await needs(id, "looping", `${fails} (failed 5 times in a row)`)
    held.release()
    await needs(id, "unfinished")
  })

  test("a row has the project and the branch, and tells finished work from unfinished", async () => {
    const directory = addWorktree(host.project, join(host.home.root, "elsewhere"), "fix-login")
    const plan = setPlan(task("T1", "Fix it"))
    const id = await finished(host, "In a worktree", [plan, "Shall I start?"], { directory })
    await needs(id, "unfinished", "Shall I start?")
    expect(session(id)).toMatchObject({ project: host.project, branch: "fix-login" })
    expect((await run("--dir", directory)).stdout).toMatch(/◐ unfinished .* project:fix-login/)
    await host.run(id, [update("T1", "done")])
    await needsNothing(id, "idle")
    expect((await run("--dir", directory)).stdout).toContain("✓ finished")
  })

  test.if(version === 2)("a background subagent keeps its parent working, up to the parent's next turn", async () => {
    const [child, woken] = [gate(), gate()]
    host.model.scriptPrompt("Take your time.", [child.reply])
    const delegate = host.delegate("Slow", "Take your time.")
    const replies = [call(delegate.name, { ...delegate.input, background: true }), "Started it.", woken.reply]
    const id = await begin(host, "In the background", replies)
    await child.reached
    await until(() => withoutPlugin(id).messages === 3 && withoutPlugin(id).state === "working")
    expect(await run("wait", id, "--timeout", "0.5")).toMatchObject({ code: 124, stdout: "working\n" })
    const waiter = startLogbook(["wait", id, "--json"], where())
    child.release()
    await woken.reached
    woken.release()
    expect(JSON.parse((await waiter.done).stdout)).toMatchObject({ state: "idle", messages: 4 })
  })

  test("--watch into a pipe prints a timed line for each visible change, and for nothing else", async () => {
    const id = await host.create({ title: "Piped" })
    const watcher = startLogbook(["--watch", "--search", "Piped"], where())
    await until(() => watcher.output.stdout)
    const held = gate()
    host.model.script(id, [...times(3, shell(host)), held.reply])
    await host.send(id, "Go on.")
    await held.reached
    await until(() => watcher.output.stdout.includes("● working "))
    held.release()
    await until(() => /working[\s\S]*idle/.test(watcher.output.stdout))
    const lines = (await watcher.stop()).stdout.trimEnd().split("\n")
    // The database may tell of the turn a moment before the plugin confirms it.
    const states = lines.map((line) => /^\d\d:\d\d:\d\d {2}. (\S+)/.exec(line)[1]).filter((word) => word !== "working?")
    expect(states).toEqual(["idle", "working", "idle"])
  })

  test("a reload drops an open request, and its attention goes with it", async () => {
    const id = await begin(host, "Reloaded", [shell(host, "rm -rf dist")])
    await needs(id, "permission")
    await host.reload()
    expect(await host.permissions(id)).toEqual([])
    await until(() => session(id).attention === null)
    await host.interrupt(id)
  })

  test("answer, send and stop say how to open a session that no background service runs", async () => {
    const id = await finished(host, "Out of reach")
    for (const args of [
      ["answer", id, "--allow"],
      ["send", id, "Hello"],
      ["stop", id],
    ])
      expect(await run(...args)).toMatchObject({ code: 69, stderr: expect.stringContaining(`logbook resume ${id}`) })
  })

  test("a killed host's session has crashed, and what it asked is gone", async () => {
    const id = await begin(host, "Doomed", [shell(host, "rm -rf dist")])
    await needs(id, "permission")
    await host.kill()
    expect(session(id)).toMatchObject({ state: "interrupted", attention: { kind: "crashed" } })
    expect(JSON.parse((await run("show", id, "--json")).stdout).requests).toEqual([])
  })

  test("a host that is shut down in mid-turn has not crashed", async () => {
    await host.launch()
    const { id } = await working(host)
    await needsNothing(id, "working")
    if (version === 1) await host.reload() // What its TUI does on quitting. Its bare server does not handle a signal.
    await host.kill("SIGTERM")
    await needsNothing(id, "interrupted")
  })
})
