// Several sessions on one plan, in the real hosts.
import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { logbookCommand } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { startHost } from "../harness/host.ts"
import { gate, textOf } from "../harness/model.ts"
import { openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { look, statuses, update, useHost } from "../host/helpers.ts"
import { handover } from "./handover.ts"
import { commit, helpersFor, startedBy } from "./several-sessions.ts"
import { done, open, planFile, SPEC, ticked } from "./support.ts"

/** With no sections, no task waits for one that is taken. */
const FLAT = SPEC.replace(/^## .*\n\n/gm, "")

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, options: { handoff: true } })
  const { printed, newProject, age, idle } = helpersFor(host)

  test("six sessions at once, one of them killed, do each of 18 tasks once", async () => {
    const ids = Array.from({ length: 18 }, (_, n) => `T${String(n + 1).padStart(3, "0")}`)
    const text = `- [x] T000 Start\n${ids.map((id) => `- [ ] ${id} Work on ${id}\n`).join("")}`
    const spec = planFile(host.project, text)
    const doomed = await startHost({ version, home: host.home, env: { OPENCODE_DB: "doomed.db" } })
    const [victim, hold] = [await doomed.create({ title: "Doomed" }), gate()]
    const finished = []
    try {
      doomed.model.script(victim, [open(spec.name, { done: "T000" }), hold.reply])
      await doomed.send(victim, "Work on the spec.")
      await hold.reached
      // The two hosts share a home, and with it the file that names the model.
      host.configure()

      const sessions = await Promise.all([1, 2, 3, 4, 5].map(() => host.create()))
      const next = ({ messages }) => {
        const id = startedBy(textOf(messages.findLast(({ role }) => role === "tool")))
        if (!id) return "Nothing is left."
        finished.push(id)
        return done(id)
      }
      const script = [open(spec.name, { done: "T000" }), ...ids.map(() => next)]
      await Promise.all(sessions.map((id) => host.run(id, script)))
      expect(finished.toSorted()).toEqual(ids.slice(1))
      expect(await printed("tasks", sessions[0])).toMatch(/T001 Work on T001\n +taken by "Doomed"\n/)
      expect(await host.run(sessions[0], [done("T000")])).toEqual(["18/19 done. Other sessions have T001."])

      await doomed.kill()
      await host.run(sessions[0], [done("T000"), next])
    } finally {
      await doomed.stop()
    }
    expect(finished.toSorted()).toEqual(ids)
    expect(spec.read()).toBe(ticked(text, ...ids))
  })

  test("sessions that open a file together are told of different tasks, in the order of the sections", async () => {
    const spec = planFile(host.project, "## Build\n- [ ] T1 Lex\n- [ ] T2 Parse\n## Ship\n- [ ] T3 Release\n")
    const [ids, holds] = [await Promise.all([1, 2, 3].map(() => host.create())), [gate(), gate(), gate()]]
    const turns = ids.map((id, n) => host.run(id, [open(spec.name), holds[n].reply]))
    await Promise.all(holds.map(({ reached }) => reached))
    for (const { release } of holds) release()
    expect((await Promise.all(turns)).map(([answer]) => answer.split("\n")[0]).sort()).toEqual([
      "0/3 done. Next: T1 Lex.",
      "0/3 done. Next: T2 Parse.",
      "0/3 done. Other sessions have T1, T2, and later sections wait for that work.",
    ])

    await Promise.all(ids.map(idle))
    await host.run(ids[0], [update("T1", "in_progress")])
    expect(await host.run(ids[1], [done("T2")])).toEqual([expect.stringMatching(/^1\/3 done. Other sessions have T1,/)])
    spec.save(spec.read().replaceAll("## ", "## [P] "))
    expect(await host.run(ids[1], [done("T2")])).toEqual(["1/3 done. Now T3."])
  })

  test("an idle session's plan stays as it is stored until someone looks, and the board says who has a task", async () => {
    const directory = newProject()
    const spec = planFile(directory)
    const [resting, busy] = [await host.create({ directory }), await host.create({ directory, title: "Busy" })]
    await host.run(resting, [open(spec.name)])
    await host.run(busy, [open(spec.name), update("T003", "in_progress")])
    spec.save(ticked(SPEC, "T002"))
    await until(() => statuses(host, busy).includes("T002 done"))
    expect(statuses(host, resting)).toContain("T002 pending")
    if (version === 2) {
      await host.rpc("plan", { sessionID: resting }, directory)
      expect(statuses(host, resting)).toContain("T002 done")
      spec.save(ticked(SPEC, "T002", "T004"))
      await until(() => statuses(host, resting).includes("T004 done"))
    }

    await host.run(resting)
    const board = openTerminal(logbookCommand(["--watch", "--search", resting]), { cwd: directory, env: host.home.env })
    await board.shows(/T003 Accept the request\s+taken by "Busy"/).finally(() => board.close())
  })

  test("an update may start a taken task and is told whose it was; a claim ends with a day's idleness or deletion", async () => {
    const spec = planFile(host.project, FLAT)
    const [first, second, third] = await Promise.all(
      ["First", "Second", "Third"].map((title) => host.create({ title })),
    )
    await host.run(first, [open(spec.name, { done: "T001" }), look()])
    const [list, result] = await host.run(second, [open(spec.name), update("T002", "in_progress")])
    expect(list).toMatch(/Next: T003.*T002 Add the type - taken by "First"/s)
    expect(result).toBe('1/4 done. Now T002. T002 was already taken by "First". T003 is free.')
    await host.remove(second)
    await until(() => !existsSync(host.home.planFile(second)))
    expect((await host.run(third, [open(spec.name)]))[0]).toContain("Next: T003")
    await idle(first)
    age(first, 1.01)
    expect(await printed("tasks", third)).not.toContain("taken")
  })

  test("where the file has a mark for it, another session's task in progress is still that session's", async () => {
    const spec = planFile(host.project, "- [done] Count\n- [todo] Move\n- [todo] Switch off\n")
    const [first, second] = await Promise.all([host.create(), host.create()])
    await host.run(second, [open(spec.name)])
    await host.run(first, [open(spec.name, { done: "T1" }), look()])
    expect((await host.run(second, [done("T1"), look()]))[0]).toBe("1/3 done. Now T3.")
    expect(spec.read()).toBe("- [done] Count\n- [in_progress] Move\n- [in_progress] Switch off\n")
    await host.run(first)
    expect(statuses(host, first)).toEqual(["T1 done", "T2 in_progress", "T3 pending"])
  })

  test("a task finished in another worktree is taken until that worktree is removed, though its session is deleted", async () => {
    const main = newProject()
    const spec = planFile(main, FLAT)
    commit(main)
    const side = addWorktree(main, `${main}-side`, "side")
    const [here, there] = await Promise.all([main, side].map((directory) => host.create({ directory })))
    await host.run(there, [open(spec.name, { update: [{ id: "T002", status: "done" }] })])
    await host.remove(there)
    await until(() => !existsSync(host.home.planFile(there)))
    expect((await host.run(here, [open(spec.name)]))[0]).toMatch(/Next: T003.*T002 Add the type - done on side\n/s)
    runGit(main, "worktree", "remove", "--force", side)
    expect(await host.run(here, [done("T001")])).toEqual(["1/4 done. Now T002."])
  })

  describe("handover", () => handover(host))
})
