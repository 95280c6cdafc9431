// The option `budget` in real OpenCode. Every scripted step costs a dollar.
import { describe, expect, test } from "bun:test"
import * as adapter from "../../src/sessions/index.ts"
import { call, gate } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { look, PLAN, setPlan, useHost } from "../host/helpers.ts"
import { begin, finished, shell, subagent, times } from "./scenes.ts"

describe.each([2, 1])("OpenCode %d", (version) => {
  const env = { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "1" }
  const options = { budget: 3, autoContinue: true }
  const host = useHost({ version, options, price: { input: 10_000, output: 0 }, env })
  const described = (id) => adapter.describe(id, { env: host.home.env })
  const stopped = async (id) => {
    await until(
      () => described(id).attention?.kind === "budget",
      () => `the cap, in ${JSON.stringify(described(id))}\n${host.log()}`,
    )
    return described(id)
  }
  const requestsOf = (id) => host.model.requests.filter(({ sessionID }) => sessionID === id)

  test("no request is sent once it is used up, and the next prompt starts it anew", async () => {
    const id = await finished(host, "Spender", times(9, look()))
    expect(await stopped(id)).toMatchObject({
      state: "interrupted",
      attention: { text: "Spent $3.00 of $3.00." },
      budget: { limit: { amount: 3, unit: "dollars" }, spent: { cost: 3, tokens: 330 } },
    })
    expect(requestsOf(id)).toHaveLength(3)

    // notify.host.test.ts has the sidebar of both hosts.
    const tui = version === 2 ? host.tui(id) : undefined
    await tui?.shows(/Budget \$3\.00 of \$3\.00.*\n.*Stopped\./)

    await host.compact(id)
    expect(requestsOf(id).map(({ kind }) => kind)).toEqual(["round", "round", "round", "compaction"])

    await host.run(id, [look(), "Done."])
    await until(() => described(id).state === "idle")
    expect(described(id)).toMatchObject({ attention: null, budget: { spent: { cost: 2 } } })
    expect(described(id).budget.unpriced).toBeUndefined()
    await tui?.shows("Budget $2.00 of $3.00")
    await tui?.hides("Stopped.")
    await tui?.close()
  })

  test("a subagent's spending counts, and its prompt starts nothing anew", async () => {
    host.model.scriptPrompt("Dig.", times(9, look()))
    const from = host.model.requests.length
    const id = await finished(host, "Parent", [look(), subagent(host, "Dig."), ...times(9, look())])
    // The step that waits for the subagent is in flight, and is paid for when it ends.
    expect((await stopped(id)).attention.text).toMatch(/^Spent \$[34]\.00 of \$3\.00\.$/)
    expect(host.model.requests.length - from).toBe(4)
  })

  test("a subagent that goes on in the background is stopped too", async () => {
    const held = gate(look())
    host.model.scriptPrompt("Dig on.", [held.reply, ...times(9, look())])
    const { name, input } = subagent(host, "Dig on.")
    const from = host.model.requests.length
    const id = await begin(host, "Background", [call(name, { ...input, background: true }), "I am waiting."])
    await until(() => described(id).cost === 2)
    held.release()
    await stopped(id)
    expect(host.model.requests.length - from).toBe(3)
  })

  test("autoContinue does not get round it", async () => {
    const id = await finished(host, "Nudged", [setPlan(...PLAN), "Paused.", ...times(9, shell(host), "Paused.")])
    await stopped(id)
    expect(requestsOf(id)).toHaveLength(3)
  })

  test("it holds through a compaction in mid-turn", async () => {
    const full = { calls: [look()], tokens: 990_000 }
    const id = await finished(host, "Compacted", [look(), full, ...times(9, look())])
    await stopped(id)
    expect(requestsOf(id)).toHaveLength(2)
  })

  test.if(version === 2)("it holds through a reload and a restart", async () => {
    const [first, second] = [gate(look()), gate(look())]
    const id = await begin(host, "Restarted", [look(), first.reply, second.reply, ...times(9, look())])
    await first.reached
    await host.reload()
    first.release()
    await second.reached
    await host.kill()
    await host.launch()
    await host.api("POST", `/session/${id}/synthetic`, { text: "Go on." })
    expect((await stopped(id)).attention.text).toBe("Spent $3.00 of $3.00.")
    expect(requestsOf(id)).toHaveLength(4)
  })
})
