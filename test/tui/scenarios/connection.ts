// OpenCode 2's TUI gets all its data from the server. Here a proxy between the two fails as a busy machine does.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { call } from "../../harness/model.ts"
import { KEYS } from "../../harness/terminal.ts"
import { until } from "../../harness/until.ts"
import { planned, update } from "../../host/helpers.ts"

const insight = call("research_log", { type: "insight", text: "It is slow" })

function startProxy(target) {
  const streams = []
  const state = { failing: undefined, failed: 0, streams }
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url)
      if (state.failing?.test(pathname)) return new Response(`Failure ${++state.failed}`, { status: 503 })
      const response = await fetch(new Request(target + pathname + search, request), { decompress: false })
      if (!response.headers.get("content-type")?.includes("event-stream")) return response
      const { readable, writable } = new TransformStream({ start: (stream) => streams.push(stream) })
      response.body.pipeTo(writable, { preventAbort: true }).catch(() => {})
      return new Response(readable, response)
    },
  })
  return Object.assign(state, { server })
}

export function connection(host) {
  let proxy
  let tui
  let id

  beforeAll(async () => {
    proxy = startProxy(host.url())
    id = await planned(host)
    const tuiCommand = () => host.tuiCommand(id).map((word) => (word === host.url() ? proxy.server.url.origin : word))
    tui = { ...host, tuiCommand }.tui(id)
    await tui.shows("▼ Tasks")
  })
  afterAll(async () => {
    await tui.close()
    proxy.server.stop(true)
    host.configure()
    await host.reload()
  })

  test("a fetch that fails leaves the block as it was, and is tried again", async () => {
    proxy.failing = /\/rpc\/logbook/
    await host.run(id, [[update("T1", "done"), insight]])
    await until(() => proxy.failed >= 2)
    expect(await tui.shows("[~] T1 Write the parser")).not.toContain("▼ Research")
    proxy.failing = undefined
    await tui.shows(/\[x\] T1[\s\S]*▼ Research/)
  })

  test("changes go on showing after the stream of events has dropped and come back", async () => {
    for (const stream of proxy.streams.splice(0)) stream.terminate()
    await until(() => proxy.streams.length > 0)
    await host.run(id, ["Connected again."])
    await tui.shows("Connected again.")
    await host.run(id, [[update("T2", "done"), call("research_log", { type: "approach", title: "Cache it" })]])
    await tui.shows(/\[x\] T2[\s\S]*◆ Cache it/)
  })

  test("a tick that cannot be saved is taken back, with a message", async () => {
    await tui.click("T3 Write docs")
    await tui.shows("❯ [ ] T3")
    proxy.failing = /applyEdit/
    tui.type(" ")
    await tui.shows("The server did not answer")
    await tui.shows("❯ [ ] T3")
    expect(host.plan(id)[2].status).toBe("pending")
    proxy.failing = undefined
  })

  test("the blocks go when the plugin is turned off", async () => {
    tui.type(KEYS.escape)
    await tui.shows("▼ Tasks")
    host.configure({ options: { enabled: false } })
    await host.reload()
    await tui.hides("▼ Tasks")
  })
}
