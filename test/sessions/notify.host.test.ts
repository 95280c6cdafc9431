// The option `notify` in real OpenCode, with no terminal open. The receivers are a loopback server and a script.

import { afterAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Events } from "../../src/app/events.ts"
import { Notifier } from "../../src/app/notify/notifier.ts"
import * as adapter from "../../src/sessions/index.ts"
import { logbook } from "../harness/cli.ts"
import { scratchHome, write } from "../harness/home.ts"
import { PLUGIN } from "../harness/plugin.ts"
import { KEYS } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { PLAN, setPlan, useHost } from "../host/helpers.ts"
import {
  alter,
  askingForChanges,
  begin,
  blockedPlan,
  finished,
  hasExited,
  runAlone,
  shell,
  subagent,
  watchersOf,
  working,
} from "./scenes.ts"

describe.each([2, 1])("OpenCode %d", (version) => {
  const posts = []
  let respond = () => new Response()
  const receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      posts.push({
        method: request.method,
        url: request.url,
        headers: request.headers.toJSON(),
        body: await request.text(),
      })
      return respond()
    },
  })
  const scripts = scratchHome()
  const calls = join(scripts.root, "calls.jsonl")
  const recorder = write(
    join(scripts.root, "record.cjs"),
    `const fs = require("node:fs")
     const call = { args: process.argv.slice(2), session: JSON.parse(fs.readFileSync(0, "utf8")) }
     fs.appendFileSync(${JSON.stringify(calls)}, JSON.stringify(call) + "\\n")`,
  )
  const url = `http://me:hunter2@127.0.0.1:${receiver.port}/secret-topic?auth=token`
  const notify = { url, command: ["node", recorder, "--own"], after: 0.2 }
  const host = useHost({ version, plugin: false, config: askingForChanges(version) })
  afterAll(() => {
    receiver.stop(true)
    scripts.remove()
  })

  /** A project that sets the option, as `more` for the scenes. */
  function projectWith(setting) {
    const directory = host.home.project(`p${crypto.randomUUID().slice(0, 4)}`)
    write(join(directory, "opencode.json"), host.listing(PLUGIN, { notify: setting }))
    return { directory }
  }
  let shared
  const alerting = () => {
    shared ??= projectWith(notify)
    return shared
  }
  const titled = (title) => posts.filter(({ headers }) => headers.title === title)
  const post = (title) =>
    until(
      () => titled(title)[0],
      () => `${title} in ${JSON.stringify(posts)}\n${host.log()}`,
    )
  const commandCalls = () => (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n").map(JSON.parse) : [])

  test("a subagent's permission is told once, to both receivers, and its words stay text", async () => {
    const title = "--urgency=critical $(touch pwned)\r\nClick: 登录"
    const command = "rm -rf 'dist'; echo \"`id`\""
    host.model.scriptPrompt("Clean it.", [shell(host, command)])
    const id = await begin(host, title, [subagent(host, "Clean it."), blockedPlan], alerting())
    const heading = "Permission: --urgency=critical $(touch pwned) Click: 登录"
    const encoded = `=?UTF-8?B?${Buffer.from(heading).toString("base64")}?=`
    const { method, headers, body, url } = await post(encoded)
    expect([method, headers.authorization, headers.click]).toEqual(["POST", `Basic ${btoa("me:hunter2")}`, undefined])
    expect(url).toEndWith("/secret-topic?auth=token")
    expect(body).toMatch(/^In p\w+ \(ma\w+\): rm/)
    expect(body).toEndWith(command)
    const { args, session } = await until(() => commandCalls()[0])
    expect(args).toEqual(["--own", heading, body])
    expect(session).toMatchObject({ id, state: "waiting", attention: { kind: "permission", text: command } })

    const { requests } = JSON.parse((await logbook(["show", id, "--json"], { env: host.home.env })).stdout)
    await host.api("POST", ...permitting(requests[0]))
    await until(() => commandCalls().some((each) => each.session.attention?.kind === "blocked"))
    expect(titled(encoded)).toHaveLength(1)
  })

  test("an entry that inherits the option sends to the receiver of the entry that it replaces", async () => {
    const { directory } = projectWith({ url, after: 0 })
    const inner = join(directory, "api")
    write(join(inner, "opencode.json"), host.listing(PLUGIN, { notify: "inherit" }))
    await finished(host, "Inherited", [blockedPlan], { directory: inner })
    await post("Blocked: Inherited")
    const { stdout } = await logbook(["doctor"], { env: host.home.env, cwd: inner })
    expect(stdout).toContain(`Alerts go to 127.0.0.1:${receiver.port} after 0 s`)
  })

  function permitting({ sessionID, id }) {
    if (version === 2) return [`/session/${sessionID}/permission/${id}/reply`, { decision: "once" }]
    return [`/permission/${id}/reply`, { reply: "once" }, alerting().directory]
  }

  test("the end of a long turn is told, and that of a short or a stopped one is not", async () => {
    await finished(host, "Short", [], alerting())
    const [stopped, long] = [
      await working(host, "Stopped", [], alerting()),
      await working(host, "Long", [], alerting()),
    ]
    const ids = `('${stopped.id}', '${long.id}')`
    alter(
      host.home.database,
      version === 2
        ? `UPDATE session_v2 SET time_busy = time_busy - 120000 WHERE id IN ${ids}`
        : `UPDATE message SET time_created = time_created - 120000 WHERE session_id IN ${ids}`,
    )
    await host.interrupt(stopped.id)
    long.release()
    expect((await post("Finished: Long")).body).toEndWith("The turn took 2m.")
    expect(posts.filter(({ headers }) => /Short|Stopped/.test(headers.title))).toEqual([])
  })

  test.if(version === 2)("a turn that outlives a reload has its end told once", async () => {
    const { id, release } = await working(host, "Reloaded", [], alerting())
    await host.reload()
    await host.rpc("plan", { sessionID: id }, alerting().directory)
    alter(host.home.database, `UPDATE session_v2 SET time_busy = time_busy - 120000 WHERE id = '${id}'`)
    release()
    await post("Finished: Reloaded")
    await finished(host, "Later", [{ error: 400 }], alerting())
    await post("Error: Later")
    expect(titled("Finished: Reloaded")).toHaveLength(1)

    // Whether the old instance and the new both hear of the end is up to the host's timing. Here both do.
    for (const events of [new Events(), new Events()]) {
      const notifier = new Notifier({ url, after: 0 }, events, { env: host.home.env })
      for (const state of ["working", "idle"]) events.emit("session.changed", { sessionID: id, state, reasons: {} })
      await notifier.close()
    }
    expect(titled("Finished: Reloaded")).toHaveLength(2)
  })

  test("a receiver that hangs holds nothing up, and one that fails is logged without its secrets", async () => {
    respond = () => new Promise(() => {})
    const id = await finished(host, "Hanging", [{ error: 400 }], alerting())
    await post("Error: Hanging")
    respond = () => new Response("no", { status: 403 })
    await host.run(id, [{ error: 400 }])
    await until(() => host.log().includes(`alert to 127.0.0.1:${receiver.port}: it answered with HTTP 403`))
    expect(host.log()).not.toMatch(/hunter2|secret-topic/)
    respond = () => new Response()
  })

  test("an attention that has ended within `after` is not told, and one that lasts is told no sooner", async () => {
    const patient = projectWith({ url, after: 4 })
    const brief = await finished(host, "Brief", [{ error: 400 }], patient)
    await host.run(brief)
    const start = Date.now()
    await finished(host, "Lasting", [{ error: 400 }], patient)
    await post("Error: Lasting")
    expect(Date.now() - start).toBeGreaterThanOrEqual(4000)
    expect(titled("Error: Brief")).toEqual([])
  })

  test("a run that exits with its turn still tells why it stopped, without waiting for `after`", async () => {
    const { directory } = projectWith({ url, after: 3600 })
    const id = await host.create({ title: "Overnight", directory })
    host.model.script(id, [blockedPlan])
    await runAlone(host, id, directory).exited
    expect((await post("Blocked: Overnight")).body).toEndWith("Needs the staging password")
  })

  test("someone who chats gets no alert, with or without focus, and dollars with no price are named", async () => {
    // The TUI runs in the host's own project, which no other test here uses.
    const project = { directory: host.project }
    write(
      join(host.project, "opencode.json"),
      host.listing(PLUGIN, { notify: { url, after: 0 }, budget: 5, handoff: false }),
    )
    write(join(host.home.config, "tui.json"), { plugin: [PLUGIN] })
    const id = await finished(host, "Chat", [], project)
    const command = async (...args) =>
      JSON.parse((await logbook([...args, "--json"], { env: host.home.env, cwd: project.directory })).stdout)
    const attention = () => adapter.describe(id, { env: host.home.env }).attention
    const tui = host.tui(id)
    await tui.shows("Budget does not hold")
    await tui.shows(/Cap[\s\S]*"20M/)
    expect((await command("doctor")).find(({ check }) => check === "budget")).toMatchObject({
      status: "problem",
      message: expect.stringMatching(/^scripted\/\S+ has no price/),
    })
    /** Alerts go out in order, so by the time of this later one, the chat's would have come. */
    const afterAnAlert = async (title) => {
      await finished(host, title, [setPlan(...PLAN)], project)
      await post(`Unfinished: ${title}`)
    }

    await host.run(id, [setPlan(...PLAN), "Is this plan right?"])
    await tui.shows("Is this plan right?")
    await afterAnAlert("Alone")
    expect([attention(), titled("Unfinished: Chat")]).toEqual([null, []])

    tui.type(KEYS.blur)
    await host.run(id, [shell(host), "Shall I go on with T2?"])
    expect((await post("Unfinished: Chat")).body).toEndWith(": Shall I go on with T2?")
    tui.type("x")
    await until(() => attention() === null)

    tui.type(KEYS.focus)
    await host.run(id, [shell(host), "And with T3?"])
    await afterAnAlert("Alone again")
    expect([attention(), titled("Unfinished: Chat").length]).toEqual([null, 1])
    await tui.close()
  })

  test.if(version === 2)("doctor checks the setting, and sends a test", async () => {
    const doctor = async (setting, ...flags) => {
      const options = { env: { ...host.home.env, TOPIC: url }, cwd: projectWith(setting).directory }
      const { stdout } = await logbook(["doctor", "--json", ...flags], options)
      expect(stdout).not.toMatch(/hunter2|secret-topic/)
      return JSON.parse(stdout).filter(({ check }) => check === "notify")
    }
    expect(await doctor({ url: "{env:TOPIC}" })).toMatchObject([{ status: "ok" }])
    expect(titled("Test: Logbook")).toEqual([])
    expect(await doctor(notify, "--test-notify")).toMatchObject([{ status: "ok" }, { status: "ok" }])
    expect(titled("Test: Logbook")).toHaveLength(1)
    expect(await doctor({ url: "ntfy.sh/secret-topic" })).toMatchObject([{ status: "problem" }])
    expect(await doctor({ command: ["no-such-program"] })).toMatchObject([{ status: "warning" }])
    expect(await doctor({ command: ["false"] }, "--test-notify")).toMatchObject([{ status: "problem" }])
    expect(await doctor(undefined, "--test-notify")).toMatchObject([{ message: "notify is not set." }])
  })

  test("a crash is told once and a shutdown is not, by a watcher that lives only while a turn runs", async () => {
    await until(() => watchersOf(host).length === 0)
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      const { id } = await working(host, signal, [], alerting())
      const watcher = await until(() => watchersOf(host)[0])
      await until(() => adapter.describe(id, { env: host.home.env }).confirmed)
      await host.kill(signal)
      await until(() => hasExited(watcher))
      if (signal === "SIGTERM") await host.launch()
    }
    expect(posts.map(({ headers }) => headers.title).filter((title) => /SIG/.test(title))).toEqual(["Crashed: SIGKILL"])
    expect(commandCalls().at(-1).session).toMatchObject({ state: "interrupted", attention: { kind: "crashed" } })
  })
})
