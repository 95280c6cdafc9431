// Before each round, the plan that the model can work out from its request is the stored plan.
import { afterEach, expect, setSystemTime, test } from "bun:test"
import fc from "fast-check"
import { App } from "../../src/app/app.ts"
import { readOptions } from "../../src/app/options.ts"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { briefingFor } from "../../src/opencode/conversation/briefing.ts"
import { isOpen, MARKERS } from "../../src/plan/model/task.ts"
import { seeded, useScratchHome } from "./support.ts"

const home = useScratchHome()
afterEach(() => setSystemTime())

const SUMMARIES = { T1: "Read", T2: "Write", T3: "Test" }
const edits = fc
  .tuple(fc.constantFrom(...Object.keys(SUMMARIES)), fc.constantFrom("pending", "in_progress", "done"))
  .map(([id, status]) => ({ id, summary: SUMMARIES[id], status }))
const step = (name, weight, value = fc.nat()) => ({ arbitrary: fc.tuple(fc.constant(name), value), weight })
const steps = fc.oneof(
  step("turn", 5, fc.array(edits, { maxLength: 3 })),
  step("promptInMidTurn", 2, edits),
  step("person", 2, edits),
  step("undo", 3),
  step("redo", 1),
  step("fork", 3),
  step("compact", 1),
  step("stepClock", 2, fc.integer({ min: -90_000, max: 90_000 })),
  step("restart", 1),
)

/** Conversations as a host keeps them: messages in order, each with a `seq` that a fork's copy has too. */
function simulate(callID) {
  const sessions = new Map()
  const find = (sessionID, messageID) => sessions.get(sessionID).messages.find(({ id }) => id === messageID)
  const cutBefore = ({ place, time, revision }) => ({ seq: place.seq, created: time, revision })
  const host = {
    session: async () => undefined,
    origin: async (sessionID) => sessions.get(sessionID).origin,
    stagedUndo: async (sessionID) => sessions.get(sessionID).undo,
    cutBefore: async (sessionID, messageID) => cutBefore(find(sessionID, messageID)),
    todoCalls: async () => [],
  }
  const start = () => new App(home.root, readOptions({ research: false }), host)
  const open = (fields) => {
    const sessionID = crypto.randomUUID()
    return sessions.set(sessionID, { sessionID, ...fields }).get(sessionID)
  }
  let app = start()
  let now = open({ messages: [] })
  let seq = 0
  const prompts = () => now.messages.filter(({ isPrompt }) => isPrompt)
  const store = () => app.plans.store(now.sessionID)
  const stored = async () => (await (await store()).recordOutsideEdits()).tasks

  function add(fields) {
    const id = `m${++seq}`
    now.messages.push({ id, place: { message: id, seq }, time: Date.now(), fromModel: false, planCalls: [], ...fields })
    return now.messages.at(-1)
  }

  async function prompt(time = Date.now()) {
    if (now.undo) {
      now.messages.length = now.messages.indexOf(find(now.sessionID, now.undo))
      await app.plans.undoEnded(now.sessionID, true)
      now.undo = undefined
    }
    add({ isPrompt: true, time, revision: (await (await store()).recordOutsideEdits()).revision })
  }

  async function round(...changes) {
    const messages = now.messages.slice(
      Math.max(
        0,
        now.messages.findLastIndex(({ isSummary }) => isSummary),
      ),
    )
    const request = { sessionID: now.sessionID, messages, compacted: false, aside: false, mayCall: () => true }
    const { notes } = await briefingFor(request, { ...app, store: await store(), attempt: (_, run) => run() })
    const lines = (await stored()).filter(isOpen).map(({ id, status }) => `${MARKERS[status]} ${id}`)
    expect(workOut(messages, notes).sort()).toEqual(lines.sort())

    const planCalls = changes.map((change) => ({ id: callID(), tool: "tasks", input: { update: [change] } }))
    const { place } = add({ fromModel: true, planCalls })
    await Promise.all(planCalls.map(({ id, input }) => app.tools[0].run(input, { ...now, callID: id, place })))
  }

  return {
    stored,
    visibleCalls: () =>
      now.messages.slice(0, now.undo ? now.messages.findIndex(({ id }) => id === now.undo) : undefined),
    async turn(changes) {
      await prompt()
      await round(...changes)
      await round()
    },
    /** The second prompt is older than the change that comes before it. */
    async promptInMidTurn(change) {
      await prompt()
      const typed = Date.now() - 1
      await round(change)
      await prompt(typed)
      await round()
    },
    person: async (change) => editAsPerson(await store(), () => ({ update: [change] })),
    async undo(n) {
      now.undo = prompts()[n % prompts().length]?.id
      if (now.undo) await app.plans.undoStaged(now.sessionID, now.undo)
    },
    async redo() {
      now.undo = undefined
      await app.plans.undoEnded(now.sessionID, false)
    },
    async fork(n) {
      const before = prompts()[n % (prompts().length + 1)]
      const cut = before ? cutBefore(before) : { seq: seq + 1, created: Date.now(), revision: Number.POSITIVE_INFINITY }
      const messages = now.messages
        .filter(({ place }) => place.seq < cut.seq)
        .map((message) => ({
          ...message,
          id: `${message.id}'`,
          place: { ...message.place, message: `${message.id}'` },
        }))
      now = open({ messages, origin: { sessionID: now.sessionID, cut, places: [] } })
      await store()
    },
    compact: () => now.undo ?? add({ isSummary: true }),
    stepClock: (ms) => setSystemTime(Date.now() + ms),
    restart: () => (app = start()),
  }
}

/** The open tasks, for a model that reads its own calls and our notes in order. */
function workOut(messages, notes = new Map()) {
  let markers = new Map()
  for (const { id, planCalls } of messages) {
    for (const { input } of planCalls) markers.set(input.update[0].id, MARKERS[input.update[0].status])
    for (const note of (notes.get(id) ?? []).filter((text) => text.includes("Current plan:"))) {
      markers = new Map([...note.matchAll(/^(\[.\]) (T\d+)/gm)].map(([, marker, task]) => [task, marker]))
    }
  }
  return [...markers].filter(([, marker]) => marker !== MARKERS.done).map(([id, marker]) => `${marker} ${id}`)
}

const walks = fc.array(steps, { minLength: 4, maxLength: 12 })

test("the model can work out the stored plan before each round, whatever has happened", async () => {
  const check = async (walk, sameCallID) => {
    const world = simulate(() => (sameCallID ? "call_0" : crypto.randomUUID()))
    for (const [name, value] of [...walk, ["turn", []]]) await world[name](value)
  }
  await fc.assert(fc.asyncProperty(walks, fc.boolean(), check), seeded(80))
})

test("while only the agent edits, the plan is what the conversation's calls lead to", async () => {
  const check = async (walk) => {
    const world = simulate(() => "call_0")
    for (const [name, value] of walk.filter(([name]) => name !== "person")) {
      await world[name](value)
      const open = (await world.stored()).filter(isOpen).map(({ id, status }) => `${MARKERS[status]} ${id}`)
      expect(open.sort()).toEqual(workOut(world.visibleCalls()).sort())
    }
  }
  await fc.assert(fc.asyncProperty(walks, check), seeded(80))
})
