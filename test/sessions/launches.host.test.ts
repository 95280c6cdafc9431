// Presence in the two ways that people start OpenCode 2. Other tests use a plain `serve`.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { working } from "./scenes.ts"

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

test("--standalone confirms its session's state", async () => {
  const id = await host.create({ title: "Standalone" })
  await host.kill()
  const held = gate()
  host.model.script(id, [held.reply])
  const run = Bun.spawn([host.binary, "run", "--standalone", "--session", id, "Go on."], {
    cwd: host.project,
    env: host.home.env,
    stdio: ["ignore", "ignore", "ignore"],
  })
  try {
    await held.reached
    await expectConfirmed(id, "working")
    held.release()
    expect(await run.exited).toBe(0)
    await expectConfirmed(id, "idle")
  } finally {
    run.kill()
  }
})

test("the background service confirms it too, and its death shows", async () => {
  await host.kill()
  write(join(host.home.config, "service.json"), { password: host.home.env.OPENCODE_PASSWORD })
  await host.launch("--service")
  const { id } = await working(host)
  await expectConfirmed(id, "working")
  await host.kill()
  await expectConfirmed(id, "interrupted")
})
