// A task's identity and its place in the conversation, in the real hosts.
import { describe, expect, test } from "bun:test"
import { existsSync, lstatSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratchHome, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { lastRound, notesIn, PLAN, planBecomes, planned, setPlan, statuses, task, useHost } from "../host/helpers.ts"

const add = (id) => call("tasks", { update: [{ id, summary: `Task ${id}` }] })
const pending = (ids) => [...ids].map((id) => `${id} pending`)

/** A session with a prompt for each task. */
async function adding(host, ids) {
  const id = await host.create()
  for (const each of ids) await host.run(id, [add(each)], `Add ${each}.`)
  return id
}

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, config: version === 1 ? { compaction: { tail_turns: 1 } } : {} })
  const history = (id) => host.home.planFile(id).replace(/json$/, "history.jsonl")

  test("a removed task's id is not handed out again, so a stale tick finds no task", async () => {
    const id = await planned(host, PLAN.slice(0, 2))
    const results = await host.run(id, [
      call("tasks", { remove: ["T2"] }),
      call("tasks", { update: [{ summary: "Tune the cache" }] }),
      call("tasks", { update: [{ id: "T2", status: "done" }] }),
    ])
    expect(results[2]).toContain("There is no task")
    expect(statuses(host, id)).toEqual(["T1 in_progress", "T3 pending"])
  })

  test("other work under an old id inherits nothing", async () => {
    const old = { note: "Mind the BOM", active_form: "Writing the parser", priority: "high" }
    const id = await planned(host, [task("T1", "Write the parser", "in_progress", old)])
    await host.run(id, [setPlan(task("T1", "Tune the cache", "in_progress"))])
    expect(host.plan(id)).toEqual([task("T1", "Tune the cache", "in_progress")])
  })

  test("an addition under a finished task's id is a new open task", async () => {
    const id = await planned(host, [task("T1", "Write the parser", "done")])
    await host.run(id, [call("tasks", { add: [{ id: "T1", summary: "Other work" }] })])
    expect(host.plan(id)).toEqual([task("T1", "Write the parser", "done"), task("T2", "Other work")])
  })

  test("an unknown field outlasts an edit of another task, and a linked plan file stays a link", async () => {
    const id = await planned(host)
    const target = write(join(host.home.root, `${id}.json`), PLAN.with(0, { ...PLAN[0], owner: "core" }))
    symlinkSync(target, `${target}.link`)
    renameSync(`${target}.link`, host.home.planFile(id))
    await host.run(id, [call("tasks", { update: [{ id: "T2", status: "done" }] })])
    expect(JSON.parse(readFileSync(target, "utf8")).slice(0, 2)).toEqual([
      { ...PLAN[0], owner: "core" },
      { ...PLAN[1], status: "done" },
    ])
    expect(lstatSync(host.home.planFile(id)).isSymbolicLink()).toBe(true)
  })

  test("a plan file that was there before is told, but not as the user's edit", async () => {
    const id = await host.create()
    write(host.home.planFile(id), PLAN)
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringMatching(/^Current plan: 0\/3 done/)])
  })

  test("a change from a reply in flight stays when the prompt typed meanwhile is undone or forked at", async () => {
    const id = await adding(host, "A")
    const held = gate(add("B"))
    host.model.script(id, [held.reply, add("C")])
    await host.send(id, "Add B.")
    await held.reached
    await host.send(id, "And C.")
    if (version === 1) await until(async () => (await host.prompts(id)).length === 3)
    held.release()
    await host.wait(id)
    await planBecomes(host, id, pending("ABC"))
    const typed = (await host.prompts(id))[2]
    await planBecomes(host, await host.fork(id, typed), pending("AB"))
    await host.undo(id, typed)
    await planBecomes(host, id, pending("AB"))
    await host.run(id)
    expect([statuses(host, id), notesIn(lastRound(host, id))]).toEqual([pending("AB"), []])
  })

  test("a fork during an undo has the plan of all the calls that its model sees", async () => {
    const id = await adding(host, "ABC")
    await host.undo(id, (await host.prompts(id))[2])
    await planBecomes(host, id, pending("AB"))
    const fork = await host.fork(id)
    await host.run(fork)
    expect(JSON.stringify(lastRound(host, fork).messages)).toContain("Task C")
    expect([statuses(host, fork), notesIn(lastRound(host, fork))]).toEqual([pending("ABC"), []])
    expect(statuses(host, id)).toEqual(pending("AB"))
  })

  test("a compaction that keeps one call does not hide the loss of others with the same id", async () => {
    const id = await host.create()
    for (const each of "ABCDE") await host.run(id, [{ ...add(each), id: "call_0" }], `Add ${each}.`)
    await host.compact(id)
    await host.run(id)
    const round = lastRound(host, id)
    const kept = round.messages.flatMap(({ tool_calls = [] }) => tool_calls).length
    if (version === 1) expect(kept).toBeWithin(1, 5)
    expect(notesIn(round)).toEqual([expect.stringMatching(/Current plan: 0\/5 done.*Task A/s)])
  })

  test("a fork whose source has lost its plan is told so", async () => {
    const id = await adding(host, "A")
    for (const file of [history(id), host.home.planFile(id)]) rmSync(file)
    const fork = await host.fork(id)
    await host.run(fork)
    await host.run(fork)
    expect(notesIn(lastRound(host, fork))).toEqual([expect.stringContaining("The plan is empty.")])
  })

  test.if(version === 1)("a session that is not among the latest 100 gives its fork its plan", async () => {
    const id = await adding(host, "A")
    await host.api("PATCH", `/session/${id}`, { title: "An old session" })
    for (let n = 0; n < 101; n++) await host.create()
    await planBecomes(host, await host.fork(id), pending("A"))
  })

  test.if(version === 2)("looking at a session with old todo lists writes nothing", async () => {
    const id = await host.create()
    await host.run(id, [call("todowrite", { todos: [{ content: "Read", status: "pending" }] })])
    const files = [history(id), host.home.planFile(id)]
    await host.kill()
    for (const file of files) rmSync(file)
    await host.launch()
    expect((await host.rpc("plan", { sessionID: id })).tasks).toEqual([task("T1", "Read")])
    expect(files.filter(existsSync)).toEqual([])
    await host.rpc("edit", { sessionID: id, update: [{ id: "T1", status: "done" }] })
    expect(statuses(host, id)).toEqual(["T1 done"])
  })
})

