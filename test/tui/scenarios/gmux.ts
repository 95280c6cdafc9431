// The real TUI, against a socket of the test's own that stands where gmux's runner would.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { join } from "node:path"
import { call, gate } from "../../harness/model.ts"
import { openTerminal } from "../../harness/terminal.ts"
import { until } from "../../harness/until.ts"
import { finished, subagent, working } from "../../sessions/scenes.ts"

export function gmux(host) {
  const { version } = host
  const variable = version === 2 ? "GMUX_SOCKET" : "GMUX_SESSION_SOCK"
  const heard = []
  /** As gmux would hold it, after each change. */
  const statuses = []
  let path
  let answers = true
  let runner
  let id
  let tui

  beforeAll(async () => {
    const unix = join(host.home.root, "gmux.sock")
    runner = Bun.serve({
      unix,
      async fetch(request) {
        const message = await request.json()
        heard.push({ route: `${request.method} ${new URL(request.url).pathname}`, ...message })
        if (message.op === "session" && message.path !== path) statuses.push("cleared")
        if (message.op === "session") path = message.path
        if (message.op === "turn") statuses.push(message.outcome ?? "working")
        if ("active" in message) statuses.push(message.active ? "working" : "idle")
        return answers ? new Response(null, { status: 204 }) : new Promise(() => {})
      },
    })
    id = await finished(host, "Under gmux")
    // Under gmux inside another agent, GMUX_SESSION_SOCK is that agent's.
    tui = host.tui(id, { env: { GMUX_SESSION_SOCK: join(host.home.root, "outer.sock"), [variable]: unix } })
  })
  afterAll(async () => {
    await tui.close()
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
      { route, op: "session", path: id, id, slug: name, name, cwd: host.project, reason: "startup" },
      { route: "PUT /status", active: false },
    ])
    expect(statuses).toEqual(["cleared", "idle"])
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

  test("the first state is the host's: working when it attaches in mid-turn, or starts with a prompt", async () => {
    const env = { ...host.home.env, [variable]: join(host.home.root, "gmux.sock") }
    const follow = async (command, release, expected) => {
      statuses.length = 0
      const other = openTerminal(command, { cwd: host.project, env })
      try {
        await until(
          () => statuses.includes("working"),
          () => `work, in ${statuses}\n${other.text()}`,
        )
        await release()
        await until(
          () => statuses.includes(expected),
          () => `${expected} in ${statuses}`,
        )
        expect(statuses).toEqual(["cleared", "working", expected])
      } finally {
        await other.close()
        heard.length = 0
      }
    }
    const { id: busy } = await working(host, "Busy")
    await follow(host.tuiCommand(busy), () => host.interrupt(busy), "interrupted")

    if (version === 1) return // It takes a prompt only as its own server, which is slow to start.
    const held = gate()
    host.model.scriptPrompt("Begin at once.", [held.reply])
    await follow([host.binary, "--server", host.url(), "--prompt", "Begin at once."], held.release, "completed")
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
}
