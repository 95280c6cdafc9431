import { beforeAll, expect, test } from "bun:test"
import { logbook } from "../../harness/cli.ts"
import { call, gate, textOf } from "../../harness/model.ts"
import { until } from "../../harness/until.ts"
import { lastRound, look, PLAN, sessionWith, setPlan, statuses, task, update } from "../helpers.ts"

export function autoContinue(host) {
  let create
  beforeAll(() => {
    create = sessionWith(host, { autoContinue: true })
  })
  const nudges = (id) =>
    lastRound(host, id).messages.filter((message) => textOf(message).includes("The plan has open tasks")).length

  const shell = (command) => call(host.version === 1 ? "bash" : "shell", { command, description: "Work" })
  const settled = (id) => logbook(["wait", id], { env: host.home.env })

  /** Plays a turn to its true end: OpenCode 1 is idle for a moment before each try. */
  async function play(replies, session, during = async (_id) => {}) {
    const id = await create(session)
    host.model.script(id, replies)
    await host.send(id, "Work.")
    await until(() => host.model.rounds(id).length > 0)
    await during(id)
    const { code } = await settled(id)
    return { id, code }
  }

  test("an agent that stops early is sent back until nothing can be worked on", async () => {
    const { id } = await play([
      setPlan(...PLAN),
      "Bye.",
      [update("T1", "done"), update("T2", "done")],
      "Bye.",
      update("T3", "blocked"),
    ])
    expect(statuses(host, id)).toEqual(["T1 done", "T2 done", "T3 blocked"])
    expect(nudges(id)).toBe(2)
  })

  test.if(host.version === 1)("a nudge keeps the prompt's variant", async () => {
    const id = await create()
    host.model.script(id, [setPlan(PLAN[0]), "Bye.", update("T1", "done")])
    await host.api("POST", `/session/${id}/message`, { variant: "high", parts: [{ type: "text", text: "Work." }] })
    await settled(id)
    const prompts = (await host.api("GET", `/session/${id}/message`)).filter(({ info }) => info.role === "user")
    expect(prompts.map(({ info }) => info.model.variant)).toEqual(["high", "high"])
  })

  test("it gives up after 3 tries that change nothing, and says why", async () => {
    const { id } = await play([
      setPlan(...PLAN),
      ...Array(4)
        .fill(["Bye.", call("tasks", {})])
        .flat(),
    ])
    expect(nudges(id)).toBe(3)
    await until(() => host.log().includes("autoContinue gave up: 3 tries changed nothing"))
    if (host.version === 1) return
    const { location } = await host.api("GET", `/session/${id}`)
    expect((await host.rpc("plan", { sessionID: id }, location.directory)).warning).toContain("3 tries")
  })

  test("it gives up after 25 tries for one prompt", async () => {
    const busywork = Array.from({ length: 30 }, (_, index) => [
      update("T1", "in_progress", { note: `Try ${index}` }),
      "Bye.",
    ])
    const { id } = await play([setPlan(...PLAN), ...busywork.flat()])
    expect(nudges(id)).toBe(25)
  })

  test("never after an error, an interrupt or a question, or in the plan agent", async () => {
    const held = gate()
    const interrupt = (id) => held.reached.then(() => host.interrupt(id))
    const turns = [
      await play([setPlan(...PLAN), { error: 400 }]),
      await play([setPlan(...PLAN), held.reply], {}, interrupt),
      await play([setPlan(...PLAN), "Shall I use the new API?"]),
      await play([setPlan(...PLAN)], { agent: "plan" }),
    ]
    held.release()
    expect(turns.map(({ code }) => code)).toEqual([1, 2, 0, 0])
    for (const { id } of turns) expect([host.plan(id), host.model.rounds(id).length]).toEqual([PLAN, 2])
  })

  test("never in a subagent", async () => {
    host.model.scriptPrompt("Look around", [setPlan(task("S1", "Look"))])
    const { id } = await play([host.delegate("Look", "Look around")])
    const child = host.model.requests.findLast(({ sessionID, kind }) => sessionID !== id && kind === "round").sessionID
    expect([statuses(host, child), host.model.rounds(child).length]).toEqual([["S1 pending"], 2])
  })

  test.if(host.version === 2)("never while background work is pending", async () => {
    const held = gate()
    host.model.scriptPrompt("Take your time", [held.reply])
    const background = call("subagent", {
      agent: "general",
      description: "Slow",
      prompt: "Take your time",
      background: true,
    })
    const id = await create()
    await host.run(id, [setPlan(...PLAN), background])
    expect(nudges(id)).toBe(0)
    held.release()
    await until(() => nudges(id) === 1)
  })

  test("a nudge says that it is automatic and grants nothing, and one that gets only words is the last", async () => {
    const { id } = await play([setPlan(...PLAN)])
    expect(nudges(id)).toBe(1)
    expect(textOf(lastRound(host, id).messages.at(-1))).toMatch(/automatic.*not from the user.*grants no permission/)
    await until(() => host.log().includes("autoContinue gave up: the agent answered without calling a tool"))
  })

  test("real work counts as progress, though the plan is unchanged", async () => {
    const work = [1, 2, 3, 4, 5].flatMap((step) => ["Bye.", shell(`echo ${step} > step.txt`)])
    const { id } = await play([setPlan(...PLAN), ...work, update("T1", "blocked"), "Shall I go on?"])
    expect(nudges(id)).toBe(5)
  })

  const DROP = setPlan(task("T1", "Drop the old table"))

  test.each([
    ["Stop, and change nothing.", ["Understood."]],
    ["Stop here, please.", [shell("git status"), update("T1", "pending", { note: "Paused" }), "Stopped."]],
    ["Arrête tout.", ["D'accord."]],
    ["What is in the README", [look(), "A title."]],
  ])("never after the prompt %j and a reply that heeds it", async (prompt, replies) => {
    const { id } = await play([DROP, "Shall I drop it? This cannot be undone."])
    expect(nudges(id)).toBe(0)
    await host.run(id, replies, prompt)
    await settled(id)
    expect(nudges(id)).toBe(0)
  })

  test("never when a prompt that was typed in mid-turn gets only words", async () => {
    const held = gate(shell("echo working"))
    const { id } = await play([DROP, held.reply, "D'accord."], {}, async (id) => {
      await held.reached
      await host.send(id, "Arrête tout.")
      if (host.version === 1) await until(async () => (await host.prompts(id)).length === 2)
      held.release()
    })
    expect(lastRound(host, id).messages.map(textOf)).toContain("Arrête tout.")
    expect(nudges(id)).toBe(0)
  })

  test("never in an agent that may neither edit nor run commands", async () => {
    const reviewer = { mode: "primary", ...host.deny("edit", host.tools.shell) }
    const agents = { [host.version === 1 ? "agent" : "agents"]: { reviewer } }
    const id = await sessionWith(host, { autoContinue: true }, agents)({ agent: "reviewer" })
    await host.run(id, [DROP])
    await settled(id)
    expect([statuses(host, id), nudges(id)]).toEqual([["T1 pending"], 0])
  })

  test.if(host.version === 2)("never while the host's own goal leads, nor when that pauses", async () => {
    const id = await create()
    const verdict = (verdict) => JSON.stringify({ verdict, reason: `It is ${verdict}.` })
    host.mayBreakCache(id) // The host's reviewer asks in the same session.
    host.model.script(id, [DROP, "Bye.", verdict("continue"), shell("echo work"), "Bye.", verdict("blocked")])
    await host.api("POST", `/session/${id}/command`, { name: "goal", text: "Clean up the database" })
    await until(() => host.model.rounds(id).length >= 6)
    await host.wait(id)
    expect([host.model.rounds(id).length, nudges(id)]).toEqual([6, 0])
  })
}
