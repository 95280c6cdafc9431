// `answer`, `send`, `stop`, `wait` and the SESSION argument, on OpenCode 2's real background service.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import * as adapter from "../../src/sessions/index.ts"
import { presenceFiles } from "../../src/sessions/presence/files.ts"
import { readPresence } from "../../src/sessions/presence/presence.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, gate, textOf } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { askingForChanges, begin, finished, question, runAlone, shell, subagent, working } from "../sessions/scenes.ts"

let host
beforeAll(async () => {
  host = await startHost({ service: true, config: askingForChanges(2) })
})
afterAll(() => host.stop())

const run = (...args) => logbook(args, { env: host.home.env })
const session = (id) => adapter.describe(id, { env: host.home.env })
const lastHeard = (id) => textOf(host.model.rounds(id).at(-1).messages.at(-1))
const refused = (reason, code = 64) => ({ code, stdout: "", stderr: expect.stringContaining(reason) })

async function asking(...replies) {
  const id = await begin(host, "Asking", replies)
  await until(() => session(id).attention)
  return id
}

describe("answer", () => {
  test("allows a subagent's command, prints it, and a wait right after it waits", async () => {
    const file = write(join(host.project, "old.txt"), "")
    host.model.scriptPrompt("Remove it.", [shell(host, "ls && rm old.txt")])
    const id = await asking(subagent(host, "Remove it."))
    expect(await run("answer", id, "yes")).toEqual(refused("Give --allow, --always or --deny"))
    expect(await run("answer", id, "--allow", "--deny")).toEqual(refused("cannot be used with"))
    expect(await run("answer", id, "--allow")).toEqual({
      code: 0,
      stdout: "Allowed once:\n│ ls && rm old.txt\n",
      stderr: "",
    })
    expect((await run("wait", id)).code).toBe(0)
    expect(existsSync(file)).toBe(false)
    expect(await run("answer", id, "--allow")).toEqual(refused("asks nothing"))
  })

  test("needs --request when several are open, and answers that one alone", async () => {
    const id = await asking([shell(host, "rm -f one"), shell(host, "rm -f two")])
    const open = await until(async () => (await host.permissions(id)).length === 2 && host.permissions(id))
    expect(await run("answer", id, "--allow")).toEqual(refused("2 requests are open"))
    expect(await run("answer", id, "--allow", "--request", "per_old")).toEqual(refused("is not open"))
    expect((await run("answer", id, "--allow", "--request", open[1].id)).code).toBe(0)
    expect(await host.permissions(id)).toMatchObject([{ id: open[0].id }])
    expect((await run("answer", id, "--deny")).stdout).toStartWith("Denied:")
    expect((await run("wait", id)).code).toBe(2)
    expect(session(id).attention).toBeNull()
  })

  test("does not allow a request that has taken the place of the one that was shown", async () => {
    const id = await asking(shell(host, "rm -f harmless"), shell(host, "rm -f precious"), shell(host, "rm -f last"))
    const asks = (text) => until(() => session(id).attention?.text === text)
    expect((await run("show", id)).stdout).toContain("rm -f harmless")
    await host.permit(id, session(id).attention.request, "once")
    await asks("rm -f precious")
    expect(await run("answer", id, "--allow")).toEqual(refused("run the command again:\n  rm -f precious"))
    expect((await run("answer", id, "--allow")).stdout).toContain("rm -f precious")
    await asks("rm -f last")
    expect((await run("answer", id, "--allow")).stdout).toContain("rm -f last")
  })

  test("does not allow hidden characters unseen", async () => {
    const id = await asking(shell(host, "rm -f 'a\u200bb'"))
    expect(await run("answer", id, "--allow")).toEqual(refused("rm -f 'a<U+200B>b'"))
    expect((await run("answer", id, "--allow", "--request", session(id).attention.request)).code).toBe(0)
  })

  test.each([
    [["2"], "Right"],
    [["left"], "Left"],
    [["Straight", "on"], "Straight on"],
  ])("takes %j for a question", async (words, answer) => {
    const id = await asking(question)
    expect((await run("answer", id, ...words)).stdout).toBe(`Answered: ${answer}\n│ Which way?\n`)
    await run("wait", id)
    expect(lastHeard(id)).toContain(`="${answer}"`)
  })

  test("dismisses a question, and cannot allow one", async () => {
    const id = await asking(question)
    expect(await run("answer", id, "--allow")).toEqual(refused("It asks a question"))
    expect((await run("answer", id, "--deny")).stdout).toStartWith("Dismissed:")
    expect((await run("wait", id)).code).toBe(2)
  })

  test("--always says what it allows, and the next such command is not asked for", async () => {
    const directory = host.home.project("trusted")
    const id = await begin(host, "Always", [shell(host, "rm -f a; rm -f b"), shell(host, "rm -f c")], { directory })
    await until(() => session(id).attention)
    expect((await run("answer", id, "--always")).stdout).toStartWith("Allowed from now on (rm *):")
    expect((await run("wait", id)).code).toBe(0)
  })
})

test("send starts a turn that a wait right after it sees, and stop ends it", async () => {
  const id = await finished(host, "Steered")
  const held = gate()
  host.model.script(id, [held.reply])
  expect(await run("send", id, "- Force it")).toEqual(refused("Put -- before"))
  expect((await run("send", id, "--", "--force", "it")).stdout).toBe("Sent.\n")
  expect(session(id).state).toBe("working")
  expect(textOf((await held.reached).messages.at(-1))).toBe("--force it")
  expect((await run("stop", id)).stdout).toBe("Stopped.\n")
  expect(session(id)).toMatchObject({ state: "interrupted", attention: null })
  expect((await run("stop", id)).stdout).toBe("It was not running.\n")
  expect(await run("send", id, " ")).toEqual(refused("is empty"))
})

