// What release 0.1 stored opens whole, and goes on working in the session that it belongs to.
import { beforeAll, expect, test } from "bun:test"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../harness/cli.ts"
import { write } from "../harness/home.ts"
import { call, textOf } from "../harness/model.ts"
import { lastRound, planBecomes, statuses, update } from "../host/helpers.ts"
import { layOver, retold, sample, storedFiles } from "./samples.ts"
import { FIRST_PLAN, landmarksOf, PROMPTS, REDONE, tellStory, UNDONE } from "./story.ts"

const PLAN_FILES = ["plan.json", "history.jsonl", "context.jsonl"]

export function stored(host) {
  const { version } = host
  /** Two sessions, each with a staged undo: one to redo it, and one to keep it. */
  let redone
  let kept
  const laid = {}
  const printed = async (...args) => (await logbook(args, { env: host.home.env, cwd: host.project })).stdout
  const json = async (...args) => JSON.parse(await printed(...args, "--json"))
  const read = (id, name) => readFileSync(storedFiles(host, id)[name], "utf8")
  const everythingSent = (id) => lastRound(host, id).messages.map(textOf).join("\n")

  beforeAll(async () => {
    redone = await landmarksOf(host, await tellStory(host))
    kept = await landmarksOf(host, await tellStory(host))
    await host.kill()
    rmSync(join(host.project, ".opencode/research", `${kept.sessionID}.jsonl`))
    layOver(host, redone, [...PLAN_FILES, "journal.jsonl"])
    layOver(host, kept, PLAN_FILES)
    for (const name of ["history.jsonl", "journal.jsonl"]) laid[name] = read(redone.sessionID, name)
    await host.launch()
  })

  test("the command reads the plan and its history as the release did", async () => {
    const id = redone.sessionID
    expect(await json("tasks", id)).toMatchObject(JSON.parse(sample(version, "plan.json")))
    expect(await json("tasks", id, "--history")).toMatchObject(
      JSON.parse(retold(version, "printed/history.json", redone)),
    )
  })

  test("the command reads the journal as the release did", async () => {
    expect(await json("research")).toMatchObject(JSON.parse(retold(version, "printed/research.json", redone)))
    const rowsOf = (csv) => {
      const [header, ...rows] = csv.trim().split(/\r?\n/)
      return rows.map((row) =>
        Object.fromEntries(row.split(",").map((cell, index) => [header.split(",")[index], cell])),
      )
    }
    expect(rowsOf(await printed("research", "--csv"))).toMatchObject(
      rowsOf(retold(version, "printed/research.csv", redone)),
    )
  })

  test("a presence file is believed while its process lives", async () => {
    const running = await host.create()
    await host.run(running)
    const { pid, started, scope } = JSON.parse(read(running, "presence.json"))
    const presence = { ...JSON.parse(retold(version, "presence.json", kept)), pid, started, scope }
    const file = write(storedFiles(host, kept.sessionID)["presence.json"], presence)
    expect(await json("show", kept.sessionID)).toMatchObject({ state: "working", confirmed: true })
    rmSync(file)
    expect(await json("show", kept.sessionID)).toMatchObject({ state: "idle" })
  })

  test("a staged undo can be redone, and the stored note is sent where it was", async () => {
    const id = redone.sessionID
    await host.redo(id)
    await planBecomes(host, id, REDONE)
    expect(host.plan(id)[2]).toMatchObject({ note: "The disk is full", depends_on: ["T1"] })
    await host.run(id)
    const { text: note } = JSON.parse(sample(version, "context.jsonl").match(/.*"type":"note".*/)[0])
    const [before, after, ...again] = everythingSent(id).split(note)
    expect(before).toContain(PROMPTS[1])
    expect(before).not.toContain("Logged")
    expect(after).toContain(PROMPTS[2])
    expect(again).toEqual([])
    expect(after).not.toContain("Current plan")
  })

  test("a fork takes the plan of its fork point", async () => {
    const id = redone.sessionID
    await planBecomes(host, await host.fork(id, (await host.prompts(id))[2]), UNDONE)
  })

  test("the journal and the history are only appended to, and new runs are compared with the old", async () => {
    const id = redone.sessionID
    const run = { type: "experiment_end", name: "cache", params: { jobs: 8, cache: true }, metrics: { seconds: 20 } }
    const [recalled] = await host.run(id, [
      call("research_recall", { query: "linking" }),
      call("research_log", { ...run, status: "success" }),
      update("T4", "done"),
    ])
    expect(recalled).toContain("Linking dominates")
    expect((await json("research")).metrics.seconds).toMatchObject({
      baseline: { experiment: "E1", value: 92 },
      best: { experiment: "E4", value: 20 },
    })
    for (const [name, text] of Object.entries(laid)) expect(read(id, name)).toStartWith(text)
    const changes = await json("tasks", id, "--history")
    expect(changes.slice(6)).toMatchObject([
      { revision: 7, by: "redo", restores: [4, 5] },
      { revision: 8, by: "agent" },
    ])
  })

  test("a staged undo is kept by the next prompt, and a later undo reaches the release's changes", async () => {
    const id = kept.sessionID
    await host.run(id, [update("T2", "in_progress")], "Try again.")
    expect(statuses(host, id)).toEqual(["T1 done", "T1.1 done", "T2 in_progress", "T3 cancelled"])
    expect(everythingSent(id)).not.toContain("bigger disk")
    await host.undo(id, (await host.prompts(id))[1])
    await planBecomes(host, id, ["T1 in_progress", "T1.1 done", "T2 pending", "T3 cancelled"])
    expect(host.plan(id)).toMatchObject(FIRST_PLAN.with(3, { ...FIRST_PLAN[3], status: "cancelled" }))
  })

  test("an exported checklist imports", async () => {
    const file = write(join(host.project, "PLAN.md"), sample(version, "printed/checklist.md"))
    const tasks = await json("tasks", "import", await host.create(), file)
    const saved = JSON.parse(sample(version, "plan.json"))
    expect(tasks).toMatchObject(saved.map(({ status, summary }) => ({ status, summary })))
    expect(tasks[1].parent_id).toBe(tasks[0].id)
    expect(tasks[3].note).toBe("For the team's wiki")
  })
}
