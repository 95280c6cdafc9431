// Each state, brought about in real OpenCode with the plugin loaded.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { logbook, startLogbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { answerQuestion, asking, begin, finished, permissionOf, question, shell, subagent, working } from "./scenes.ts"

describe.each([2, 1])("OpenCode %d", (version) => {
  let host
  let where
  let folder
  beforeAll(async () => {
    host = await startHost({ version, config: asking(version) })
    where = { env: host.home.env, cwd: host.home.root }
    folder = join(where.env.XDG_STATE_HOME, "opencode-logbook")
  })
  afterAll(() => host.stop())

  const presenceFile = (id) => join(folder, `${id}.json`)
  const presence = (id) => existsSync(presenceFile(id)) && JSON.parse(readFileSync(presenceFile(id), "utf8"))
  const told = (id) => {
    const { state, confirmed } = adapter.describe(id, where)
    return confirmed ? state : `${state}?`
  }
  const becomes = (id, state) =>
    until(
      () => told(id) === state,
      () => `${state}, not ${told(id)}`,
    )
  const childOf = (id) =>
    until(() => adapter.list({ ...where, children: true }).sessions.find(({ parentID }) => parentID === id)?.id)

  /** What the database alone says, as for a host without the plugin. */
  function unaided(id) {
    const env = { ...where.env, XDG_STATE_HOME: join(host.home.root, "no-state") }
    const { state, confirmed } = adapter.describe(id, { ...where, env })
    return confirmed ? state : `${state}?`
  }

  async function ends(id, state, code) {
    await until(
      () => presence(id).state === state,
      () => `${state} in ${JSON.stringify(presence(id))}`,
    )
    expect(await logbook(["wait", id], where)).toEqual({ code, stdout: `${state}\n`, stderr: "" })
    expect(unaided(id)).toBe(state)
  }

  test("a session works, and wait returns when it is idle", async () => {
    const { id, release } = await working(host, "Tidy up")
    await becomes(id, "working")
    expect(unaided(id)).toBe("working?")
    expect(await logbook(["wait", id, "--timeout", "0.1"], where)).toMatchObject({ code: 124, stdout: "working\n" })

    const waiter = startLogbook(["wait", id.slice(-8), "--json"], where)
    release()
    const { code, stdout } = await waiter.done
    expect(code).toBe(0)
    expect(JSON.parse(stdout)).toEqual({
      id,
      title: "Tidy up",
      directory: host.project,
      project: host.project,
      branch: expect.stringMatching(/^ma/),
      attention: null,
      parentID: null,
      source: `v${version}`,
      state: "idle",
      confirmed: true,
      messages: 2,
      cost: 0,
      createdAt: expect.stringMatching(/^\d{4}-.*Z$/),
      updatedAt: expect.stringMatching(/^\d{4}-.*Z$/),
      plan: null,
    })
  })

  test("a session that never ran is idle", async () => {
    expect(told(await host.create())).toBe("idle")
  })

  test("a failed turn is an error, until the next one succeeds", async () => {
    const id = await finished(host, "Failing", [{ error: 400 }])
    await ends(id, "error", 1)
    await host.run(id)
    await becomes(id, "idle")
  })

  test("a stopped turn is interrupted", async () => {
    const { id } = await working(host)
    await host.interrupt(id)
    await host.wait(id)
    await ends(id, "interrupted", 2)
  })

  test("a permission makes it wait until it is granted", async () => {
    const held = gate()
    const id = await begin(host, "Asking", [shell(host), held.reply])
    expect(await logbook(["wait", id], where)).toMatchObject({ code: 3, stdout: "waiting\n" })
    await host.permit(id, await permissionOf(host, id), "once")
    await held.reached
    await becomes(id, "working")
    held.release()
    await becomes(id, "idle")
  })

  test("a turn that ends on a rejected permission is interrupted", async () => {
    const id = await begin(host, "Rejected", [shell(host)])
    await host.permit(id, await permissionOf(host, id), "reject")
    await host.wait(id)
    await ends(id, "interrupted", 2)
    const held = gate()
    host.model.script(id, [held.reply])
    await host.send(id, "Try another way.")
    await held.reached
    expect(unaided(id)).toBe("working?")
    held.release()
    await becomes(id, "idle")
  })

  test("a question makes it wait until it is answered", async () => {
    const id = await begin(host, "Wondering", [question])
    await becomes(id, "waiting")
    await until(() => unaided(id) === "waiting?")
    await answerQuestion(host, id)
    await becomes(id, "idle")
  })

  test("a subagent's permission makes its parent wait, and its end does not end the parent", async () => {
    const held = gate()
    host.model.scriptPrompt("Ask first.", [shell(host)])
    const id = await begin(host, "Delegating", [subagent(host, "Ask first."), held.reply])
    const child = await childOf(id)
    await becomes(id, "waiting")
    expect(adapter.list(where).sessions[0].id).toBe(id)
    expect(adapter.list(where).sessions.map((session) => session.id)).not.toContain(child)

    await host.permit(child, await permissionOf(host, child), "once")
    await held.reached
    await becomes(child, "idle")
    expect(told(id)).toBe("working")
    const shown = JSON.parse((await logbook(["show", id, "--json"], where)).stdout)
    expect(shown.children).toMatchObject([{ id: child, parentID: id, state: "idle" }])
    held.release()
    await becomes(id, "idle")
  })

  test("a deleted session leaves no presence file", async () => {
    const id = await finished(host, "Doomed")
    await until(() => presence(id).state === "idle")
    await host.remove(id)
    await until(() => !existsSync(presenceFile(id)))
    expect(adapter.describe(id, where)).toBeUndefined()
  })

  test("a state folder that cannot be written costs only the confirmation, until it is mended", async () => {
    renameSync(folder, `${folder}.kept`)
    write(folder, "in the way")
    const { id, release } = await working(host)
    expect(told(id)).toBe("working?")
    await until(() => host.log().includes("a file stands where a folder should be"))
    rmSync(folder)
    renameSync(`${folder}.kept`, folder)
    release()
    await until(() => presence(id).state === "idle")
  })

  test("after kill -9 its sessions are interrupted, even when another process has its id", async () => {
    const { id } = await working(host)
    const asker = await begin(host, "Asking", [shell(host)])
    await becomes(asker, "waiting")
    const watcher = startLogbook(["--watch", "--json"], where)
    const waiter = startLogbook(["wait", id], where)
    await until(() => watcher.events().length > 0)

    await host.kill()
    expect([told(id), told(asker)]).toEqual(["interrupted", "interrupted"])
    expect((await waiter.done).code).toBe(2)
    await until(() => watcher.events().some(({ session }) => session?.id === id && session.state === "interrupted"))
    await watcher.stop()

    write(presenceFile(id), { ...presence(id), pid: process.pid })
    expect(told(id)).toBe("interrupted")
    const rounds = host.model.requests.length
    expect((await logbook([], where)).stdout).toContain("interrupted")
    expect(host.model.requests).toHaveLength(rounds)
  })
})
