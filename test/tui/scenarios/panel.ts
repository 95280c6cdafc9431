import { afterEach, expect, test } from "bun:test"
import { join } from "node:path"
import { Ledger } from "../../../src/ledger/ledger.ts"
import { open as openFile, planFile, SPEC, ticked } from "../../files/support.ts"
import { logbook } from "../../harness/cli.ts"
import { write } from "../../harness/home.ts"
import { call } from "../../harness/model.ts"
import { KEYS } from "../../harness/terminal.ts"
import { until } from "../../harness/until.ts"
import { lastRound, notesIn, PLAN, planBecomes, planned, task, update } from "../../host/helpers.ts"

const FOOTER = "esc close"

export function panel(host, tui) {
  async function openPanel(tasks) {
    const id = await tui.open(tasks)
    if (tasks) await tui.shows("▼ Tasks")
    await tui.slash("tasks")
    await tui.shows(FOOTER)
    return id
  }
  async function answer(key, title, keys) {
    tui.type(key)
    await tui.shows(title)
    tui.type(keys)
    await tui.shows(new RegExp(`${title}[\\s\\S]*${keys}`))
    tui.type(KEYS.enter)
    await tui.hides(title)
  }
  async function choose(key, title, option) {
    tui.type(key)
    await tui.shows(title)
    await tui.click(`  ${option}  `)
    await tui.hides(title)
  }
  const shapeBecomes = (id, expected) =>
    until(
      () =>
        host
          .plan(id)
          .map((each) => (each.parent_id ? `${each.parent_id}/${each.id}` : each.id))
          .join(" ") === expected,
      () => `${expected} in ${JSON.stringify(host.plan(id))}\n${tui.text()}`,
    )

  afterEach(async () => {
    // With nothing to close, nothing would show that it has arrived, and it could join the next key as Alt.
    // On OpenCode 1, a toast pushes the footer out for a frame, so only the prompt's hint shows that the panel is closed.
    if ((await tui.shows(new RegExp(`${FOOTER}|ctrl\\+p`))).includes(FOOTER)) tui.type(KEYS.escape)
    await tui.shows("ctrl+p")
    await tui.hides(FOOTER)
  })

  test("a person sets a check, and sees it fail with its output, and then pass", async () => {
    const id = await openPanel(PLAN)
    const check = "cat proof"
    await answer("t", "Check of T1", check)
    await tui.shows(/Check +cat proof \(yours\)/)
    const finish = [call(host.tools.shell, { command: check, description: "Check" }), call("tasks", { done: "T1" })]
    await host.run(id, finish)
    await tui.shows(/Last run +failed \(exit 1\)[\s\S]*Output +cat: proof/)
    write(join(host.project, "proof"), "All is well\n")
    await host.run(id, finish)
    await tui.shows(/\[✓\] T1 Write the parser[\s\S]*T1 proven[\s\S]*Output +All is well/)
  })

  test("a person sets statuses, adds, renames, annotates and deletes, and the model is told once", async () => {
    const id = await openPanel(PLAN)
    const rounds = host.model.rounds(id).length
    tui.type(" ")
    await tui.shows("[x] T1")
    tui.type(KEYS.down)
    await answer("s", "Status of T2", "blocked")
    await answer("n", "Note on T2", "Ask ops")
    await answer("a", "New task", "Fix CI")
    await tui.shows("T4 Fix CI")
    await answer("r", "Rename T4", " now")
    await tui.shows("T4 Fix CI now")
    tui.type("jd")
    await planBecomes(host, id, ["T1 done", "T2 blocked", "T4 pending"])
    await tui.shows(/\[!\] T2 Add tests.*\n.*Ask ops/)
    expect(host.model.rounds(id)).toHaveLength(rounds)
    await host.run(id)
    expect(notesIn(lastRound(host, id))).toEqual([expect.stringMatching(/added T4 Fix CI now.*removed T3/)])
  })

  test("tasks are reordered, indented and folded, and undo takes back one's own edits alone", async () => {
    const id = await openPanel(PLAN)
    tui.type("J")
    await shapeBecomes(id, "T2 T1 T3")
    tui.type(">j>")
    await shapeBecomes(id, "T2 T2/T1 T2/T3")
    tui.type("K<")
    await shapeBecomes(id, "T2 T3 T2/T1")
    await tui.shows(/T2 Add tests[\s\S]*T1 Write[\s\S]*\] T3 Write/)
    tui.type(KEYS.up + KEYS.left + KEYS.left)
    await tui.shows(/T2 Add tests +\+1/)
    tui.type(KEYS.right)
    await tui.shows("T1 Write")
    await host.run(id, [update("T2", "done")])
    tui.type("uuuuu")
    await shapeBecomes(id, "T1 T2 T3")
    await planBecomes(host, id, ["T1 in_progress", "T2 done", "T3 pending"])
  })

  test("a click on a row opens it there, with time spent and the history", async () => {
    const id = await tui.open(PLAN)
    await tui.click("T3 Write docs")
    await tui.shows(FOOTER)
    await tui.shows(/T1 Write the parser +\d+s/)
    tui.type(" ")
    await planBecomes(host, id, ["T1 in_progress", "T2 pending", "T3 done"])
    tui.type("h")
    await tui.shows(/person +T3 Write docs: done[\s\S]*agent +added T1 Write the parser/)
    tui.type(KEYS.escape)
    await tui.shows(/❯ \[x\] T3 Write docs[\s\S]*esc close/)
  })

  test("a click on a box ticks it, and one on a key's hint presses that key", async () => {
    const id = await openPanel(PLAN)
    await tui.click("[ ] T2")
    await planBecomes(host, id, ["T1 in_progress", "T2 done", "T3 pending"])
    await tui.click("? keys")
    await tui.click("J    move it up")
    await shapeBecomes(id, "T1 T3 T2")
    await tui.click("? keys")
    await tui.click("K J    move it up")
    await shapeBecomes(id, "T1 T2 T3")
    tui.type("?")
    await tui.click("see the history")
    await tui.click("esc back")
    await tui.shows("❯ [x] T2")
  })

  test("priority and dependencies are edited, and the selected task's details show below the tree", async () => {
    const note = `${"Mind the gap. ".repeat(100)}The end.`
    const id = await openPanel([PLAN[0], PLAN[1], { ...PLAN[2], note }])
    tui.type(KEYS.down)
    await choose("p", "Priority of T2", "high")
    await answer("w", "Make T2 wait for", "docs")
    await tui.shows(/waits for T3[\s\S]*T2 pending · high priority[\s\S]*Depends on +T3/)
    expect(host.plan(id)[1]).toEqual({ ...PLAN[1], priority: "high", depends_on: ["T3"] })

    tui.type(KEYS.down)
    expect(await tui.shows("v shows the rest")).not.toContain("The end.")
    tui.type("v")
    await tui.shows(/Needed by +T2[\s\S]*end\./)
    tui.type("v")
    await answer("w", "Make T3 wait for", "tests")
    await tui.shows("circular")

    tui.type(KEYS.up)
    await choose("p", "Priority of T2", "none")
    await answer("w", "Make T2 wait for", "docs")
    await until(() => Bun.deepEquals(host.plan(id), [PLAN[0], PLAN[1], { ...PLAN[2], note }]))
  })

  test("in a worktree, the sessions of the main checkout are offered, and those of other projects are not", async () => {
    const directory = join(host.home.root, "worktree")
    Bun.spawnSync(["git", "worktree", "add", directory], { cwd: host.project, env: host.home.env })
    await planned(host, [task("M", "Begun in main")], { title: "In the checkout" })
    await planned(host, [task("X", "Not ours")], { title: "Unrelated", directory: host.home.project("other") })
    const id = await planned(host, PLAN, { directory })
    const there = host.tui(id)
    await there.click("T3 Write docs")
    await there.shows(FOOTER)
    there.type("?")
    await there.click("carry over")
    expect(await there.shows("In the checkout")).not.toContain("Unrelated")
    await there.click("In the checkout")
    await planBecomes(host, id, ["T1 in_progress", "T2 pending", "T3 pending", "M pending"])
    await there.close()
  })

  test("a task that was left in progress has one time in the panel and the report, and keeps it through delete and undo", async () => {
    const id = await tui.open()
    const at = (minutes) => new Date(Date.now() - 10 * 3_600_000 + minutes * 60_000).toISOString()
    await host.run(id, [call("research_log", { type: "insight", text: "It is slow" })])
    const changes = [
      { revision: 1, at: at(0), by: "agent", add: PLAN },
      { revision: 2, at: at(5.1), by: "agent", set: [{ id: "T2", status: "cancelled" }] },
    ]
    const file = host.home.planFile(id)
    write(file, [PLAN[0], { ...PLAN[1], status: "cancelled" }, PLAN[2]])
    write(file.replace(/json$/, "history.jsonl"), changes.map((change) => `${JSON.stringify(change)}\n`).join(""))
    const step = { type: "step", at: at(5.1), message: "m", seconds: 306, tasks: ["T1@1"] }
    new Ledger(id, host.home.env).add(step)
    await tui.click("T3 Write docs")
    await tui.shows(/T1 Write the parser +5m/)
    tui.type("kkd")
    await planBecomes(host, id, ["T2 cancelled", "T3 pending"])
    await tui.hides(/T1 Write the parser +5m/)
    tui.type("u")
    await tui.shows(/T1 Write the parser +5m/)
    await logbook(["report"], { env: host.home.env, cwd: host.project })
    expect(await Bun.file(join(host.project, "logbook-report.html")).text()).toMatch(/Write the parser.*?>5m</s)
  })

  test("a task's receipt follows the ledger: tokens for a model with no price, files and doubts", async () => {
    const id = await openPanel(PLAN)
    await tui.shows(/T1 in progress · \d+s · 220 tokens/)
    const failing = call(host.tools.shell, { command: "exit 3", description: "Test" })
    await host.run(id, [[call("write", { path: "parser.ts", filePath: "parser.ts", content: "" }), failing]])
    for (const shown of [/Files +parser\.ts/, "440 tokens", "What commands changed"]) await tui.shows(shown)
    await host.run(id, [update("T1", "done")])
    await tui.shows("its last command `exit 3` failed (exit 3)")
  })

  test("the plan is copied, imported and carried over", async () => {
    await planned(host, [task("A", "Shipped", "done"), task("B", "Left over", "in_progress")], { title: "Yesterday" })
    const id = await openPanel()
    await tui.shows("No tasks yet")
    await answer("i", "Import a Markdown", "missing.md")
    await tui.shows("Cannot read")
    write(join(host.project, "list.md"), "- [x] Pack\r\n  - [ ] Socks\r\n")
    await answer("i", "Import a Markdown", "list.md")
    await shapeBecomes(id, "T1 T1/T2")
    await answer("o", "Carry open tasks", "Yesterday")
    await planBecomes(host, id, ["T1 done", "T2 pending", "A done", "B pending"])
    tui.type("c")
    const lines = { T1: "- [x] Pack", T2: "  - [ ] Socks", A: "- [x] Shipped", B: "- [ ] Left over" }
    const copied = Object.entries(lines).map(([taskID, line]) => `${line} <!-- id: ${taskID} -->\n`)
    await until(() => tui.raw().includes(btoa(copied.join(""))))
  })

  test("a file is chosen as the plan and ticked, shows who has what, and is let go of", async () => {
    const spec = planFile(host.project, SPEC, "specs/refunds/tasks.md")
    const other = await host.create({ title: "Endpoint work" })
    await host.run(other, [openFile(spec.name), update("T003", "in_progress")])
    const id = await openPanel()
    await answer("f", "Make a file the plan", "refunds")
    await tui.shows('taken by "Endpoint work"')
    await tui.shows("specs/refunds/tasks.md")
    expect(await tui.shows("[ ] Groundwork")).not.toMatch(/\bG\d\b/)
    await tui.click("T002 Add the type")
    tui.type(" ")
    await until(() => spec.read() === ticked(SPEC, "T002"))
    await host.remove(other)
    await tui.hides("taken by")
    await answer("f", "Replace the plan", "Let go")
    await tui.shows("No tasks yet")
    expect([host.plan(id), spec.read()]).toEqual([[], ticked(SPEC, "T002")])
  })

  test("it opens on the blocked task, past a finished group, and has one line of hints", async () => {
    const spec = planFile(host.project, ticked(SPEC, "T002", "T003"), "specs/blocked.md")
    const id = await tui.open()
    await host.run(id, [openFile(spec.name), update("T004", "blocked", { note: "No limit is known" })])
    await tui.shows("▼ Tasks")
    await tui.slash("tasks")
    await tui.shows(/❯ \[!\] +T004[\s\S]*↑ ↓ move {2}space done {2}a add {2}\? keys {2}esc close/)
  })

  test("neither an added nor an imported task gets the id of a deleted one", async () => {
    const id = await openPanel(PLAN)
    tui.type("jjd")
    await shapeBecomes(id, "T1 T2")
    await answer("a", "New task", "Fix CI")
    await tui.shows("❯ [ ] T4 Fix CI")
    tui.type("d")
    await shapeBecomes(id, "T1 T2")
    write(join(host.project, "more.md"), "- [ ] Release\n")
    await answer("i", "Import a Markdown", "more.md")
    await shapeBecomes(id, "T1 T2 T5")
  })

  test("it is in the palette, and a long plan scrolls with the cursor", async () => {
    await tui.open(Array.from({ length: 80 }, (_, index) => task(`T${index + 1}`, `Step ${index + 1}.`)))
    await tui.shows("▼ Tasks")
    await answer("\x10", "Commands", "Open the plan")
    await tui.shows("↓ more")
    tui.type("\x1b[F")
    await tui.shows(/↑ more[\s\S]*Step 80\./)
  })
}
