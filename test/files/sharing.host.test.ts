// Several sessions on one plan, and handing a plan over, in the real hosts.
import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { checked, setCheckAsPerson, shell, standingsOf, writeFile } from "../checks/support.ts"
import { logbook, logbookCommand } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { newProjectName, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, gate, textOf } from "../harness/model.ts"
import { openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import {
  lastRound,
  look,
  PLAN,
  planned,
  sessionWith,
  setPlan,
  statuses,
  task,
  update,
  useHost,
} from "../host/helpers.ts"
import { done, open, planFile, SPEC, ticked, work } from "./support.ts"

/** With no sections, no task waits for one that is taken. */
const FLAT = SPEC.replace(/^## .*\n\n/gm, "")
const commit = (directory) => [runGit(directory, "add", "--all"), runGit(directory, "commit", "--message=Work")]
const startedBy = (result) => /Now (\w+)\./.exec(result)?.[1]

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, options: { handoff: true } })
  const printed = async (...args) => (await logbook(args, { env: host.home.env })).stdout
  const newProject = () => host.home.project(newProjectName())
  const pointers = (id) =>
    lastRound(host, id).messages.flatMap((each) => textOf(each).match(/An earlier session.*/g) ?? [])

  /** Makes a session's last activity this many days old. */
  function age(id, days) {
    const earlier = (text) =>
      text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (at) => new Date(Date.parse(at) - days * 86_400_000).toISOString())
    const presence = join(host.home.env.XDG_STATE_HOME, "opencode-logbook", `${id}.json`)
    for (const file of [host.home.planFile(id).replace(/json$/, "history.jsonl"), presence]) {
      write(file, earlier(readFileSync(file, "utf8")))
    }
  }
  const idle = (id) =>
    until(() =>
      readFileSync(join(host.home.env.XDG_STATE_HOME, "opencode-logbook", `${id}.json`), "utf8").includes('"idle"'),
    )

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

  test("a new session is pointed to an earlier one once, and takes over its tasks, notes, proof and person's checks", async () => {
    const directory = newProject()
    const plan = [
      checked("T1", "test -d ."),
      task("T2", "Ask legal", "blocked", { note: "No answer" }),
      task("T3", "Ship"),
    ]
    const old = await planned(host, plan, { directory, title: "Yesterday" })
    await host.run(old, [shell(host, "test -d ."), done("T1"), look()])
    setCheckAsPerson(host, old, "T3", "false")
    await idle(old)

    const id = await host.create({ directory, title: "Today" })
    await host.run(id)
    expect(host.plan(id)).toEqual([])
    const [result, refusal] = await host.run(id, [open(old), call("tasks", { remove: ["T3"] })], "Go on from there.")
    expect(pointers(id)).toEqual([expect.stringMatching(`"Yesterday", stopped .* with 2 open tasks.*"open": "${old}"`)])
    expect(result).toStartWith("1/3 done, 1 blocked. Now T3.\n[!] T2 Ask legal - No answer\n")
    expect(refusal).toContain("The user set the check")
    expect(host.plan(id)).toEqual(host.plan(old))
    expect((await standingsOf(host, id)).T1).toBe("proven")
    expect(await printed("tasks", old)).toContain(`Continued in "Today" (${id}).`)
    expect(JSON.parse(await printed("show", old, "--json")).attention).toBeNull()

    await host.undo(id, (await host.prompts(id))[1])
    await until(() => host.plan(id).length === 0)
    expect(await printed("tasks", old)).not.toContain("Continued")
  })

  test("after a handover each summary names the other session, and a person's tick stays theirs", async () => {
    const directory = newProject()
    const old = await planned(host, [task("T1", "Ask legal"), task("T2", "Ship")], { directory })
    await printed("tasks", "set", old, "T1", "done")
    const id = await host.create({ directory })
    await host.run(id, [open(old)])
    expect(await printed("summary", id)).toMatch(RegExp(`Ticked by a person.*\\n.*T1 [^]*was begun in\\s+${old}`))
    expect(await printed("summary", old)).toMatch(RegExp(`was continued in\\s+${id}`))
  })

  test("no pointer goes to a subagent, or leads to a plan that is finished, a week old or of another project", async () => {
    const directory = newProject()
    const pointed = async (where = directory) => {
      const id = await host.create({ directory: where })
      await host.run(id)
      return pointers(id).length > 0
    }
    await idle(await planned(host, [task("T1", "Shipped", "done")], { directory }))
    expect(await pointed()).toBe(false)

    const old = await planned(host, [task("T1", "Left over")], { directory })
    await idle(old)
    expect(await pointed(addWorktree(directory, `${directory}-side`, "side"))).toBe(true)
    expect(await pointed(newProject())).toBe(false)
    const stranger = await host.create({ directory: newProject() })
    expect((await host.run(stranger, [open(old)]))[0]).toContain("This project has no session")

    const parent = await host.create({ directory })
    const prompt = `Look around for ${parent}.`
    await host.run(parent, [host.delegate("Look", prompt)])
    const child = host.model.requests.filter(
      ({ sessionID, messages }) => sessionID !== parent && JSON.stringify(messages).includes(prompt),
    )
    expect([pointers(parent).length, child.length > 0, JSON.stringify(child).includes("An earlier session")]).toEqual([
      1,
      true,
      false,
    ])

    age(old, 7.01)
    expect(await pointed()).toBe(false)
  })

  test("a session that finished its file is not said to have stopped with the boxes that were added since", async () => {
    const directory = newProject()
    const file = write(join(directory, "plan.md"), "- [x] T1 Shipped\n")
    const [old, fresh] = [await host.create({ directory }), await host.create({ directory })]
    await host.run(old, [open("plan.md")])
    await idle(old)
    await host.kill()
    write(file, "- [x] T1 Shipped\n- [ ] T2 Added later\n")
    await host.launch()
    await host.run(fresh)
    expect([statuses(host, old), pointers(fresh)]).toEqual([["T1 done"], []])
  })

  test("one spec goes through three sessions and two worktrees, is merged, and has every box right", async () => {
    const main = newProject()
    const sections = `${SPEC}\n## Release\n\n- [ ] T005 Write the notes\n  - check: \`test -f NOTES.md\`\n`
    const text = sections.replaceAll("## ", "## [P] ")
    const spec = planFile(main, text, "specs/refunds/tasks.md")
    commit(main)
    const side = addWorktree(main, `${main}-side`, "endpoint")

    const first = await host.create({ directory: main, title: "Groundwork" })
    await host.run(first, [open(spec.name), update("T002", "in_progress")])
    const second = await host.create({ directory: side, title: "Endpoint" })
    const [, , afterOne] = await host.run(second, [
      open(spec.name),
      update("T003", "in_progress"),
      done("T003"),
      look(),
    ])
    expect(startedBy(afterOne)).toBe("T004")
    const [, afterType] = await host.run(first, [
      [writeFile("type.ts"), done("T002")],
      update("T005", "in_progress", { note: "Mention the limit" }),
    ])
    expect(startedBy(afterType)).toBe("T005")
    await host.run(second, [
      done("T004"),
      call("tasks", { update: [{ summary: "Log refunds", parent_id: "G2", status: "done" }] }),
    ])
    expect(await printed("tasks", first)).toMatch(/T003 Accept the request\n +done on endpoint by "Endpoint"\n/)
    await idle(first)

    const third = await host.create({ directory: main, title: "Release" })
    const [taken] = await host.run(third, [open(first)])
    expect(taken).toMatch(/^2\/5 done. Now T005\..*Mention the limit/s)
    await host.run(third, [writeFile("NOTES.md"), shell(host, "test -f NOTES.md"), done("T005")])
    const [summary] = JSON.parse(await printed("summary", third, "--json"))
    expect(summary.tasks.find(({ id }) => id === "T005").proof).toMatchObject({ exit: 0, changedSince: false })

    for (const directory of [main, side]) commit(directory)
    runGit(main, "merge", "endpoint", "--message=Merge")
    const merged = ticked(text, "T002", "T003", "T004", "T005").replace(
      "amounts\n",
      "amounts\n- [x] T006 Log refunds\n",
    )
    expect(spec.read()).toBe(merged)
    await until(() => work(host.plan(third)).filter((each) => each.endsWith(" done")).length === 6)
    expect(await printed("tasks", third)).toMatch(/\[✓\] +T005 Write the notes\n.*\n6\/6 done\./)
    expect((await standingsOf(host, third)).T005).toBe("proven")
  })

  test("with handoff off, a new session gets no pointer", async () => {
    const create = sessionWith(host, { handoff: false })
    await host.run(await create(), [setPlan(...PLAN)])
    const id = await create()
    await host.run(id)
    expect(JSON.stringify(lastRound(host, id))).not.toContain("An earlier session")
  })
})
