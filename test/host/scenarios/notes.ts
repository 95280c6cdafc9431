import { expect, test } from "bun:test"
import { gate } from "../../harness/model.ts"
import { lastRound, look, notesIn, PLAN, planned, setAsPerson, setPlan, statuses, task, update } from "../helpers.ts"

export function notes(host) {
  test("a model that sees its own calls gets no note", async () => {
    const id = await planned(host)
    await host.run(id, [update("T1", "done"), look()])
    expect(host.model.rounds(id).flatMap(notesIn)).toEqual([])
  })

  test("after a compaction the model gets one note, with open work listed and finished work counted", async () => {
    const id = await planned(host)
    await host.run(id, [update("T1", "done")])
    for (const prompt of ["One more.", "And another."]) await host.run(id, [], prompt)
    await host.compact(id)
    await host.run(id, [look()])
    await host.run(id)
    const [note, ...more] = notesIn(lastRound(host, id))
    expect(note).toContain("1/3 done.\n[ ] T2 Add tests\n[ ] T3 Write docs")
    expect(note).not.toContain("Write the parser")
    expect(more).toEqual([])
  })

  test("an automatic compaction in mid-run brings the note too", async () => {
    const id = await planned(host)
    await host.run(id, [{ calls: [look()], tokens: 995_000 }, look()])
    expect(host.model.requests.some(({ sessionID, kind }) => sessionID === id && kind === "compaction")).toBe(true)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringContaining("[~] T1 Write the parser")])
  })

  test("after a compaction a finished plan adds nothing, and a huge one is bounded", async () => {
    const many = Array.from({ length: 600 }, (_, index) =>
      task(`T${index + 1}`, `Port module ${index + 1} to the new API`),
    )
    const [finished, huge] = [await planned(host, [task("T1", "Ship", "done")]), await planned(host, many)]
    for (const id of [finished, huge]) {
      await host.compact(id)
      await host.run(id)
    }
    expect(notesIn(lastRound(host, finished))).toEqual([])
    const [note] = notesIn(lastRound(host, huge))
    expect(note.length).toBeLessThan(4000)
    expect(note).toMatch(/\d+ more open tasks\. Call tasks with \{\} to read them all/)
  })

  test("a person's edit is told once", async () => {
    const id = await planned(host)
    await setAsPerson(host, id, "T2", "cancelled")
    await host.run(id, [look(), look()])
    expect(notesIn(lastRound(host, id))).toEqual([
      expect.stringContaining("The user edited the plan: T2 Add tests: cancelled"),
    ])
  })

  test("a full list from a model that has not seen an edit does not erase it", async () => {
    const id = await planned(host)
    const thinking = gate(setPlan({ ...PLAN[0], status: "done" }, PLAN[1], PLAN[2]))
    const turn = host.run(id, [thinking.reply])
    await thinking.reached
    await setAsPerson(host, id, "T3", "cancelled")
    thinking.release()
    expect((await turn)[0]).toContain("kept the edits that the user made")
    expect(statuses(host, id)).toEqual(["T1 done", "T2 pending", "T3 cancelled"])
    // Told by now, so this list means what it says.
    await host.run(id, [setPlan(...PLAN)])
    expect(host.plan(id)).toEqual(PLAN)
  })

  test("a reminder comes after 20 rounds without an update, and not again as soon", async () => {
    const id = await planned(host)
    await host.run(
      id,
      Array.from({ length: 41 }, (_, round) => look(round + 1)),
    )
    const reminders = host.model.rounds(id).map((round) => notesIn(round).length)
    expect(reminders.indexOf(1)).toBe(21)
    expect(reminders.at(-1)).toBe(1)
  })
}
