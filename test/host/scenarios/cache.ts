import { beforeAll, expect, test } from "bun:test"
import fc from "fast-check"
import { cacheBreaks } from "../../harness/cache.ts"
import { write } from "../../harness/home.ts"
import { call, textOf } from "../../harness/model.ts"
import { lastRound, look, notesIn, planned, task, update } from "../helpers.ts"

const SEED = 20261225

/** Starts sessions that go through random events. `play` takes them through some, and `check` looks at all requests. */
async function randomSessions(host) {
  let made = 0
  const fresh = () => task(`N${++made}`, `Step number ${made}.`)
  const events = {
    prompt: (id) => host.run(id, [look()]),
    agentEdit: (id) => host.run(id, [[call("tasks", { update: [fresh()] }), look()]]),
    agentFinishes: (id) =>
      host.run(
        id,
        host
          .plan(id)
          .slice(-1)
          .map((last) => update(last.id, "done")),
      ),
    handEdit: (id) => write(host.home.planFile(id), [...host.plan(id), fresh()]),
    editInMidRun: (id) => host.run(id, [() => events.handEdit(id) && look(), look()]),
    finding: (id) => host.run(id, [call("research_log", { type: "insight", text: `Finding ${++made}` })]),
    compact: (id) => host.compact(id),
    async undo(id) {
      await host.undo(id, (await host.prompts(id)).at(-1))
      await host.run(id)
    },
    async undoAndRedo(id) {
      await host.undo(id, (await host.prompts(id)).at(-1))
      await host.redo(id)
      // The conversation is as it was, so this undo excuses nothing.
      host.model.requests.splice(
        host.model.requests.findLastIndex(({ kind }) => kind === "undo"),
        1,
      )
      await host.run(id)
    },
  }

  const sequence = fc.array(fc.constantFrom(...Object.keys(events)), { minLength: 10, maxLength: 10 })
  const sessions = await Promise.all(
    fc.sample(sequence, { seed: SEED, numRuns: 3 }).map(async (names) => ({ names, id: await planned(host) })),
  )

  async function play(from, to) {
    for (const { id, names } of sessions) {
      for (const name of names.slice(from, to)) await events[name](id)
      await host.run(id)
      const context = lastRound(host, id).messages.map(
        (message) => textOf(message) + JSON.stringify(message.tool_calls),
      )
      const open = host.plan(id).filter(({ status }) => status !== "done")
      expect(
        open.filter(({ summary }) => !context.join().includes(summary)),
        names.join(),
      ).toEqual([])
    }
  }

  function check() {
    const requests = host.model.requests.filter(({ sessionID }) => sessions.some(({ id }) => id === sessionID))
    expect(cacheBreaks(requests)).toEqual([])
    expect(requests.flatMap(notesIn).length).toBeGreaterThan(10)
  }
  return { play, check }
}

/** `speakers` are this same host on each protocol, by name, so that one restart serves them all. */
export function cache(host, speakers = { chat: host }) {
  const sessions = {}
  for (const [name, speaker] of Object.entries(speakers)) {
    beforeAll(async () => {
      sessions[name] = await randomSessions(speaker)
      await sessions[name].play(0, 6)
    })
  }
  beforeAll(async () => {
    await host.kill()
    await host.launch()
  })

  test.each(Object.keys(speakers))(
    "on %s, over random events and a restart, each request starts with the one before and knows the plan",
    async (name) => {
      await sessions[name].play(6)
      sessions[name].check()
    },
  )
}
