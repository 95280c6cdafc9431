// The journal in a real OpenCode. Both hosts run these same scenarios.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { RESEARCH_GUIDANCE } from "../../src/app/tools/research.ts"
import { journalFile } from "../../src/research/journal/paths.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call, gate, textOf } from "../harness/model.ts"
import { KEYS } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { journal, sample } from "./project.ts"

const log = (type, fields) => call("research_log", { type, ...fields })
const experiment = (name, loss, fields) => [
  log("experiment_start", { name, ...fields }),
  log("experiment_end", { status: "success", metrics: { loss }, better: "lower" }),
]

const said = ({ messages }) => messages.map(textOf).join("\n")
const researchTools = ({ tools }) => tools.filter((tool) => tool.function.name.startsWith("research_"))

export function researchScenarios(version) {
  let host
  let projects = 0
  beforeAll(async () => {
    host = await startHost({ version, snapshots: true })
  })
  afterAll(() => host.stop())

  async function fresh() {
    const directory = host.home.project(`lab-${++projects}`)
    return { directory, id: await host.create({ directory }) }
  }

  /** A new session in the host's own project, which is quicker than starting another. */
  const another = async (session) => ({ directory: host.project, id: await host.create(session) })

  /** The journal in short, once it ends as expected: events may follow the end of a turn. */
  async function told(directory, id, last) {
    const short = () =>
      journal(directory, id).map(({ type, status, tool }) =>
        type === "status" ? (status === "busy" && tool) || status : type,
      )
    await until(
      () => short().at(-1) === last,
      () => `${last} at the end of ${short()}`,
    )
    return short()
  }

  test("routine work leaves no folder, and the guidance costs little and stays out of titles", async () => {
    const { directory, id } = await another({ title: undefined })
    await host.run(id, [call("tasks", { tasks: [{ id: "T1", summary: "Fix the typo" }] })])
    expect(existsSync(join(directory, ".opencode"))).toBe(false)
    const [round] = host.model.rounds(id)
    expect(said(round).split(RESEARCH_GUIDANCE)).toHaveLength(2)
    expect(researchTools(round)).toHaveLength(3)
    expect(Buffer.byteLength(JSON.stringify(researchTools(round)) + RESEARCH_GUIDANCE)).toBeLessThanOrEqual(2600)
    const title = await until(() => host.model.requests.find(({ kind }) => kind === "title"))
    expect(said(title)).not.toContain(RESEARCH_GUIDANCE)
  })

  test("the sidebar and the panel follow the research", async () => {
    const { id } = await another()
    const tui = host.tui(id)
    await host.run(id, [call("tasks", { tasks: [{ id: "T1", summary: "Tune it" }] })])
    expect(await tui.shows("▼ Tasks")).not.toContain("Research")

    await host.run(id, [log("approach", { title: "Wider\x1b[31m\nlayers" }), ...experiment("baseline", 2)])
    await tui.shows(/▼ Research 1 experiment.*◆ Wider layers.*★ loss +2/s)
    await host.run(id, [
      ...experiment("double", 1.5),
      log("experiment_start", { name: "triple" }),
      log("blocker", { title: "No GPU left" }),
    ])
    await tui.shows(/▸ triple.*loss +2 → 1.5.*█▁ +-25.0%.*! No GPU left/s)
    await tui.click("▼ Research")
    expect(await tui.shows(/▶ Research 3 experiments +! 1/)).not.toContain("◆ Wider")

    tui.type("/research")
    await tui.shows("Open the research notebook")
    tui.type(KEYS.enter)
    await tui.shows(/Results.*loss 2 → 1.5 \(-25.0%\).*Open blockers.*★ E2 double/s)
    await host.run(id, [Array.from({ length: 40 }, (_, index) => log("insight", { text: `Finding ${index}` }))])
    await tui.shows("40 insights")
    await tui.hides("★ E2 double")
    tui.type("\x1b[F")
    await tui.shows("★ E2 double")
    tui.type(KEYS.escape)
    await tui.hides("★ E2 double")
    await tui.close()
  })

  test("sloppy calls are repaired, wrong ones are refused, and results answer back", async () => {
    const { directory, id } = await fresh()
    const results = await host.run(id, [
      log("experiment_start", { name: "baseline", params: '{"lr":0.1}', title: "", value: null }),
      log("Experiment End", { status: "done", metrics: '{"loss":"2"}', better: "min" }),
      log("musing", { text: "Hm" }),
      ...experiment("baseline", 1, { params: { lr: 0.1 } }),
      call("research_recall", { metric: "loss" }),
    ])
    const expected = ["E1", "is the baseline", "The types are", "Already tried as E1", "no clear gain", "best 1 by E2"]
    expect(results).toEqual(expected.map((text) => expect.stringContaining(text)))
    expect(journal(directory, id).find(({ type }) => type === "experiment_end")).toMatchObject({
      session_id: id,
      source: "agent",
      status: "success",
      metrics: { loss: 2 },
      commit: expect.stringMatching(/^[0-9a-f]{7}/),
    })
  })

  test("each automatic event is written once, with several projects open", async () => {
    const [other, { directory, id }] = [await fresh(), await another()]
    await host.run(other.id)
    await host.run(id, [log("insight", { text: "Hot" }), call("tasks", { tasks: [{ id: "T1", summary: "Tune" }] })])
    await told(directory, id, "idle")
    await host.run(id, [{ error: 400 }])
    await told(directory, id, "error")
    await host.remove(id)
    const events = await told(directory, id, "session_end")
    // The host's report of a tool call may come before or after the call itself.
    const opening = events.splice(0, events.indexOf("idle"))
    expect(opening[0]).toBe("session_start")
    expect(opening.filter((event) => event !== "busy").sort()).toEqual([
      "insight",
      "progress",
      "research_log",
      "session_start",
      "tasks",
    ])
    expect(events).toEqual(["idle", "busy", "error", "session_end"])
    expect(existsSync(join(other.directory, ".opencode"))).toBe(false)
  })

  test("todowrite's list becomes a progress event", async () => {
    const { directory, id } = await another()
    const todos = [{ content: "Tune", status: "completed", priority: "high" }]
    await host.run(id, [log("insight", { text: "Hot" }), call("todowrite", { todos })])
    const progress = () => journal(directory, id).filter(({ type }) => type === "progress")
    await until(() => progress().length)
    expect(progress()).toMatchObject([{ todos, completed: 1, total: 1 }])
  })

  test("the model gets the digest after a compaction, a new session gets a pointer, and the cache holds", async () => {
    const { directory, id } = await fresh()
    await host.run(id, [
      log("approach", { title: "Prune", status: "failed", description: "It collapses" }),
      ...experiment("baseline", 2),
    ])
    await host.compact(id)
    const before = host.model.rounds(id).length
    await host.run(id, experiment("wider", 1))
    const next = await host.create({ directory })
    await host.run(next, experiment("deeper", 0.5))

    const cases = [
      [host.model.rounds(id).slice(before), /Research journal of this project.*?best 2 by E1.*?It collapses/gs],
      [host.model.rounds(next), /This project has a research journal \(2 experiments/g],
    ]
    for (const [rounds, note] of cases) {
      expect(rounds.map((round) => said(round).match(note)?.length)).toEqual([1, 1, 1])
      for (const [index, { messages }] of rounds.slice(0, -1).entries()) {
        expect(rounds[index + 1].messages.slice(0, messages.length)).toEqual(messages)
      }
    }
  })

  test("undo erases no finding", async () => {
    const { directory, id } = await another()
    const edit = call(host.tools.shell, { command: "echo changed > README.md", description: "Edit" })
    await host.run(id, [log("insight", { text: "Kept" }), edit])
    const readme = () => readFileSync(join(directory, "README.md"), "utf8")
    expect(readme()).toBe("changed\n")
    await host.undo(id, (await host.prompts(id))[0])
    await until(() => readme().startsWith("# project"))
    expect(journal(directory, id).map(({ text }) => text)).toContain("Kept")
  })

  test.each(["untracked", "committed"])("undo erases no finding in another tool's folder that is %s", async (kind) => {
    const directory = host.home.project(`tracker-${kind}`)
    write(journalFile(directory, "ses_tracker"), sample("tracker.jsonl"))
    if (kind === "committed") makeRepository(directory)
    const id = await host.create({ directory })
    const edit = call(host.tools.shell, { command: "echo changed > README.md", description: "Edit" })
    await host.run(id, [log("insight", { text: "Kept" }), edit])
    await host.undo(id, (await host.prompts(id))[0])
    await until(() => readFileSync(join(directory, "README.md"), "utf8").startsWith("# tracker"))
    await until(() => journal(directory, id).some(({ text }) => text === "Kept"))
  })

  test("the notebook outlives git clean, and the worktree in which version 0.1 left a journal", async () => {
    const directory = host.home.project("cleaned")
    const worktree = addWorktree(directory, `${directory}-old`, "old")
    write(journalFile(worktree, "ses_old"), `${JSON.stringify({ type: "insight", text: "From 0.1" })}\n`)
    const id = await host.create({ directory })
    const clean = call(host.tools.shell, { command: "git clean -fdx", description: "Clean" })
    expect((await host.run(id, [...experiment("baseline", 2), clean, ...experiment("slower", 3)])).at(-1)).toContain(
      "worse than the best",
    )
    await told(directory, id, "idle")
    await until(() => existsSync(journalFile(directory, "ses_old")))
    runGit(directory, "worktree", "remove", worktree, "--force")
    runGit(directory, "clean", "-ffdx")
    await until(() => journal(directory, id).length > 4 && journal(directory, "ses_old").length === 1)
  })

  test("a journal that cannot be written fails the call, not the run", async () => {
    const { directory, id } = await another()
    const obstacle = journalFile(directory, id)
    mkdirSync(obstacle, { recursive: true })
    const free = () => {
      rmdirSync(obstacle)
      return log("insight", { text: "Kept" })
    }
    const [failure, success] = await host.run(id, [log("insight", { text: "Lost" }), free])
    expect(failure).toContain("it is a folder, not a file")
    expect(success).toBe("Logged insight.")
  })

  test("a worktree, a subfolder and the main checkout have one notebook, which outlives the worktree", async () => {
    const { directory, id } = await fresh()
    const worktree = addWorktree(directory, `${directory}-faster`, "faster")
    await host.run(await host.create({ directory: worktree }), experiment("baseline", 2))
    runGit(directory, "worktree", "remove", "--force", worktree)
    mkdirSync(join(directory, "src"))
    const below = await host.create({ directory: join(directory, "src") })
    expect((await host.run(below, experiment("slower", 3))).at(-1)).toContain(
      'worse than the best: +50.0% from 2 by E1 "baseline" on faster',
    )
    expect((await host.run(id, [call("research_recall", {})]))[0]).toContain("2 experiments")
    expect(existsSync(join(directory, "src", ".opencode"))).toBe(false)
  })

  test.if(version === 2)("a session that is moved to a worktree keeps its notebook", async () => {
    const { directory, id } = await fresh()
    await host.run(id, experiment("baseline", 2))
    const worktree = addWorktree(directory, `${directory}-moved`, "moved")
    await host.api("POST", `/session/${id}/move`, { directory: worktree })
    host.mayBreakCache(id)
    expect((await host.run(id, experiment("slower", 3))).at(-1)).toContain("worse than the best")
    expect(journal(directory, id).findLast(({ branch }) => branch).branch).toBe("moved")
  })

  test("a project that is renamed in mid-turn is not made again", async () => {
    const { directory, id } = await fresh()
    const rename = () => {
      renameSync(directory, `${directory}-renamed`)
      return log("insight", { text: "After" })
    }
    await host.run(id, [log("insight", { text: "Before" }), rename])
    expect(existsSync(directory)).toBe(false)
    expect(journal(`${directory}-renamed`, id).map(({ text }) => text)).toContain("Before")
  })

  test("a corrected journal is read again, and a pipe among the journals stops nothing", async () => {
    const { directory, id } = await another()
    const result = (value) =>
      log("experiment_end", { name: `run ${value}`, metrics: { score: value }, better: "higher" })
    await host.run(id, [result(0.19)])
    await told(directory, id, "idle")
    const file = journalFile(directory, id)
    writeFileSync(file, readFileSync(file, "utf8").replace('"score":0.19', '"score":0.91'))
    Bun.spawnSync(["mkfifo", journalFile(directory, "pipe")])
    expect((await host.run(id, [result(0.5)]))[0]).toContain("worse than the best: -45.1% from 0.91")
  })

  async function restart(signal, options) {
    await host.kill(signal)
    host.configure({ options })
    await host.launch()
  }

  test("a killed host loses nothing that it acknowledged, and `always` journals every session", async () => {
    const killed = await another()
    const held = gate()
    host.model.script(killed.id, [
      log("insight", { text: "Kept" }),
      log("experiment_start", { name: "Cut short" }),
      held.reply,
    ])
    await host.send(killed.id, "Go on.")
    await held.reached
    const statuses = async () => {
      const { stdout } = await logbook(["research", "--json", "--session", killed.id], {
        env: host.home.env,
        cwd: killed.directory,
      })
      return JSON.parse(stdout).experiments.map(({ status }) => status)
    }
    expect(await statuses()).toEqual(["running"])
    await restart("SIGKILL", { research: "always" })
    expect(await statuses()).toEqual(["no_result"])
    await host.run(await host.create({ directory: killed.directory }))
    await told(killed.directory, killed.id, "session_end")
    expect(journal(killed.directory, killed.id).map(({ text }) => text)).toContain("Kept")

    const { directory, id } = await fresh()
    await host.run(id)
    await told(directory, id, "idle")
    await host.api("POST", ...(version === 1 ? ["/instance/dispose", undefined, directory] : ["/location/reload"]))
    expect(await told(directory, id, "session_end")).toEqual(["session_start", "busy", "idle", "session_end"])
  })

  test("a shutdown ends the journal, and `false` leaves no tools, guidance or notes", async () => {
    const { directory, id } = await another()
    await host.run(id, [log("insight", { text: "Hot" })])
    await told(directory, id, "idle")
    // OpenCode 1 dies of a signal without a word to its plugins.
    if (version === 1) await host.reload().then(() => told(directory, id, "session_end"))
    await restart("SIGTERM", { research: false })
    expect((await told(directory, id, "session_end")).slice(-2)).toEqual(["idle", "session_end"])

    const next = await host.create({ directory })
    await host.run(next)
    const [round] = host.model.rounds(next)
    expect(researchTools(round)).toEqual([])
    expect(said(round)).not.toMatch(/research_(log|recall)|research (journal|tools)/)
    expect(journal(directory, next)).toEqual([])
  })
}
