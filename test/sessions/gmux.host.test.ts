// The real TUI, against a socket of the test's own that stands where gmux's runner would.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { join } from "node:path"
import { startHost } from "../harness/host.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { finished, subagent } from "./scenes.ts"

describe.each([
  [2, "GMUX_SOCKET"],
  [1, "GMUX_SESSION_SOCK"],
])("OpenCode %d with %s", (version, variable) => {
  const heard = []
  let answers = true
  let host
  let runner
  let id
  let tui

  beforeAll(async () => {
    host = await startHost({ version })
    const unix = join(host.home.root, "gmux.sock")
    runner = Bun.serve({
      unix,
      async fetch(request) {
        heard.push({ route: `${request.method} ${new URL(request.url).pathname}`, ...(await request.json()) })
        return answers ? new Response(null, { status: 204 }) : new Promise(() => {})
      },
    })
    id = await finished(host, "Under gmux")
    // Under gmux inside another agent, GMUX_SESSION_SOCK is that agent's.
    tui = host.tui(id, { env: { GMUX_SESSION_SOCK: join(host.home.root, "outer.sock"), [variable]: unix } })
  })
  afterAll(async () => {
    await host.stop()
    runner.stop(true)
  })

  const next = async (amount) => {
    await until(
      () => heard.length >= amount,
      () => `${amount} messages, not ${JSON.stringify(heard)}, with this screen:\n${tui.text()}`,
    )
    return heard.splice(0)
  }
  const route = "POST /hook/event"
  const turn = (turn_seq, outcome) => [
    { route, op: "turn", phase: "start", turn_seq },
    { route, op: "turn", phase: "end", turn_seq, outcome, title: "Under gmux" },
  ]

  test("it says that it is ready and not busy, and which session it shows", async () => {
    const name = "Under gmux"
    expect(await next(3)).toEqual([
      { route, op: "ready" },
      { route: "PUT /status", active: false },
      { route, op: "session", path: id, id, slug: name, name, cwd: host.project, reason: "startup" },
    ])
  })

  test("each turn starts and ends once, whatever subagents and other sessions do", async () => {
    await finished(host, "Elsewhere")
    await host.run(id, [subagent(host, "Help me.")])
    expect(await next(2)).toEqual(turn(1, "completed"))
    await host.run(id, [{ error: 400 }])
    expect(await next(2)).toEqual(turn(2, "error"))

    const stop = () => host.interrupt(id).then(() => "Too late.")
    await host.run(id, [stop])
    expect(await next(2)).toEqual(turn(3, "interrupted"))
  })

  test("a new title is passed on", async () => {
    await host.api("PATCH", `/session/${id}`, { title: "Renamed" })
    expect(await next(1)).toMatchObject([{ op: "session", id, name: "Renamed" }])
  })

  test("with GMUX_NO_AGENT_HOOK it says nothing", async () => {
    const other = await finished(host, "Opted out", [call("tasks", { tasks: ["Stay silent"] })])
    const silent = host.tui(other, { env: { [variable]: join(host.home.root, "gmux.sock"), GMUX_NO_AGENT_HOOK: "1" } })
    await silent.shows("Stay silent")
    await host.run(other, ["Still silent."])
    await silent.shows("Still silent.")
    await silent.close()
    expect(heard).toEqual([])
  })

  test("a socket that never answers, or is gone, holds nothing up", async () => {
    const plan = (summary) => call("tasks", { tasks: [{ id: "T1", status: "pending", summary }] })
    answers = false
    await host.run(id, [plan("While it hangs")])
    await tui.shows("While it hangs")
    expect(await next(2)).toMatchObject([{ phase: "start" }, { phase: "end" }])
    runner.stop(true)
    await host.run(id, [plan("After it left")])
    await tui.shows("After it left")
  })
})
