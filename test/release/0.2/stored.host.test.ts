// What release 0.2 stored opens whole, and goes on working in the sessions that it belongs to. The conversations are
// had again without the plugin, so all that Logbook knows of them comes from the samples.
import { beforeAll, describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { logbook } from "../../harness/cli.ts"
import { runGit } from "../../harness/git.ts"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { planBecomes, update, useHost } from "../../host/helpers.ts"
import { placesOf, samplesFor, withOrder } from "./samples.ts"
import { benchmark, PRICE, ROLES, tellStory } from "./story.ts"

describe.each([1, 2])("what release 0.2 stored on OpenCode %d", (version) => {
  const host = useHost({ version, plugin: false, price: PRICE })
  const ids = {}
  let samples
  let laid
  const printed = async (...args) => (await logbook(args, { env: host.home.env, cwd: host.project })).stdout
  const json = async (...args) => JSON.parse(await printed(...args, "--json"))
  const byRelease = (name) => JSON.parse(samples.read(`printed/${name}.json`))
  const finish = (id, check) => [
    ...(version === 1 ? [call(host.tools.shell, { command: check, description: "Check it" })] : []),
    call("tasks", { done: id }),
  ]

  beforeAll(async () => {
    const told = await tellStory(host)
    await host.kill()
    for (const [index, { sessionID }] of told.entries()) {
      ids[ROLES[index]] = sessionID
      host.mayBreakCache(sessionID)
    }
    samples = samplesFor(host, withOrder(host, told))
    laid = samples.layOver()
    host.configure({ plugin: PLUGIN })
    await host.launch()
  })

  test.each(ROLES.slice(1))("the %s's tasks, history, receipts and runs of checks are read whole", async (role) => {
    const id = ids[role]
    const [tasks, history, [summary]] = await Promise.all([
      json("tasks", id),
      json("tasks", id, "--history"),
      json("summary", id),
    ])
    expect(tasks).toMatchObject(byRelease(`${role}.tasks`))
    expect(history).toMatchObject(byRelease(`${role}.history`))

    const [then] = byRelease(`${role}.summary`)
    const spent = ({ cost, seconds }) => ({ cost: expect.closeTo(cost, 8), seconds: expect.closeTo(seconds, 3) })
    // The starter's check of T2 failed, and has since passed in the taker's session.
    const isLatest = ({ id, proof }) => proof && !(role === "starter" && id === "T2")
    expect(summary).toMatchObject({
      totalCost: expect.closeTo(then.totalCost, 8),
      files: then.files,
      unassigned: spent(then.unassigned),
      tasks: then.tasks.map((task) => ({
        id: task.id,
        status: task.status,
        files: task.files,
        ...spent(task),
        ...(isLatest(task) && { proof: task.proof }),
      })),
    })
  })

  test("a stored pass is about the present code, until that changes", async () => {
    const changedSince = async (role, taskID) =>
      (await json("summary", ids[role]))[0].tasks.find(({ id }) => id === taskID).proof.changedSince
    const both = () => Promise.all([changedSince("owner", "T001"), changedSince("taker", "T2")])
    expect(await both()).toEqual([false, false])
    write(join(host.project, "lexer.txt"), "Another lexer\n")
    expect(await both()).toEqual([true, true])
  })

  test("the goal, the best run and each run's code are kept", async () => {
    const notebook = await json("research")
    expect(notebook).toMatchObject(byRelease("research"))
    expect(notebook.goal.text).toBe("min length, time < 2000")
    expect(notebook.metrics.length.best).toMatchObject({ experiment: "E2", value: 100 })
    if (version === 1) return
    runGit(host.project, "gc", "--prune=now")
    const code = notebook.experiments.map(({ snapshot }) => `${runGit(host.project, "show", `${snapshot}:bench.sh`)}\n`)
    expect(code).toEqual([benchmark(200, 10), benchmark(100, 900), benchmark(50, 4000)])
  })

  test("a new result is judged by the stored goal", async () => {
    const log = (name, metrics) => call("research_log", { type: "experiment_end", name, status: "success", metrics })
    await host.run(ids.researcher, [log("3-opt", { length: 90, time: 1000 }), log("exact", { length: 9, time: 9000 })])
    expect((await json("research")).metrics.length).toMatchObject({
      baseline: { experiment: "E1", value: 200 },
      best: { experiment: "E4", value: 90 },
    })
  })

  test("a presence file is believed while its process lives", async () => {
    const file = (id) => join(placesOf(host).folders.presence, `${id}.json`)
    const { pid, started, scope } = JSON.parse(readFileSync(file(ids.researcher), "utf8"))
    write(file(ids.taker), { ...JSON.parse(samples.read("working.json")), pid, started, scope })
    expect(await json("show", ids.taker)).toMatchObject({ state: "working", confirmed: true })
    write(file(ids.taker), laid.get(file(ids.taker)))
    expect(await json("show", ids.taker)).toMatchObject({ state: "idle" })
  })

  test("a plan that was handed over names the session that has it", async () => {
    expect(await printed("tasks", ids.starter)).toContain(ids.taker)
  })

  test("a person's check still binds in the session that took the plan over", async () => {
    const check = "test -f signed.txt"
    const signOff = () => host.plan(ids.taker).find(({ id }) => id === "T4")
    await host.run(ids.taker, [
      update("T4", "in_progress", { check: "test -f README.md" }),
      update("T4", "cancelled"),
      call("tasks", { remove: ["T4"] }),
      ...finish("T4", check),
    ])
    expect(signOff()).toMatchObject({ status: "in_progress", check })
    write(join(host.project, "signed.txt"), "Signed\n")
    await host.run(ids.taker, finish("T4", check))
    expect(signOff()).toMatchObject({ status: "done", check })
  })

  test("an undo reaches the release's changes", async () => {
    await host.undo(ids.starter, (await host.prompts(ids.starter))[1])
    await planBecomes(host, ids.starter, ["T1 in_progress", "T2 pending", "T3 pending", "T4 pending", "T5 done"])
  })

  test("the plan is still kept in its file, and a sharer leaves the owner's task alone", async () => {
    expect(await host.run(ids.sharer, [call("tasks", { done: "T003" })])).toEqual(["2/4 done. Now T004."])
    await planBecomes(host, ids.sharer, ["T001 done", "T002 pending", "T003 done", "T004 pending"])
    expect(readFileSync(join(host.project, "PLAN.md"), "utf8")).toBe(
      samples.read("PLAN.md").replace("[ ] T003", "[x] T003"),
    )
  })

  test("the release's logs were only appended to", () => {
    const logs = [...laid].filter(([file]) => file.endsWith(".jsonl"))
    expect(logs).toHaveLength(13)
    for (const [file, text] of logs) expect(readFileSync(file, "utf8")).toStartWith(text)
  })
})
