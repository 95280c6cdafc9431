import { expect, test } from "bun:test"
import { cpSync, existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { ROOT, write } from "../../harness/home.ts"
import { call, textOf } from "../../harness/model.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { until } from "../../harness/until.ts"
import {
  definition,
  lastRound,
  notesIn,
  PLAN,
  sessionWith,
  setAsPerson,
  setPlan,
  statuses,
  task,
  toolNames,
  update,
} from "../helpers.ts"

const TODOS = { todos: [{ content: "Write the parser", status: "in_progress", priority: "high" }] }

export function options(host) {
  const onlyV2 = test.if(host.version === 2)

  /** The request that a model gets in a session with a plan that it has not seen. */
  async function roundWith(given, config) {
    const id = await sessionWith(host, given, config)()
    write(host.home.planFile(id), PLAN)
    await host.run(id)
    return lastRound(host, id)
  }

  test("enabled: false adds nothing to a request", async () => {
    expect(JSON.stringify(await roundWith({ enabled: false }))).not.toMatch(
      /"tasks"|task-planning|research_log|Write the parser/,
    )
  })

  onlyV2('"-logbook" in plugins turns it off', async () => {
    expect(toolNames(await roundWith({}, { plugins: [PLUGIN, "-logbook"] }))).not.toContain("tasks")
  })

  test("tasks: false leaves todowrite, and nothing points at the missing tool", async () => {
    const round = await roundWith({ tasks: false })
    expect(toolNames(round)).toContain("todowrite")
    expect(notesIn(round)).toHaveLength(1)
    expect(JSON.stringify(round)).not.toMatch(/"tasks"|task-planning|tasks tool/)
  })

  test("todowrite: false leaves the plan to tasks alone", async () => {
    const id = await sessionWith(host, { todowrite: false })()
    await host.run(id, [call("todowrite", TODOS)])
    expect(host.plan(id)).toEqual([])
    expect(toolNames(lastRound(host, id))).toContain("tasks")
  })

  test("an agent that may not call our tools is never told to", async () => {
    const round = await roundWith({}, host.deny("tasks", "todowrite", "research_log", "research_recall"))
    expect(JSON.stringify(round)).not.toMatch(/"tasks"|task-planning|research_log|Write the parser/)
  })

  test("with tasks denied, todowrite does not steer towards it", async () => {
    const round = await roundWith({}, host.deny("tasks"))
    expect(definition(round, "todowrite").function.description).not.toContain("tasks tool")
    expect(notesIn(round)).toHaveLength(1)
  })

  test("injectEveryRound: false adds no note", async () => {
    expect(JSON.stringify(await roundWith({ injectEveryRound: false }))).not.toContain("Write the parser")
  })

  test('injectAs: "system" keeps the current list in the system prompt', async () => {
    const id = await sessionWith(host, { injectAs: "system" })()
    host.mayBreakCache(id)
    await host.run(id, [setPlan(...PLAN), update("T1", "done")])
    await setAsPerson(host, id, "T2", "blocked")
    await host.run(id, [setPlan(...PLAN)])
    const system = ({ messages }) =>
      messages
        .filter(({ role }) => role === "system")
        .map(textOf)
        .join()
    expect(system(host.model.rounds(id).at(-2))).toContain("[x] T1 Write the parser\n[!] T2 Add tests")
    expect(host.plan(id)).toEqual(PLAN)
  })

  test("an unknown or ill-typed option is named, and its default is used", async () => {
    expect(toolNames(await roundWith({ tasks: "no", sidbar: false }))).toContain("tasks")
    await until(() => /tasks takes true or false, not .*no/.test(host.log()) && /no option .*sidbar/.test(host.log()))
  })

  test("a config with both plugin and plugins loads it once", async () => {
    const id = await sessionWith(host, {}, { plugin: [PLUGIN], plugins: [PLUGIN] })()
    await host.run(id, [setPlan(...PLAN)])
    await setAsPerson(host, id, "T2", "done")
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toHaveLength(1)
    expect(toolNames(lastRound(host, id)).filter((name) => name === "tasks")).toHaveLength(1)
    expect(host.log()).not.toMatch(/duplicate plugin/i)
  })

  test("without the skill's file the tool works, and a warning is logged", async () => {
    const copy = join(host.home.root, "without-skill")
    for (const part of ["src", "index.ts", "package.json"])
      cpSync(join(ROOT, part), join(copy, part), { recursive: true })
    symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"))
    const id = await sessionWith(host, {}, host.listing(copy, {}))()
    await host.run(id, [setPlan(...PLAN)])
    expect(host.plan(id)).toEqual(PLAN)
    await until(() => /Could not register the task-planning skill.*does not exist/.test(host.log()))
  })

  test("a session from before the plugin adopts its last todo list, also one that was compacted away", async () => {
    const directory = host.home.project("older")
    write(join(directory, "opencode.json"), host.version === 2 ? { experimental: { todo: true } } : {})
    const id = await host.create({ directory })
    host.mayBreakCache(id)
    const later = { todos: [{ ...TODOS.todos[0], status: "completed" }] }
    await host.run(id, [call("todowrite", TODOS), call("todowrite", later)])
    const compacted = await host.create({ directory })
    host.mayBreakCache(compacted)
    await host.run(compacted, [call("todowrite", later)])
    await host.compact(compacted)
    expect(existsSync(host.home.planFile(id))).toBe(false)

    write(join(directory, "opencode.json"), host.listing(PLUGIN, {}))
    await host.kill()
    await host.launch()
    for (const each of [id, compacted]) {
      await host.run(each, [update("T2", "pending", { summary: "Add tests" })])
      expect(host.plan(each)[0]).toMatchObject(task("T1", "Write the parser", "done"))
      expect(statuses(host, each)).toEqual(["T1 done", "T2 pending"])
    }
  })
}
