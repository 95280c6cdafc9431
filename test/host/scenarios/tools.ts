import { expect, test } from "bun:test"
import { call } from "../../harness/model.ts"
import { definition, lastRound, PLAN, planned, setPlan, statuses, task, toolNames, update } from "../helpers.ts"

export function tools(host) {
  const onlyV2 = test.if(host.version === 2)

  test("tasks replaces, updates, removes and reads, with short results", async () => {
    const id = await host.create()
    const child = task("T1.1", "Read the header", "pending", { parent_id: "T1" })
    const details = { note: "Slow", priority: "high", active_form: "Adding tests", depends_on: ["T1"] }
    const results = await host.run(id, [
      setPlan(...PLAN, child),
      update("T2", "pending", details),
      call("tasks", { remove: ["T3"] }),
      call("tasks", {}),
    ])
    expect(host.plan(id)).toEqual([PLAN[0], { ...PLAN[1], ...details }, child])
    expect(results[0]).toBe("0/4 done. Now T1.")
    for (const result of results.slice(0, 3)) expect(result.length).toBeLessThan(200)
    expect(results[3]).toContain("[ ] T2 Add tests (high; after T1) - Slow")
  })

  test("input that the host would refuse reaches our repairs", async () => {
    const id = await host.create()
    const results = await host.run(id, [
      call("tasks", { tasks: JSON.stringify([{ id: 1, title: "Pack", status: "DOING", subtasks: ["Fold shirts"] }]) }),
      call("tasks", { update: { id: "b", content: "Leave", status: "someday", depends_on: "zz" } }),
      call("tasks", { tasks: [], update: ['{"id":1,"status":"finished","summary":"","priority":null}'], remove: [] }),
      call("tasks", { remove: "T1" }),
    ])
    expect(host.plan(id)).toEqual([task("1", "Pack", "done"), task("b", "Leave")])
    expect(results[1]).toContain('"someday" is not a status')
    expect(results[1]).toContain("b no longer depends on zz (unknown)")
  })

  test("a refusal says what to change and changes nothing", async () => {
    const id = await planned(host)
    const results = await host.run(id, [
      call("tasks", {
        update: [
          { id: "T1", status: "done" },
          { id: "T7", status: "done" },
        ],
      }),
      call("tasks", { tasks: '[{"id":"T1","summary":"Wri' }),
      call("tasks", { tasks: Array.from({ length: 2001 }, (_, index) => `Step ${index}`) }),
    ])
    expect(results[0]).toMatch(/no task .*T7.*Give a summary to add it\. The plan is unchanged/)
    expect(results[1]).toContain("cut-off")
    expect(results[2]).toContain("at most 2,000 tasks")
    expect(host.plan(id)).toEqual(PLAN)
  })

  test("parallel calls all land", async () => {
    const id = await host.create()
    await host.run(id, [
      Array.from({ length: 12 }, (_, index) => update(`P${index}`, "pending", { summary: `Part ${index}` })),
    ])
    expect(host.plan(id)).toHaveLength(12)
  })

  test("todowrite writes the same plan, and an empty list clears it", async () => {
    const id = await planned(host, [PLAN[0], { ...PLAN[1], parent_id: "T1", note: "Slow" }])
    const todos = [
      { content: "Write the parser", status: "completed", priority: "high" },
      { content: "Add tests", status: "in_progress", priority: "low" },
    ]
    await host.run(id, [call("todowrite", { todos })])
    expect(host.plan(id)).toEqual([
      task("T1", "Write the parser", "done", { priority: "high" }),
      task("T2", "Add tests", "in_progress", { parent_id: "T1", note: "Slow", priority: "low" }),
    ])
    await host.run(id, [call("todowrite", { todos: [] })])
    expect(host.plan(id)).toEqual([])
  })

  onlyV2("our todowrite repairs, keeps activeForm, and refuses a call without a list", async () => {
    const id = await host.create()
    const todos = [{ content: "Ship", status: "doing", priority: null, activeForm: "Shipping" }]
    const results = await host.run(id, [call("todowrite", { todos }), call("todowrite", {})])
    expect(host.plan(id)).toEqual([task("T1", "Ship", "in_progress", { active_form: "Shipping" })])
    expect(results[1]).toContain("Send the whole list")
    const todowrite = JSON.stringify(definition(lastRound(host, id), "todowrite"))
    expect(todowrite.length).toBeLessThanOrEqual(700)
    expect(todowrite).toContain("Prefer the tasks tool")
  })

  test("the definition is small and strict, and there is no todoread", async () => {
    const round = lastRound(host, await planned(host))
    const tool = definition(round, "tasks")
    expect(JSON.stringify(tool).length).toBeLessThanOrEqual(1650)
    expect(tool.function.parameters.required ?? []).toEqual([])
    expect(tool.function.parameters.properties.update.items.properties.status.enum).toHaveLength(5)
    expect(toolNames(round)).not.toContain("todoread")
  })

  test("the skill loads without its frontmatter, and stays out of title requests", async () => {
    const id = await host.create({ title: undefined })
    const [skill] = await host.run(id, [call("skill", { id: "task-planning", name: "task-planning" })])
    expect(skill).toContain("## Checks")
    expect(skill).not.toContain("description:")
    const titles = host.model.requests.filter(({ kind }) => kind === "title")
    expect(titles.length).toBeGreaterThan(0)
    expect(JSON.stringify(titles)).not.toMatch(/task-planning|research_log/)
  })

  test("a subagent has its own plan", async () => {
    const id = await planned(host)
    host.model.scriptPrompt("Survey the code", [setPlan(task("S1", "List the modules"))])
    await host.run(id, [host.delegate("Survey", "Survey the code")])
    const child = host.model.requests.findLast((request) => request.sessionID !== id && request.kind === "round")
    expect(statuses(host, child.sessionID)).toEqual(["S1 pending"])
    expect(host.plan(id)).toEqual(PLAN)
  })

  onlyV2("RPC gives the plan, takes a person's edit, and merges a full list that is out of date", async () => {
    const sessionID = await planned(host)
    const { tasks, revision } = await host.rpc("plan", { sessionID })
    expect(tasks).toEqual(PLAN)
    await host.run(sessionID, [update("T1", "done")])
    const edited = await host.rpc("edit", { sessionID, revision, tasks: tasks.slice(0, 2) })
    expect(edited.revision).toBe(revision + 2)
    expect(statuses(host, sessionID)).toEqual(["T1 done", "T2 pending"])
    await expect(host.rpc("edit", { sessionID, remove: ["T9"] })).rejects.toThrow("There is no task")
  })
}
