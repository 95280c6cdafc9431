// A night in OpenCode 2's real background service, with no terminal open. Every scripted step costs ten cents.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { logbook, logbookCommand, startLogbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, gate } from "../harness/model.ts"
import { openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { look, PLAN, setPlan, task, update } from "../host/helpers.ts"
import { alter, begin, finished, hasExited, shell, subagent, times, watchersOf, working } from "./scenes.ts"

const alerts = []
let status = 200
const receiver = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const { title, click } = request.headers.toJSON()
    alerts.push({ title, click, body: await request.text() })
    return new Response(null, { status })
  },
})
let host
beforeAll(async () => {
  const notify = { url: `http://127.0.0.1:${receiver.port}/night`, after: 0, link: "https://box.test/" }
  const options = { notify, budget: 1, handoff: false }
  host = await startHost({ service: true, options, price: { input: 1000, output: 0 } })
})
afterAll(async () => {
  await host.stop()
  receiver.stop(true)
})

const run = (...args) => logbook(args, { env: host.home.env, cwd: host.project })
const session = (id) => adapter.describe(id, { env: host.home.env })
const titles = () => alerts.map(({ title }) => title).sort()
const alerted = (title) =>
  until(
    () => alerts.find((alert) => alert.title === title),
    () => `${title} in ${JSON.stringify(alerts)}`,
  )
const inBackground = (command) => call("shell", { command, background: true })
const backdate = (id) =>
  alter(host.home.database, `UPDATE session_v2 SET time_busy = time_busy - 120000 WHERE id = '${id}'`)
/** It ends with its folder too, so that none is left behind. */
const untilFile = (name) => `while [ -f README.md ] && [ ! -f ${name} ]; do sleep 0.1; done`

test("of five agents, each gives exactly the alerts that it should", async () => {
  host.model.scriptPrompt("Dig.", times(20, look()))
  const woken = gate(update("T1", "done"))
  const ask = `${"I have written the parser. ".repeat(20)}It ran with API_KEY=sk4fT9made0up1Zq set.\n\nShall I go on with T2?`
  const [spender, asker, waiter, finisher, doomed] = await Promise.all([
    finished(host, "Spender", [subagent(host, "Dig."), ...times(20, look())]),
    finished(host, "Asker", [setPlan(...PLAN), ask]),
    finished(host, "Waiter", [setPlan(task("T1", "Build")), inBackground(untilFile("built")), "Waiting.", woken.reply]),
    working(host, "Finisher", [setPlan(task("T1", "Fix it", "done"))]),
    begin(host, "Doomed", [shell(host, untilFile("never"))]),
  ])
  const waiting = startLogbook(["wait", waiter, "--json"], { env: host.home.env })
  backdate(finisher.id)
  finisher.release()

  expect((await alerted("Budget: Spender")).body).toMatch(/: Spent \$1\.[01]0 of \$1\.00\.$/)
  const { body, click } = await alerted("Unfinished: Asker")
  expect(body).toEndWith("It ran with API_KEY=[masked] set. ↵ Shall I go on with T2?")
  expect(click).toBe(`https://box.test/server/aHR0cHM6Ly9ib3gudGVzdA/session/${asker}`)
  expect((await alerted("Finished: Finisher")).body).toEndWith("The turn took 2m. 1 of 1 tasks done.")

  expect(session(waiter)).toMatchObject({ state: "working", confirmed: true, attention: null })
  expect((await run("show", waiter)).stdout).toMatch(/Waits for +while .*Last words\n +│ Waiting\./s)
  expect((await run("status")).stdout).toBe("2 need you · 2 working\n")
  expect(JSON.parse((await run("show", asker, "--json")).stdout).lastWords).toBe(ask)
  const listed = async (words) => JSON.parse((await run("--state", words, "--json")).stdout).map(({ id }) => id)
  expect(await Promise.all(["unfinished", "budget", "finished", "unverified,crashed"].map(listed))).toEqual([
    [asker],
    [spender],
    [finisher.id],
    [],
  ])

  const board = openTerminal(logbookCommand(["--watch"]), { cwd: host.project, env: host.home.env, cols: 80, rows: 24 })
  try {
    await board.shows(/2 need you · 2 working +\$1\.\d0 in 5 sessions/)
    await board.shows(/◐ unfinished +Asker .* 0\/3 +Shall I go on .* \$0\.20/)
    await board.shows(/\$ budget +Spender .* Spent .* \$1\.10/)
    board.type("\x1b[F")
    await board.shows(/Budget: \$0\.20 of \$1\.00 since the last prompt\s+Its last words:\s+│ Done\./)
  } finally {
    await board.close()
  }

  write(join(host.project, "built"), "")
  await woken.reached
  backdate(waiter)
  woken.release()
  await alerted("Finished: Waiter")
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject({ state: "idle", plan: { open: 0 } })

  // A reload in the middle of a long command must leave it neither unwatched nor told twice.
  await host.reload()
  await host.rpc("plan", { sessionID: doomed })
  const watchers = await until(() => watchersOf(host).length > 0 && watchersOf(host))
  await host.kill()
  expect((await alerted("Crashed: Doomed")).click).toEndWith(doomed)
  await until(() => watchers.every(hasExited))
  expect(titles()).toEqual([
    "Budget: Spender",
    "Crashed: Doomed",
    "Finished: Finisher",
    "Finished: Waiter",
    "Unfinished: Asker",
  ])
  write(join(host.project, "never"), "")
  await host.launch()
  await host.wait(doomed)
}, 240_000)

test("a server, a question or a finished plan starts no wait, and `stop` ends one", async () => {
  const stops = async (title, replies) => {
    const id = await finished(host, title, replies)
    await until(() => session(id).state === "idle", title)
  }
  const forever = inBackground(untilFile("forever"))
  write(join(host.project, "server.sh"), untilFile("forever"))
  await stops("Server", [inBackground("sh server.sh"), "It is up."])
  await stops("Question", [forever, "Is the port right?"])
  await stops("All done", [forever, setPlan(task("T1", "Start it", "done"))])

  const id = await finished(host, "Stuck", [forever, "Waiting.", gate().reply])
  await until(async () => (await run("show", id)).stdout.includes("Waits for"))
  expect(await run("stop", id)).toMatchObject({ code: 0 })
  expect(session(id).state).toBe("interrupted")
})

test("a receiver's failure is in the log that doctor reads", async () => {
  status = 500
  await finished(host, "Unheard", [{ error: 400 }])
  const logged = async () => JSON.parse((await run("doctor", "--json")).stdout).find(({ check }) => check === "log")
  await alerted("Error: Unheard")
  expect(await until(logged)).toMatchObject({
    message: expect.stringContaining(`alert to 127.0.0.1:${receiver.port}: it answered with HTTP 500`),
    advice: expect.stringContaining(join(host.home.env.XDG_STATE_HOME, "opencode-logbook/warnings.log")),
  })
})
