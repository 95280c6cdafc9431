import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { call } from "../../harness/model.ts"
import { until } from "../../harness/until.ts"
import { lastRound, notesIn, planBecomes, planned, setAsPerson, statuses, update } from "../helpers.ts"

const FIRST = ["T1 in_progress", "T2 pending", "T3 pending"]
const SECOND = ["T1 done", "T2 pending", "T3 pending"]
const THIRD = ["T1 done", "T2 done", "T3 pending"]

export function conversation(host) {
  /** Three prompts, which leave the plans above. */
  async function threeTurns() {
    const id = await planned(host)
    await host.run(id, [update("T1", "done")], "Second.")
    await host.run(id, [update("T2", "done")], "Third.")
    return id
  }

  test("undo takes back the agent's changes, step by step, and redo restores them", async () => {
    const id = await threeTurns()
    const [first, second, third] = await host.prompts(id)
    for (const [prompt, plan] of [
      [third, SECOND],
      [first, []],
      [second, FIRST],
    ]) {
      await host.undo(id, prompt)
      await planBecomes(host, id, plan)
    }
    await host.redo(id)
    await planBecomes(host, id, THIRD)
    const history = () => readFileSync(host.home.planFile(id).replace(/json$/, "history.jsonl"), "utf8")
    const authors = await until(() => history().match(/(?<="by":")\w+/g)?.[6] && history().match(/(?<="by":")\w+/g))
    expect(authors).toEqual(["agent", "agent", "agent", "undo", "undo", "redo", "redo"])
  })

  test("a prompt right after an undo starts from the undone plan, and needs no note", async () => {
    const id = await threeTurns()
    await host.undo(id, (await host.prompts(id))[1])
    const [read] = await host.run(id, [call("tasks", {}), update("T3", "done")])
    expect(read).toStartWith("0/3 done.")
    await host.run(id)
    expect(statuses(host, id)).toEqual(["T1 in_progress", "T2 pending", "T3 done"])
    expect(notesIn(lastRound(host, id))).toEqual([])
  })

  test("a person's edit outlasts an undo, unless its task is gone, and is told again", async () => {
    const id = await planned(host)
    await host.run(id, [update("T4", "pending", { summary: "Announce it" })], "Second.")
    await setAsPerson(host, id, "T3", "cancelled")
    await setAsPerson(host, id, "T4", "blocked")
    await host.run(id, [], "Third.")
    await host.undo(id, (await host.prompts(id))[1])
    await planBecomes(host, id, ["T1 in_progress", "T2 pending", "T3 cancelled"])
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringContaining("T3 Write docs: cancelled")])
  })

  test("undo reaches across a compaction", async () => {
    const id = await threeTurns()
    const [, second] = await host.prompts(id)
    await host.compact(id)
    await host.run(id, [update("T3", "done")])
    await host.undo(id, second)
    await planBecomes(host, id, FIRST)
    await host.run(id)
    expect(statuses(host, id)).toEqual(FIRST)
    expect(notesIn(lastRound(host, id))).toEqual([])
  })

  test("a fork has the plan of its fork point before its first prompt, and is then independent", async () => {
    const id = await threeTurns()
    const [early, whole] = [await host.fork(id, (await host.prompts(id))[2]), await host.fork(id)]
    await planBecomes(host, early, SECOND)
    await planBecomes(host, whole, THIRD)
    await host.run(early, [update("T3", "cancelled")])
    await host.run(id, [update("T3", "done")])
    expect(statuses(host, early)).toEqual(["T1 done", "T2 pending", "T3 cancelled"])
    expect(statuses(host, whole)).toEqual(THIRD)
    expect(notesIn(lastRound(host, early))).toEqual([])
  })

  test("undo works inside a fork, also back across a compaction, and a fork can be forked", async () => {
    const id = await threeTurns()
    await host.compact(id)
    await host.run(id, [update("T3", "done")], "Fourth.")
    const fork = await host.fork(id)
    await planBecomes(host, fork, ["T1 done", "T2 done", "T3 done"])
    const [, second, third, fourth] = await host.prompts(fork)
    await planBecomes(host, await host.fork(fork, third), SECOND)
    for (const [prompt, plan] of [
      [fourth, THIRD],
      [third, SECOND],
      [second, FIRST],
    ]) {
      await host.undo(fork, prompt)
      await planBecomes(host, fork, plan)
    }
    expect(statuses(host, id)).toEqual(["T1 done", "T2 done", "T3 done"])
  })
}
