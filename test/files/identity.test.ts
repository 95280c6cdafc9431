// A box is ticked for the task that was meant, wherever its line or its file has gone.
import { describe, expect, test } from "bun:test"
import { readFileSync, realpathSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { App } from "../../src/app/app.ts"
import { readOptions } from "../../src/app/options.ts"
import { afterUndo } from "../../src/app/plans/mirror/restored.ts"
import { editAsPerson } from "../../src/app/plans/person-edit.ts"
import { wholeText } from "../../src/app/tools/tool.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { until } from "../harness/until.ts"
import { useScratchHome } from "../plan/support.ts"
import { SPEC, ticked, work } from "./support.ts"

const home = useScratchHome()

async function opened(text) {
  const directory = home.project("garden")
  const app = new App(directory, { options: readOptions({}).options, warnings: [] })
  const run = (tool, input, sessionID = "s") =>
    app.tools
      .find(({ name }) => name === tool)
      .run(input, { sessionID, callID: crypto.randomUUID(), permit: async () => {} })
      .then(wholeText, ({ message }) => message)
  const save = (next, name = "PLAN.md") => write(join(directory, name), next)
  save(text)
  await run("tasks", { open: "PLAN.md" })
  return {
    app,
    save,
    directory,
    tasks: (input, sessionID) => run("tasks", input, sessionID),
    complete: (...contents) =>
      run("todowrite", { todos: contents.map((content) => ({ content, status: "completed" })) }),
    text: (name = "PLAN.md") => readFileSync(join(directory, name), "utf8"),
    git: (...args) => runGit(directory, ...args),
  }
}

describe("a likeness ticks no box:", () => {
  const USERS = "- [ ] Migrate the users table\n"

  test("in todowrite, or under a reused id. The agent is told how to say which it means", async () => {
    const { tasks, complete, text } = await opened(USERS)
    expect(await complete("Migrate the orders table")).toContain('which may be T1 "Migrate the users table"')
    await complete("Migrate users")
    await tasks({ tasks: [{ id: "T1", summary: "Migrate the orders table", status: "done" }] })
    expect(text()).toBe(USERS)
    await tasks({ tasks: ["Migrate the users table", "Migrate the orders table"] })
    await complete("T1: Migrate users", "migrate the `orders` table.")
    expect(text()).toBe("- [x] Migrate the users table\n- [x] Migrate the orders table\n")
  })

  test("in a line that has just been changed", async () => {
    const { tasks, save, text } = await opened(USERS)
    save(USERS.replace("users", "orders"))
    expect(await tasks({ done: "T1" })).toContain("T1 is other work")
    expect(text()).not.toContain("[x]")
  })

  test("among equal lines", async () => {
    const twice = "## A\n- [ ] Commit\n## B\n- [ ] Commit\n"
    const { tasks, complete, text } = await opened(twice)
    expect(await complete("Commit")).toContain('may be T1 "Commit", T2 "Commit"')
    expect(await tasks({ update: [{ summary: "Commit", status: "done" }] })).toContain("as T1, T2")
    expect(text()).toBe(twice)
    await complete("Commit", "Commit")
    expect(text()).not.toContain("[ ]")
  })
})

test.each([
  ["by their boxes", "- [x] Test\n- [ ] Test\n", "- [ ] Test\n", "T2", ["T3 in_progress", "T1 done", "T2 done"]],
  [
    "by their neighbours",
    "- [ ] Build\n- [ ] Test\n",
    "- [ ] Test\n",
    "T2",
    ["T3 in_progress", "T1 pending", "T2 done"],
  ],
  [
    "under equal headings",
    "## A\n- [x] Dig\n### Last\n- [ ] Test\n",
    "## B\n### Last\n- [ ] Test\n",
    "T2",
    ["T3 in_progress", "T1 done", "T2 done"],
  ],
])("equal lines keep their identity %s when one more is added above", async (_, before, above, id, after) => {
  const { tasks, save, text } = await opened(before)
  save(above + before)
  await tasks({ done: id })
  expect(text()).toBe(above + before.replace(/\[ \] Test\n$/, "[x] Test\n"))
  expect(work(readPlan("s").tasks)).toEqual(after)
})

test("a person's check stays on its own one of two equal lines, in every session", async () => {
  const { app, tasks, save, text } = await opened("- [ ] Test\n- [ ] Build\n- [ ] Test\n")
  await editAsPerson(await app.plans.store("s"), () => ({ update: [{ id: "T3", check: "make test" }] }))
  save(`- [ ] Test\n${text()}`)
  await tasks({ open: "PLAN.md" }, "other")
  for (const id of ["s", "other"])
    expect(readPlan(id).tasks.map(({ check }) => check)).toEqual([undefined, undefined, undefined, "make test"])
})

test("a task whose subtasks are all done is next, and holds back the others while it is in progress", async () => {
  const { tasks } = await opened(
    "- [ ] 1. Dig\n- [ ] 2. Sow\n  - [ ] 2.1 Beans\n- [ ] 3. Water (depends on 2)\n- [ ] 4. Rest\n",
  )
  expect(await tasks({ done: "2.1" })).toBe("1/5 done. Now 2.")
  expect(await tasks({ done: "1" })).toBe("2/5 done. Now 2.")
  expect(await tasks({ done: "2" })).toBe("3/5 done. Now 3.")
})

test("after the host's undo, a tick is written again unless a person had taken it back", async () => {
  const { app, tasks, save, text, directory } = await opened(SPEC)
  await tasks({ open: "PLAN.md" }, "watching")
  await tasks({ done: ["T002", "T003"] })
  const saveLater = (next) => {
    const now = Date.now()
    return until(() => statSync(save(next)).mtimeMs > now + 1)
  }
  await saveLater(ticked(SPEC, "T003"))
  await tasks({}, "watching")
  const undo = async (message, files) =>
    afterUndo(await app.plans.store(message), { message, since: 0, worktree: realpathSync(directory), files })

  await saveLater(SPEC)
  await tasks({}, "watching")
  await undo("elsewhere", ["README.md"])
  expect(text()).toBe(SPEC)
  await undo("here", ["PLAN.md"])
  expect(text()).toBe(ticked(SPEC, "T003"))
})

describe("a file that git has moved", () => {
  const commit = (git) => [git("add", "-A"), git("commit", "-m", "Work")]

  test.each([
    ["in the index", (git) => git("mv", "PLAN.md", "OLD.md")],
    ["in a commit", (git) => [git("mv", "PLAN.md", "OLD.md"), commit(git)]],
    ["twice", (git) => [git("mv", "PLAN.md", "MID.md"), commit(git), git("mv", "MID.md", "OLD.md"), commit(git)]],
  ])("%s is followed, with a person's check, and back", async (_, move) => {
    const { app, tasks, text, git } = await opened("- [ ] a\n- [ ] b\n- [ ] c\n")
    commit(git)
    const start = git("rev-parse", "HEAD").trim()
    await tasks({ done: "T1" })
    await editAsPerson(await app.plans.store("s"), () => ({ update: [{ id: "T3", check: "make" }] }))
    move(git)
    expect(await tasks({ done: "T2" })).toBe("2/3 done. Now T3.")
    expect(text("OLD.md")).toBe("- [x] a\n- [x] b\n- [ ] c\n")
    expect(await tasks({ open: "OLD.md" }, "other")).toContain("T3 c (check: make)")
    git("reset", "--hard", start)
    await tasks({ done: "T2" })
    expect(text()).toBe("- [ ] a\n- [x] b\n- [ ] c\n")
  })

  test("is not taken for another plan that came in its place, and the way out is named", async () => {
    const { tasks, text, git, save } = await opened(SPEC)
    commit(git)
    git("rm", "PLAN.md")
    const other = SPEC.replace("Add the type", "Add the other type")
    save(other, "NEXT.md")
    commit(git)
    expect(await tasks({ done: "T002" })).toContain('let go of it with an empty list, {"tasks": []}')
    expect(text("NEXT.md")).toBe(other)
  })

  test.each(["moved", "deleted"])("or %s, gives way to a new list once its plan is finished", async (how) => {
    const finished = ticked(SPEC, "T002", "T003", "T004")
    const { tasks, text, git, directory } = await opened(finished)
    commit(git)
    if (how === "moved") git("mv", "PLAN.md", "OLD.md")
    else rmSync(join(directory, "PLAN.md"))
    expect(await tasks({ tasks: ["Paint the shed"] })).toStartWith("0/1 done.")
    expect(readPlan("s").file).toBeUndefined()
    if (how === "moved") expect(text("OLD.md")).toBe(finished)
  })
})
