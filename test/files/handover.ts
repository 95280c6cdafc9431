// Handing a plan over from one session to the next.
import { expect, test } from "bun:test"
import { join } from "node:path"
import { checked, setCheckAsPerson, shell, standingsOf, writeFile } from "../checks/support.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call, textOf } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { lastRound, look, PLAN, planned, sessionWith, setPlan, statuses, task, update } from "../host/helpers.ts"
import { commit, helpersFor, startedBy } from "./several-sessions.ts"
import { done, open, planFile, SPEC, ticked, work } from "./support.ts"

export function handover(host) {
  const { printed, newProject, age, idle } = helpersFor(host)
  const pointers = (id) =>
    lastRound(host, id).messages.flatMap((each) => textOf(each).match(/An earlier session.*/g) ?? [])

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
}
