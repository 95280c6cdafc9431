import { expect, test } from "bun:test"
import { mkdirSync, renameSync, rmSync } from "node:fs"
import { dirname } from "node:path"
import { write } from "../../harness/home.ts"
import { gate } from "../../harness/model.ts"
import { until } from "../../harness/until.ts"
import {
  lastRound,
  look,
  notesIn,
  planBecomes,
  planned,
  setAsPerson,
  setPlan,
  statuses,
  task,
  update,
} from "../helpers.ts"

export function faults(host) {
  test("with an unusable state folder the run goes on, the cause is named, and it recovers", async () => {
    const id = await planned(host)
    const folder = dirname(host.home.planFile(id))
    host.mayBreakCache(id)
    renameSync(folder, `${folder}.away`)
    write(folder, "in the way")
    const [refused, found] = await host.run(id, [setPlan(task("A", "Lost")), look()])
    rmSync(folder)
    renameSync(`${folder}.away`, folder)
    expect(refused).toContain("a file stands where a folder should be")
    expect(found).toContain("# project")
    await host.run(id, [update("T1", "done")])
    expect(statuses(host, id)).toEqual(["T1 done", "T2 pending", "T3 pending"])
  })

  test("a fault in a hook is logged, and the model still hears of the plan", async () => {
    const id = await planned(host)
    const context = host.home.planFile(id).replace(/json$/, "context.jsonl")
    rmSync(context, { force: true })
    mkdirSync(context)
    await setAsPerson(host, id, "T2", "done")
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringContaining("T2 Add tests: done")])
    await until(() => /logbook: Could not .*it is a folder, not a file/.test(host.log()))
  })

  test("the agent and several commands edit one plan at once, and no update is lost", async () => {
    const many = Array.from({ length: 24 }, (_, index) => task(`T${index}`, `Step ${index}`))
    const id = await planned(host, many)
    const byPeople = many.slice(0, 6).map((each) => setAsPerson(host, id, each.id, "done"))
    const byAgent = many.slice(6).map((each) => update(each.id, "done"))
    await Promise.all([...byPeople, host.run(id, byAgent)])
    expect(host.plan(id)).toEqual(many.map((each) => ({ ...each, status: "done" })))
  })

  test("a reload in mid-run loses no change", async () => {
    const id = await planned(host)
    const held = gate(update("T2", "done"))
    const turn = host.run(id, [update("T1", "done"), held.reply])
    await held.reached
    const reloading = host.reload()
    held.release()
    await Promise.all([turn, reloading])
    await host.run(id, [update("T3", "done")])
    expect(statuses(host, id)).toEqual(expect.arrayContaining(["T1 done", "T3 done"]))
  })

  test("a killed host has lost no acknowledged change, and its staged undo can be redone", async () => {
    const undone = await planned(host)
    await host.undo(undone, (await host.prompts(undone))[0])
    await planBecomes(host, undone, [])
    for (const acknowledged of [1, 4]) {
      const id = await host.create()
      host.model.script(
        id,
        Array.from({ length: 30 }, (_, index) => update(`T${index}`, "done", { summary: `Step ${index}` })),
      )
      await host.send(id, "Work.")
      await until(() => host.model.rounds(id).length > acknowledged)
      await host.kill()
      host.model.script(id, [])
      expect(host.plan(id).length).toBeGreaterThanOrEqual(host.model.rounds(id).length - 1)
      await host.launch()
    }
    await host.redo(undone)
    if (host.version === 2) await host.rpc("plan", { sessionID: undone }) // It loads plugins only once they are used.
    await planBecomes(host, undone, ["T1 in_progress", "T2 pending", "T3 pending"])
  })
}