// OpenCode 1 sorts its own messages by the clock, so there a step back scrambles the conversation itself.
test("OpenCode 2: undo and fork go by the conversation when the clock steps back", async () => {
  const host = await startHost({ plugin: join(import.meta.dir, "clock-plugin") })
  try {
    const id = await adding(host, "AB")
    const late = await host.create()
    await host.run(late)
    process.kill(host.pid(), "SIGUSR2")
    await until(() => host.log().includes("The clock is off"))
    for (const each of "CD") await host.run(id, [add(each)])
    const last = (await host.prompts(id))[3]
    await planBecomes(host, await host.fork(id, last), pending("ABC"))
    await host.undo(id, last)
    await planBecomes(host, id, pending("ABC"))

    await host.run(late, [add("A")])
    await host.undo(late, (await host.prompts(late))[0])
    await planBecomes(host, late, [])
  } finally {
    await host.stop()
  }
})

describe.each([2, 1])("OpenCode %i on a full disk", (version) => {
  test("reports an undo and a fork that it cannot store, and stores them once there is room", async () => {
    const home = scratchHome()
    const folder = write(join(home.env.XDG_STATE_HOME, "opencode-tasks/filler"), "").replace(/filler$/, "")
    // A small file system of its own needs root. Elsewhere a file in the place of the lock stops each write.
    const mounted = Bun.spawnSync(["mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs", folder]).success
    const host = await startHost({ version, home })
    try {
      const id = await adding(host, "AB")
      const second = (await host.prompts(id))[1]
      const obstacle = mounted ? join(folder, "filler") : `${host.home.planFile(id)}.lock`
      Bun.spawnSync(["dd", "if=/dev/zero", `of=${obstacle}`, "bs=1k", "count=200"])
      const fork = await host.fork(id)
      await host.undo(id, second)
      await until(() => host.log().includes("Could not undo the plan; it will be tried again."))
      expect(statuses(host, id)).toEqual(pending("AB"))
      if (mounted) await until(() => host.log().includes(`${fork}: Could not`))
      rmSync(obstacle)
      for (const each of [id, fork]) await host.run(each)
      expect([statuses(host, id), statuses(host, fork)]).toEqual([pending("A"), pending("AB")])
    } finally {
      await host.stop()
      if (mounted) Bun.spawnSync(["umount", "--lazy", folder])
      home.remove()
    }
  })
})
