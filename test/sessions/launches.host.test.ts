// Presence in the two ways that people start OpenCode 2. Other tests use a plain `serve`.
import { afterAll, beforeAll, expect, test } from "bun:test"
import * as adapter from "../../src/sessions/index.ts"
import { startLogbook } from "../harness/cli.ts"
import { startHost } from "../harness/host.ts"
import { gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { runAlone, working } from "./scenes.ts"

let host
beforeAll(async () => {
  host = await startHost()
})
afterAll(() => host.stop())

async function expectConfirmed(id, state) {
  const session = () => adapter.describe(id, { env: host.home.env, cwd: host.home.root })
  await until(() => session().state === state, state)
  expect(session()).toMatchObject({ state, confirmed: true })
}

test("--standalone confirms its session's state, and wait --next waits for that turn", async () => {
  const id = await host.create({ title: "Standalone" })
  await host.kill()
  const held = gate()
  host.model.script(id, [held.reply])
  const waiter = startLogbook(["wait", id, "--next"], { env: host.home.env })
  const run = runAlone(host, id)
  try {
    await held.reached
    await expectConfirmed(id, "working")
    expect(waiter.child.exitCode).toBeNull()
    held.release()
    expect(await run.exited).toBe(0)
    await expectConfirmed(id, "idle")
    expect(await waiter.done).toMatchObject({ code: 0, stdout: "idle\n" })
  } finally {
    run.kill()
    await waiter.stop()
  }
})

test("the background service confirms it too, and its death shows", async () => {
  await host.launch({ service: true })
  const { id } = await working(host)
  await expectConfirmed(id, "working")
  await host.kill()
  await expectConfirmed(id, "interrupted")
})
