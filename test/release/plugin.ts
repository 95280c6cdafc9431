// What release 0.1 promised of the plugin: its tools' arguments and its options. Wording is free to change.
import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { call, textOf } from "../harness/model.ts"
import { PLUGIN } from "../harness/plugin.ts"
import { until } from "../harness/until.ts"
import { definition, lastRound, sessionWith, statuses, task, toolNames } from "../host/helpers.ts"
import { storedFiles } from "./samples.ts"
import { FIRST_PLAN } from "./story.ts"

const TOOLS = ["tasks", "todowrite", "research_log", "research_recall"]

export function plugin(host) {
  let create
  const session = () => {
    create ??= sessionWith(host, {})
    return create()
  }

  test("tasks takes a list, an update with clear, a removal and {}", async () => {
    const id = await session()
    await host.run(id, [call("tasks", { tasks: FIRST_PLAN })])
    expect(host.plan(id)).toMatchObject(FIRST_PLAN)
    const update = [
      { id: "T2", status: "blocked", note: "No disk", priority: "low", clear: ["depends_on"] },
      { id: "T3", parent_id: "T2", summary: "Write it up", active_form: "Writing", depends_on: ["T4"] },
      { id: "T4", summary: "Ask for a disk" },
    ]
    const [, read] = await host.run(id, [call("tasks", { update, remove: ["T1"] }), call("tasks", {})])
    expect(host.plan(id)).toMatchObject([
      task("T2", "Cache the linker's output", "blocked", { note: "No disk", priority: "low" }),
      task("T3", "Write it up", "pending", { parent_id: "T2", active_form: "Writing", depends_on: ["T4"] }),
      task("T4", "Ask for a disk"),
    ])
    expect(host.plan(id)[0]).not.toHaveProperty("depends_on")
    expect(read).toContain("Ask for a disk")
    await host.run(id, [call("tasks", { tasks: [] })])
    expect(host.plan(id)).toEqual([])

    const round = lastRound(host, id)
    const argumentsOf = (name) => Object.keys(definition(round, name).function.parameters.properties)
    expect(toolNames(round)).toEqual(expect.arrayContaining(TOOLS))
    expect(argumentsOf("tasks")).toEqual(expect.arrayContaining(["tasks", "update", "remove"]))
  })

  test("todowrite replaces the list", async () => {
    const id = await session()
    const todo = (content, status) => ({ content, status, priority: "high", activeForm: "At it" })
    const todos = [todo("A", "completed"), todo("B", "in_progress"), todo("C", "pending"), todo("D", "cancelled")]
    await host.run(id, [call("todowrite", { todos })])
    expect(statuses(host, id)).toEqual(["T1 done", "T2 in_progress", "T3 pending", "T4 cancelled"])
    expect(host.plan(id)[1]).toMatchObject({ summary: "B", priority: "high" })
    if (host.version === 2) expect(host.plan(id)[1].active_form).toBe("At it")
  })

  test("research_recall takes query, approach, metric or nothing", async () => {
    const id = await session()
    const run = { name: "eight jobs", params: { jobs: 8 }, metrics: { seconds: 31 }, better: "lower" }
    await host.run(id, [
      call("research_log", { type: "approach", id: "A1", title: "Parallel jobs" }),
      call("research_log", { type: "experiment_end", status: "success", approach_id: "A1", ...run }),
    ])
    const inputs = [{ query: "eight" }, { approach: "A1" }, { metric: "seconds" }, {}]
    const answers = await host.run(
      id,
      inputs.map((input) => call("research_recall", input)),
    )
    expect(answers).toEqual(inputs.map(() => expect.stringContaining("eight jobs")))
  })

  async function turnWith(options) {
    const id = await sessionWith(host, options)()
    write(host.home.planFile(id), FIRST_PLAN)
    await host.run(id)
    return id
  }

  test("options turn the tools off", async () => {
    const offered = async (options) => toolNames(lastRound(host, await turnWith(options)))
    expect(await offered({ enabled: false })).not.toContain("tasks")
    const left = await offered({ tasks: false, research: false })
    expect(TOOLS.filter((tool) => left.includes(tool))).toEqual(["todowrite"])
  })

  test("every other option is still known, and does what it did", async () => {
    const options = { todowrite: false, sidebar: false, injectEveryRound: true, injectAs: "system", autoContinue: true }
    const directory = host.home.project("options")
    write(join(directory, "opencode.json"), host.listing(PLUGIN, { ...options, research: "always" }))
    const id = await host.create({ directory })
    await host.run(id, [call("tasks", { tasks: FIRST_PLAN })])
    host.mayBreakCache(id)
    await until(() => host.model.rounds(id).length > 2, "autoContinue to send the agent back")
    await host.wait(id)
    const system = lastRound(host, id).messages.filter(({ role }) => role === "system")
    expect(system.map(textOf).join()).toContain("Measure the build")
    expect(existsSync(storedFiles({ ...host, project: directory }, id)["journal.jsonl"])).toBe(true)
    expect(host.log()).not.toMatch(/There is no option| takes .*, not /)
  })
}
