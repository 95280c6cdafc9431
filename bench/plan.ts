// How the cost of the plan grows with its tasks, with other sessions and with its history.
//
// Method: in this process, with no host, through the real `tasks` tool and the real briefing, in a scratch state
// folder. A turn is a briefing, an `update` and a full list; each call changes one task. The small and the large case
// take 100 turns alternately (so both gain 200 changes), and a figure is the ratio of their medians. A call's time
// includes flushing the plan file to disk.
//
// A long history is written ahead, in the lines that calls would leave. As in a real run, the conversation is compacted
// now and then (here after every 50 changes, each with a prompt), and the next round's note covers all changes before
// it. A conversation that held all 10,000 calls would take longer, in step with its own length. Opening a plan reads
// its whole history once; that time is given apart.
//
// A Markdown file's stall is the longest time for which the thread runs nothing else, while a session opens the file or
// ticks a box. Each file has 200 tasks and 18,000 further lines: prose in the plain one, else code blocks or headings.
import { linkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { App } from "../src/app/app.ts"
import { readOptions } from "../src/app/options.ts"
import { PlanStore } from "../src/app/plans/store.ts"
import { appendLines } from "../src/common/lines.ts"
import { briefingFor } from "../src/opencode/conversation/briefing.ts"
import { patched } from "../src/plan/model/task.ts"
import { planFiles } from "../src/plan/paths.ts"
import { scratchHome } from "../test/harness/home.ts"
import { inTurns, median, timed } from "./measure.ts"

const CHANGES_PER_COMPACTION = 50
const TURNS = 100
const SESSION = "ses_measured"
const { options } = readOptions({})

/** The ids of up to `most` tasks before the one with this number. */
const before = (number, most) => Array.from({ length: Math.min(number, most) }, (_, back) => `T${number - 1 - back}`)

/**
 * One session's plan and its conversation. The tasks are in groups of ten, and each depends on the one before, or on
 * so many `dependencies` before its group.
 */
async function startSession({ tasks = 20, sessions = 1, changes = 1, dependencies }) {
  const home = scratchHome()
  process.env.XDG_STATE_HOME = home.env.XDG_STATE_HOME
  const app = new App(home.root, { options, warnings: [] })
  const tool = app.tools.find(({ name }) => name === "tasks")
  const store = await app.plans.store(SESSION)
  const files = planFiles(SESSION)
  const list = Array.from({ length: tasks }, (_, n) => ({
    id: `T${n}`,
    parent_id: n % 10 ? `T${n - (n % 10)}` : null,
    status: "pending",
    summary: `Move the handlers of module ${n} over to the new router`,
    depends_on: dependencies ? before(n - (n % 10), dependencies) : before(n, n % 10 > 1 ? 1 : 0),
  }))
  let messages = []
  let calls = 0

  function addCall() {
    const callID = `call_${++calls}`
    messages.push({
      id: callID,
      place: { message: callID },
      fromModel: true,
      planCalls: [{ id: callID, tool: "tasks" }],
    })
    return callID
  }

  const call = (input, callID = addCall()) =>
    tool.run(input, { sessionID: SESSION, callID, place: { message: callID } })

  function changeOne() {
    const task = list[calls % tasks]
    task.status = task.status === "pending" ? "in_progress" : "pending"
    return { id: task.id, status: task.status }
  }

  function round() {
    const request = { sessionID: SESSION, messages, compacted: true, aside: false, mayCall: () => true }
    return briefingFor(request, { store, options, attempt: async (_, step) => step() })
  }

  async function compactIfDue() {
    if (messages.length < CHANGES_PER_COMPACTION) return
    messages = [{ id: `summary_${calls}`, fromModel: false, planCalls: [] }]
    store.context.add({ type: "prompt", at: Date.now(), id: `prompt_${calls}`, seq: calls })
    await round()
  }

  const steps = {
    "a round's briefing": round,
    "an update": () => call({ update: [changeOne()] }),
    "a full list": () => changeOne() && call({ tasks: list }),
  }

  /** Stores changes as so many calls would, without flushing the disk for each. */
  function writeAhead(amount) {
    const at = new Date().toISOString()
    const lines = Array.from({ length: amount }, () => ({
      call: addCall(),
      revision: calls,
      at,
      by: "agent",
      set: [changeOne()],
    }))
    appendLines(files.history, lines)
    writeFileSync(files.plan, JSON.stringify(list.map((task) => patched(undefined, task))))
  }

  await call({ tasks: list })
  while (calls < changes) {
    writeAhead(Math.min(CHANGES_PER_COMPACTION, changes - calls))
    await compactIfDue()
  }
  for (let n = 1; n < sessions; n++) {
    for (const kind of ["plan", "history"]) linkSync(files[kind], planFiles(`ses_${n}`)[kind])
  }
  const reopened = new PlanStore(SESSION)

  async function end() {
    const { revision } = await store.recordOutsideEdits()
    home.remove()
    if (revision !== calls) throw new Error(`${calls} calls made ${revision} changes.`)
  }
  return { steps, compactIfDue, reopen: () => reopened.recordOutsideEdits(), end }
}

async function timedAlone(step) {
  await new Promise(setImmediate) // The watcher's events come first.
  return timed(step)
}

async function compare(what, from, to, atMost) {
  const cases = [await startSession({ [what]: from }), await startSession({ [what]: to })]
  const names = Object.keys(cases[0].steps)
  const times = new Map(names.map((name) => [name, [[], []]]))
  for (let turn = 0; turn < TURNS; turn++) {
    for (const side of turn % 2 ? [0, 1] : [1, 0]) {
      await cases[side].compactIfDue()
      for (const name of names) times.get(name)[side].push(await timedAlone(cases[side].steps[name]))
    }
  }
  const opening = await timedAlone(cases[1].reopen)
  for (const session of cases) await session.end()

  const large = `${to.toLocaleString("en-US")} ${what}`
  const figures = [...times].flatMap(([name, [few, many]]) => [
    { name: `Plan: ${name}, ${large}`, value: median(many), unit: "ms" },
    { name: `Plan: ${name}, ${large} against ${from}`, value: median(many) / median(few), unit: "×", atMost },
  ])
  return [...figures, { name: `Plan: opening it, ${large}`, value: opening, unit: "ms" }]
}

async function manyDependencies() {
  const { steps, end } = await startSession({ tasks: 2000, dependencies: 200 })
  const times = []
  for (let turn = 0; turn < 21; turn++) times.push(await timedAlone(steps["an update"]))
  await end()
  return { name: "Plan: an update, 2,000 tasks with 200 dependencies each", value: median(times), unit: "ms" }
}

async function longestStall(step) {
  let [longest, isDone] = [0, false]
  const done = timedAlone(step).finally(() => {
    isDone = true
  })
  while (!isDone) longest = Math.max(longest, await timed(() => new Promise(setImmediate)))
  await done
  return longest
}

async function fileStalls() {
  const home = scratchHome()
  process.env.XDG_STATE_HOME = home.env.XDG_STATE_HOME
  const tool = new App(home.root, { options, warnings: [] }).tools.find(({ name }) => name === "tasks")
  const prose = "Some words on the task.\n"
  const fillings = {
    plain: prose.repeat(90),
    "6,000 code blocks": "```sh\nmake test\n```\n".repeat(30),
    "8,000 headings": `## A heading\n${prose}`.repeat(40) + prose.repeat(10),
  }
  const measure = (filling) => async () => {
    const sessionID = crypto.randomUUID()
    const tasks = Array.from({ length: 200 }, (_, n) => `- [ ] Move module ${n}\n${filling}`)
    writeFileSync(join(home.root, `${sessionID}.md`), tasks.join(""))
    const call = (input) => () => tool.run(input, { sessionID, callID: crypto.randomUUID(), permit: async () => {} })
    return {
      opening: await longestStall(call({ open: `${sessionID}.md` })),
      ticking: await longestStall(call({ done: "T1" })),
    }
  }
  const rows = await inTurns(9, Object.values(fillings).map(measure))
  home.remove()
  return ["opening", "ticking"].flatMap((step) =>
    Object.keys(fillings).map((name, index) => {
      const of = (side) => median(rows.map((row) => row[side][step]))
      return index === 0
        ? { name: `Plan: the stall in ${step} a plain file`, value: of(0), unit: "ms" }
        : {
            name: `Plan: the stall in ${step} a file with ${name}, against a plain one`,
            value: of(index) / of(0),
            unit: "×",
            atMost: 2,
          }
    }),
  )
}

export default async function plan() {
  const stateHome = process.env.XDG_STATE_HOME
  try {
    return [
      ...(await compare("tasks", 200, 2000, 12)),
      ...(await compare("sessions", 100, 10_000, 1.5)),
      ...(await compare("changes", 100, 10_000, 1.5)),
      await manyDependencies(),
      ...(await fileStalls()),
    ]
  } finally {
    if (stateHome === undefined) delete process.env.XDG_STATE_HOME
    else process.env.XDG_STATE_HOME = stateHome
  }
}
