// Plays random work through the real recorder, plans and ledger, with a stand-in for OpenCode 2's events and database.
import { Database } from "bun:sqlite"
import { afterAll, expect, test } from "bun:test"
import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import fc from "fast-check"
import { App } from "../../src/app/app.ts"
import { readOptions } from "../../src/app/options.ts"
import { cutOffWarning, sessionWork } from "../../src/app/work/session-work.ts"
import { StepRecorder } from "../../src/app/work/step-recorder.ts"
import { Ledger } from "../../src/ledger/ledger.ts"
import { undoEntry } from "../../src/ledger/steps.ts"
import { sumOf, talliesOf } from "../../src/ledger/tally.ts"
import { withCatalog } from "../../src/sessions/database/catalog.ts"
import { runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { seeded, useScratchHome } from "../plan/support.ts"

const home = useScratchHome()
const dataHome = process.env.XDG_DATA_HOME
afterAll(() =>
  dataHome === undefined ? delete process.env.XDG_DATA_HOME : Object.assign(process.env, { XDG_DATA_HOME: dataHome }),
)

const TABLES = `
  PRAGMA synchronous = OFF;
  CREATE TABLE session_v2 (id, title, directory, parent_id, cost, time_created, time_updated, time_suspended, idle_outcome);
  CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data)`
const TITLE_COST = 7
/** A file's time is a little behind the clock. */
const CLOCK_LAG_MS = 20
const WORK = ["Parse dates", "Write docs", "Tune the cache", "Release"]

const events = fc.record({
  session: fc.constantFrom(0, 1),
  cost: fc.integer({ min: 1, max: 1000 }),
  does: fc.constantFrom("edit", "command", "command", "merge", "done", "stop", "undo"),
  meanwhile: fc.constantFrom("nothing", "nothing", "reload", "kill", "other edits", "other runs"),
})

test("through reloads, kills, merges, undos and a second session, the parts add up and each file is its author's", async () => {
  process.env.XDG_DATA_HOME = home.env.XDG_DATA_HOME
  mkdirSync(dirname(home.database), { recursive: true })
  using database = new Database(home.database)
  database.run(TABLES)
  const directory = home.project("project")
  const app = new App(directory, readOptions({ research: false }))
  app.events.setMaxListeners(0)
  let [recorder, seq] = [new StepRecorder(app), 0]
  const plan = (sessionID, input, place) => app.tools[0].run(input, { sessionID, callID: "call", place })

  async function create() {
    const id = `ses_${++seq}`
    database.run("INSERT INTO session_v2 VALUES (?, '', ?, NULL, ?, 0, 0, NULL, NULL)", [id, directory, TITLE_COST])
    await plan(
      id,
      { tasks: WORK.map((summary, n) => ({ summary, status: n ? "pending" : "in_progress" })) },
      { message: id },
    )
    return { id, cost: TITLE_COST, steps: [], finished: 0 }
  }

  function store({ sessionID, place, startedAt, calls, snapshots, changed, cost }, completed) {
    const content = calls.map(({ id, tool, input }) => ({
      type: "tool",
      id,
      name: tool,
      state: { status: "completed", input },
    }))
    const data = { time: { created: startedAt, completed }, cost, content, snapshot: { ...snapshots, files: changed } }
    const row = [place.message, sessionID, place.seq, startedAt, Date.now(), JSON.stringify(data)]
    database.run("REPLACE INTO session_message VALUES (?, ?, 'assistant', ?, ?, ?, ?)", row)
    database.run("UPDATE session_v2 SET cost = cost + ?, time_updated = ? WHERE id = ?", [cost, Date.now(), sessionID])
  }

  /** Returns the files that have changed. */
  async function takeStep(session, { cost, does, meanwhile }, other) {
    const [place, file] = [{ message: `msg_${++seq}`, seq }, `${seq}.txt`]
    const calls = {
      edit: [{ tool: "write", input: { path: file } }],
      command: [{ tool: "shell", input: { command: `make ${file}` } }],
      merge: [{ tool: "shell", input: { command: "./catch-up" } }],
      done: [{ tool: "tasks", input: { done: `T${Math.min(WORK.length, session.finished + 1)}` } }],
      stop: [],
    }[does].map((call) => ({ id: "call", completed: true, ...call }))
    const startedAt = Date.now() - CLOCK_LAG_MS
    const step = {
      sessionID: session.id,
      place,
      startedAt,
      calls,
      snapshots: { start: "a" },
      changed: [],
      cost: 0,
      tokens: 0,
    }
    const recorders = [[recorder, step]]
    recorder.started(step)
    store(step)

    const own = does === "edit" || does === "command" ? [file] : []
    const changed = own.length > 0 || does === "merge" ? [file] : []
    if (changed.length > 0) write(join(directory, file), file)
    if (does === "merge") {
      runGit(directory, "add", file)
      const theirs = runGit(directory, "commit-tree", "-p", "HEAD", "-m", "Theirs", runGit(directory, "write-tree"))
      runGit(directory, "merge", theirs)
    }
    if (does === "done") await plan(session.id, calls[0].input, place).then(() => session.finished++)
    if (meanwhile.startsWith("other")) {
      changed.push(
        ...(await takeStep(other, {
          cost,
          does: meanwhile === "other edits" ? "edit" : "command",
          meanwhile: "nothing",
        })),
      )
    }
    if (meanwhile === "reload" || meanwhile === "kill") recorder = new StepRecorder(app)
    if (meanwhile === "kill") {
      // As the host closes such a step when it comes back.
      store(step, Date.now())
      session.steps.push({ ...place, own: does === "edit" ? own : [], isCutOff: changed.length > 0 })
      return changed
    }
    if (meanwhile === "reload") {
      const late = { ...step, startedAt: Date.now(), calls: [{ id: "", tool: "unknown" }], snapshots: {} }
      recorder.started(late)
      recorders[cost % 2 ? "push" : "unshift"]([recorder, late])
    }
    for (const [, each] of recorders) Object.assign(each, { cost, changed, snapshots: { ...each.snapshots, end: "b" } })
    store(step, Date.now())
    for (const [each, seen] of recorders) each.ended(seen)
    for (const [each] of recorders) {
      if (does === "stop") each.turnEnded(session.id)
      await each.writing
    }
    await app.plans.store(session.id)
    session.cost += cost
    session.steps.push({ ...place, own })
    return changed
  }

  /** The host deletes the last step's row, and keeps its cost. */
  function undo({ id, steps }) {
    const last = steps.at(-1)
    if (!last || last.isUndone) return
    new Ledger(id).add(undoEntry({ seq: last.seq, created: Date.now() }))
    database.run("DELETE FROM session_message WHERE id = ?", [last.message])
    Object.assign(last, { isUndone: true, isCutOff: false, own: [] })
  }

  const holds = async (story) => {
    const sessions = [await create(), await create()]
    for (const event of story) {
      if (event.does === "undo") undo(sessions[event.session])
      else await takeStep(sessions[event.session], event, sessions[1 - event.session])
    }
    for (const { id, cost, steps: taken } of sessions) {
      const { steps, total } = withCatalog([home.database], (catalog) =>
        sessionWork(catalog, catalog.get(id), new Ledger(id)),
      )
      const parts = [...talliesOf(steps).values(), ...steps.filter(({ tasks }) => tasks.length === 0)]
      expect(sumOf(parts).cost + TITLE_COST).toBeCloseTo(cost, 6)
      expect(total.cost).toBeCloseTo(cost, 6)
      expect(new Set(steps.map(({ message }) => message)).size).toBe(steps.length)
      expect(steps.flatMap(({ files }) => files.map(({ path }) => path)).sort()).toEqual(
        taken.flatMap(({ own }) => own).sort(),
      )
      expect(Boolean(cutOffWarning(steps))).toBe(taken.some(({ isCutOff }) => isCutOff))
    }
  }
  await fc.assert(fc.asyncProperty(fc.array(events, { minLength: 3, maxLength: 10 }), holds), {
    ...seeded(25),
    endOnFailure: true,
  })
})
