import { expect, test } from "bun:test"
import { join } from "node:path"
import { logbook } from "../../harness/cli.ts"
import { write } from "../../harness/home.ts"
import { call, gate } from "../../harness/model.ts"
import { KEYS } from "../../harness/terminal.ts"
import { until } from "../../harness/until.ts"
import { PLAN, setPlan, task, update } from "../../host/helpers.ts"

const TREE = [
  task("T1", "Model the task store", "in_progress"),
  task("T1.1", "Normalize tool input", "done", { parent_id: "T1" }),
  task("T1.2", "Add cycle protection", "pending", { parent_id: "T1" }),
  task("T2", "Wait for review", "blocked"),
]

export function sidebar(host, tui) {
  test("the tree appears with the first call, follows the next, and is paused when the agent stops", async () => {
    // A task is newly blocked only to a sidebar that has seen the plan before, so that must have loaded by then.
    await tui.open(PLAN)
    await tui.shows("▼ Tasks")
    const id = await tui.open()
    await tui.hides("▼ Tasks")
    expect(tui.block()).toEqual([])
    const held = gate(update("T1.2", "cancelled"))
    const turn = host.run(id, [() => tui.shows("Go on.").then(() => setPlan(...TREE)), held.reply])
    await tui.shows(/Task blocked[\s\S]*Wait for review/)
    await tui.blockPasses((block) =>
      expect(block).toEqual([
        expect.stringMatching(/^▼ Tasks 1\/4 +━━─{8}$/),
        "[~] T1 Model the task store",
        "[x]   T1.1 Normalize tool input",
        "[ ]   T1.2 Add cycle protection",
        "[!] T2 Wait for review",
      ]),
    )
    const colours = await Promise.all(["[~]", "[x]", "[ ]", "[!]"].map(tui.colourOf))
    expect(new Set(colours).size).toBe(4)
    expect(colours[2]).toBe(await tui.colourOf("% used"))
    held.release()
    await turn
    await tui.shows(/Tasks 1\/4 · paused.*\n.*\[~\] T1 [\s\S]*\[-\] {3}T1\.2/)
  })

  test("the bar is the command's, also with a cancelled task", async () => {
    const id = await tui.open([task("T1", "Shipped", "done"), task("T2", "Dropped", "cancelled")])
    await tui.shows(/Tasks 1\/2 +━{5}─{5}/)
    const { stdout } = await logbook(["sessions"], { env: host.home.env, cwd: host.project })
    const [, filled, empty] = /(━+)(─+) 1\/2/.exec(stdout.split("\n").find((row) => row.includes(id.slice(-5))))
    expect(filled.length).toBe(Math.floor((filled.length + empty.length) / 2))
  })

  test("a click folds the block, and a new terminal remembers that", async () => {
    const id = await tui.open(PLAN)
    await tui.click("▼ Tasks")
    await tui.shows("▶ Tasks 0/3")
    expect(tui.block()).toHaveLength(1)
    const second = host.tui(id)
    await second.shows("▶ Tasks 0/3")
    await second.close()
    await tui.click("▶ Tasks")
    await tui.shows("T3 Write docs")
  })

  test("each session shows its own plan", async () => {
    const first = await tui.open([task("A", "First session's work")])
    await tui.shows("First session's work")
    await tui.open([task("B", "Second session's work")])
    expect(tui.text()).not.toContain("First session's work")
    await tui.shows("Second session's work")
    await tui.go(first)
    expect(tui.text()).toContain("[ ] A First session's work")
    expect(tui.text()).not.toContain("Second session's work")
  })

  test("long rows wrap, escapes stay out, and a task says why it cannot go on", async () => {
    await tui.open([
      task("T1", "把整个任务存储迁移到新的格式并且保留所有旧的数据和全部的历史记录以及备份", "pending"),
      task("T2", "Red \x1b[31malert\x1b]0;owned\x07\r\nnext", "blocked", { note: "Needs the key" }),
      task("T3", "Ship", "pending", { depends_on: ["T2"], priority: "high" }),
      task("T4", "Test", "in_progress", { active_form: "Testing it" }),
    ])
    await tui.blockPasses((block) =>
      expect(block.slice(1)).toEqual([
        expect.stringMatching(/^\[ \] T1 把整个.{11,12}$/),
        expect.stringMatching(/^ {7}\S{13,14}…$/),
        "[!] T2 Red alert next",
        "       Needs the key",
        expect.stringMatching(/^\[ \] T3 Ship +high$/),
        "       waits for T2",
        "[~] T4 Testing it",
      ]),
    )
    expect(tui.raw()).not.toContain("owned")
  })

  test("with 90 tasks the active one is in view", async () => {
    const statusAt = (number) => (number < 64 ? "done" : number === 64 ? "in_progress" : "pending")
    const many = Array.from({ length: 90 }, (_, number) => {
      const head = number - (number % 10)
      const status = number === 60 ? "in_progress" : statusAt(number)
      return task(`T${number}`, `Port part ${number}`, status, { parent_id: number === head ? null : `T${head}` })
    })
    await tui.open(many)
    await tui.shows("[~]   T64 Port part 64")
    await tui.shows(/\[x\] T50 Port part 50 +\+9/)
    await tui.blockPasses((block) => expect(block.at(-1)).toMatch(/\+\d+ more/))
  })

  test("a hand edit shows at once, and a half-typed file leaves the plan with a warning", async () => {
    const id = await tui.open(PLAN)
    write(host.home.planFile(id), [task("T1", "Typed by hand", "Done")])
    await tui.shows("[x] T1 Typed by hand")
    write(host.home.planFile(id), '[{"id"')
    await tui.shows(/unreadable[\s\S]*\[x\] T1 Typed by hand/)
  })

  test("undo, redo and a fork's plan show without a prompt", async () => {
    const id = await tui.open(PLAN)
    await host.run(id, [update("T1", "done")])
    await tui.shows("[x] T1")
    await host.undo(id, (await host.prompts(id))[1])
    await tui.shows("[~] T1")
    await host.redo(id)
    await tui.shows("[x] T1")
    const forked = host.tui(await host.fork(id))
    await forked.shows("[x] T1 Write the parser")
    await forked.close()
  })

  test("a working subagent shows under the active task, and its own screen has a status line", async () => {
    const id = await tui.open(PLAN)
    const [first, second] = [gate(update("S1", "done")), gate()]
    const steps = [task("S1", "List the modules", "in_progress"), task("S2", "Read them")]
    host.model.scriptPrompt("Map the code", [setPlan(...steps), first.reply, second.reply])
    const turn = host.run(id, [host.delegate("Survey", "Map the code")])
    await tui.shows(/\[~\] T1 Write the parser.*\n.*↳ Survey.* 0\/2/)
    const child = host.tui((await first.reached).sessionID)
    await child.shows("Tasks 0/2  [~] List the modules")
    await child.close()
    first.release()
    await tui.shows(/↳ Survey.* 1\/2/)
    second.release()
    await turn
    await tui.hides(/↳ Survey.* 1\/2/)
  })

  test("a narrow terminal gets one line instead", async () => {
    const id = await tui.open(PLAN)
    await tui.shows("▼ Tasks")
    expect(tui.text().match(/Tasks 0\/3/g)).toHaveLength(1)
    tui.resize(80)
    await tui.shows("Tasks 0/3 · paused  [~] Write the parser")
    await host.run(id, [update("T1", "done")])
    await tui.shows("Tasks 1/3  [ ] Add tests")
    tui.resize(160)
    await tui.shows("▼ Tasks 1/3")
  })

  test("a newly blocked task raises a toast, and a notification when the terminal is not in focus", async () => {
    const id = await tui.open(PLAN)
    await tui.shows("▼ Tasks")
    tui.type(KEYS.blur)
    await host.run(id, [update("T2", "blocked", { note: "No CI token" })])
    await tui.shows(/Task blocked[\s\S]*Add tests: No CI token/)
    await until(() => tui.raw().includes("]777;notify;Task blocked;Add tests: No CI token"))
    tui.type(KEYS.focus)
  })

  test("a heading whose only task is blocked is not named in the toast", async () => {
    write(join(host.project, "blocked.md"), "## Shipping\n- [ ] T001 Deploy\n## Later\n- [ ] T002 Rest\n")
    const id = await tui.open(PLAN)
    await host.run(id, [call("tasks", { open: "blocked.md" })])
    await tui.shows("T001 Deploy")
    tui.type(KEYS.blur)
    await host.run(id, [update("T001", "blocked", { note: "No token" })])
    await until(() => tui.raw().includes("]777;notify;Task blocked;Deploy: No token"))
    tui.type(KEYS.focus)
  })

  test("an old copy that is saved over a tick raises a toast, and the task can be finished again", async () => {
    const old = "- [ ] T001 Bake the bread\n- [ ] T002 Rest\n"
    const file = write(join(host.project, "stale.md"), old)
    const id = await tui.open(PLAN)
    await host.run(id, [
      call("tasks", { open: "stale.md" }),
      call("tasks", { done: "T001" }),
      update("T002", "cancelled"),
    ])
    // The file cannot say "cancelled", so by now the sidebar has the tick from the history, and not just from the file.
    await tui.shows(/\[x\] T001[\s\S]*\[-\] T002/)
    write(file, `${old}- [ ] T003 Eat\n`)
    await tui.shows(/No longer ticked in the file[\s\S]*Bake the bread/)
    await host.run(id, [call("tasks", { done: "T001" })])
    expect(await Bun.file(file).text()).toBe(`${old.replace("[ ]", "[x]")}- [ ] T003 Eat\n`)
  })

  test("it recovers by itself after a reload and after a restart of the server", async () => {
    const id = await tui.open(PLAN)
    // A request of the terminal's in mid-reload can cost OpenCode 1 our skill, and so the cache.
    const hasSkill = async () => (await host.api("GET", "/skill")).some(({ name }) => name === "task-planning")
    await until(() => host.reload().then(() => host.version === 2 || hasSkill()))
    await host.run(id, [update("T1", "done")])
    await tui.shows("[x] T1")
    await host.kill()
    write(host.home.planFile(id), [...host.plan(id), task("T4", "Added meanwhile")])
    await host.launch()
    await tui.shows("T4 Added meanwhile")
    await host.run(id, [update("T2", "done")])
    await tui.shows("[x] T2")
  })
}