test("send says that it is no answer to an open request", async () => {
  const id = await asking(question)
  expect((await run("send", id, "Left")).stdout).toContain("only once its open request is answered")
  expect((await run("answer", id, "Right")).code).toBe(0)
})

test("stop also ends a background subagent, and its parent stays stopped", async () => {
  const child = gate()
  host.model.scriptPrompt("Go slowly.", [child.reply])
  const { name, input } = host.delegate("Slow", "Go slowly.")
  const id = await finished(host, "Parent", [call(name, { ...input, background: true }), "Started.", gate().reply])
  const { sessionID } = await child.reached
  await until(() => session(sessionID).confirmed)
  expect((await run("stop", id)).stdout).toBe("Stopped.\n")
  expect(session(sessionID).state).toBe("interrupted")
  expect((await run("wait", id, "--timeout", "15")).code).not.toBe(124)
})

test("wait takes several sessions, for all or for any", async () => {
  const [idle, failed] = [await finished(host, "Fine"), await finished(host, "Broken", [{ error: 400 }])]
  const { id: busy, release } = await working(host)
  const any = await run("wait", busy, idle, "--any", "--json")
  expect([any.code, JSON.parse(any.stdout)]).toMatchObject([0, [{ id: idle }]])
  expect((await run("wait", idle, busy, failed, "--timeout", "0.1")).code).toBe(124)
  expect((await run("wait", idle, "--next", "--timeout", "0.1")).code).toBe(124)
  const all = run("wait", busy, failed, idle)
  release()
  expect(await all).toMatchObject({ code: 1, stdout: expect.stringMatching(/^idle .*\nerror .* Broken\nidle .*\n$/) })
})

test("a session can be named by its title, or by . in its directory", async () => {
  const directory = host.home.project("named")
  const nested = addWorktree(directory, join(directory, ".worktrees/side"), "side")
  mkdirSync(join(directory, "src"))
  await finished(host, "Émigré parser, again, after ses_gone", [], { directory })
  const latest = await finished(host, "Émigré parser", [], { directory })
  const inWorktree = await finished(host, "On the side", [], { directory: nested })
  const named = async (name, cwd) =>
    JSON.parse((await logbook(["wait", name, "--json"], { env: host.home.env, cwd })).stdout).id
  expect([await named(".", directory), await named(".", join(directory, "src"))]).toEqual([latest, latest])
  expect([await named(".", nested), await named("THE SIDE")]).toEqual([inWorktree, inWorktree])
  expect(await named("émigré parser")).toBe(latest)
  expect(await run("show", "émigré")).toEqual(refused("in the titles of 2 sessions"))
  expect(await run("show", "ses_gone")).toEqual(refused("No session has"))
  expect(await run("show", ".")).toEqual(refused("This directory has no session"))
})

test("an override of the writing direction in a directory's name is inert in resume --print and in JSON", async () => {
  const directory = host.home.project("evil\u202e'dir")
  const id = await host.create({ directory })
  const [printed, json] = [await run("resume", id, "--print"), await run("resume", id, "--json")]
  expect(printed.stdout + json.stdout).not.toContain("\u202e")
  expect(JSON.parse(json.stdout).cwd).toBe(directory)
  expect(String(Bun.spawnSync(["bash", "-c", printed.stdout.replace(/&& .*/, "&& pwd")]).stdout)).toBe(`${directory}\n`)
})

test("a session that runs outside the service is left alone", async () => {
  const id = await host.create()
  const held = gate()
  host.model.script(id, [held.reply])
  const alone = runAlone(host, id)
  await held.reached
  await until(() => session(id).confirmed)
  expect(await run("send", id, "Hello")).toEqual(refused("not in OpenCode's background service", 69))
  // As without the plugin: nothing says where it runs.
  rmSync(presenceFiles(id, host.home.env).presence)
  expect(await run("stop", id)).toEqual(refused("seems to run on", 69))
  held.release()
  await alone.exited
})

test("with the service dead, nothing is started, and its password goes to nobody at its old port", async () => {
  const id = await finished(host, "Unreachable")
  const registration = join(host.home.env.XDG_STATE_HOME, "opencode/service.json")
  const before = readFileSync(registration, "utf8")
  await host.kill()
  const heard = []
  const { port } = new URL(host.url())
  const stranger = Bun.serve({ hostname: "127.0.0.1", port, fetch: (request) => new Response(heard.push(request)) })
  for (const args of [
    ["answer", id, "--allow"],
    ["send", id, "Hello"],
    ["stop", id],
  ])
    expect(await run(...args)).toEqual(refused(`logbook resume ${id}`, 69))
  expect(readFileSync(registration, "utf8")).toBe(before)

  // Another program gets its process id too, as after a restart of the machine.
  write(registration, { ...JSON.parse(before), pid: process.pid })
  utimesSync(registration, 1, 1)
  write(presenceFiles(id, host.home.env).presence, { ...readPresence(id, host.home.env), pid: process.pid })
  expect(await run("send", id, "Hello")).toEqual(refused("is not running", 69))
  stranger.stop(true)
  expect(heard).toEqual([])
})
