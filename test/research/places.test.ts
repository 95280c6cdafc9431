// Where journals are written and read, and how much of them the plugin takes on.
import { describe, expect, test } from "bun:test"
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from "node:fs"
import { join } from "node:path"
import { readNotebook } from "../../src/app/research/load.ts"
import { journalFile, journalFolder } from "../../src/research/journal/paths.ts"
import { readProgress } from "../../src/research/journal/progress.ts"
import { LARGEST } from "../../src/research/notebook/live.ts"
import { addWorktree, makeRepository, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { journal, projects } from "./project.ts"

const { project } = projects()
const insight = (text) => ({ type: "insight", text })
const line = (text, second = 0) => `${JSON.stringify({ ts: new Date(second * 1000), ...insight(text) })}\n`
const insights = (directory) => readNotebook(directory).insights.map(({ text }) => text)
const repository = () => makeRepository(project().directory)

describe("in a repository", () => {
  test("journals that lie in worktrees are read, and what several hold counts once", async () => {
    const root = repository()
    write(journalFile(root, "ses_old"), line("Committed") + line("Committed"))
    runGit(root, "add", ".")
    runGit(root, "commit", "--message=Journals")
    const { research, log } = project({ directory: root })
    await log(insight("New"))

    const [one, two] = ["one", "two"].map((name) => addWorktree(root, `${root}-${name}`, name))
    appendFileSync(journalFile(one, "ses_old"), line("Only in one", 1))
    write(journalFile(two, "ses_two"), line("Only in two", 2))
    write(journalFile(two, "ses_a"), line("Earlier part", 3))
    const all = ["Committed", "Committed", "Only in one", "Only in two", "Earlier part", "New"]
    for (const directory of [root, one, two]) expect(insights(directory)).toEqual(all)
    expect(await research.digest("ses_a", true)).toContain("6 insights")
  })

  test("a subfolder that has a notebook keeps it, from a worktree too", async () => {
    const root = repository()
    write(journalFile(join(root, "api"), "ses_old"), line("Of the API"))
    const below = join(addWorktree(root, `${root}-wt`, "idea"), "api", "src")
    mkdirSync(below, { recursive: true })
    await project({ directory: below }).log(insight("Also"))
    expect(insights(join(root, "api"))).toEqual(["Of the API", "Also"])
    expect(existsSync(journalFolder(root))).toBe(false)
  })

  test("whose git folder lies elsewhere, all worktrees come to share the notebook", async () => {
    const root = repository()
    runGit(root, "init", "--separate-git-dir", `${root}.git`)
    const worktree = addWorktree(root, `${root}-wt`, "idea")
    const early = project({ directory: worktree })
    await early.log(insight("First"), "ses_1")
    await project({ directory: root }).log(insight("Second"), "ses_2")
    await project({ directory: worktree }).log(insight("Third"), "ses_3")
    for (const directory of [root, worktree]) expect(insights(directory).sort()).toEqual(["First", "Second", "Third"])
    expect(await early.research.digest("ses_1", true)).toContain("3 insights")
    expect(existsSync(journalFile(root, "ses_3"))).toBe(true)
  })

  test("sessions in two worktrees that log at once get different ids", async () => {
    const root = repository()
    const both = [root, addWorktree(root, `${root}-wt`, "idea")].map((directory) => project({ directory }))
    await Promise.all(
      both.map(({ log }, index) => log({ type: "experiment_end", name: "run", status: "success" }, `ses_${index}`)),
    )
    expect(readNotebook(root).experiments.map(({ id }) => id)).toEqual(["E1", "E2"])
  })
})

test.each([
  [".opencode", ""],
  [".opencode/research", ""],
  [".opencode/research/ses_a.jsonl", "notes"],
  [".opencode/research/ses_a.jsonl", "missing"],
])("nothing is written through a symlink at %s that leads out of the project", async (link, target) => {
  const [{ directory, log }, { directory: outside }] = [project(), project()]
  write(join(outside, "notes"), "Mine\n")
  mkdirSync(join(directory, link, ".."), { recursive: true })
  symlinkSync(join(outside, target), join(directory, link))
  await expect(log(insight("Hot"))).rejects.toThrow("symlink")
  expect([readdirSync(outside), readFileSync(join(outside, "notes"), "utf8")]).toEqual([["notes"], "Mine\n"])
})

test("a pipe among the journals is skipped and named", async () => {
  const { directory, log } = project()
  await log(insight("Hot"))
  const pipe = journalFile(directory, "x")
  Bun.spawnSync(["mkfifo", pipe])
  expect(readNotebook(directory).skipped.first).toEqual([{ file: pipe, reason: "It is not a regular file." }])
  await expect(log(insight("Lost"), "x")).rejects.toThrow("it is a pipe")
})

test("a value that is corrected in place counts, though a line is appended before the next look", async () => {
  const { file, research, run, save } = project()
  await run("baseline", 0.19, { summary: "x".repeat(500) })
  await run("other", 0.5)
  save(readFileSync(file, "utf8").replace('"loss":0.19', '"loss":0.91') + line("Appended"))
  expect(await research.digest("ses_a", true)).toContain("baseline 0.91")
})

test("a large notebook is pointed to without being read", async () => {
  const { research, save } = project()
  save(line("x".repeat(1000)).repeat(1000), "ses_old")
  research.inTurn(() => new Promise(() => {}))
  expect(await research.pointer("ses_a", true)).toStartWith("This project has a research journal. ")
  expect(await research.view("ses_a")).toBeUndefined()
})

test("past the limit the notebook is declined, and logging goes on", async () => {
  const { directory, research, log, run, save } = project()
  await run("baseline", 2)
  const huge = save("", "ses_huge")
  truncateSync(huge, (LARGEST.megabytes + 1) * 2 ** 20)
  await expect(research.recall("ses_a", {})).rejects.toThrow(/over 100 MB.*To archive old journals, move them/)
  expect(JSON.stringify(await research.page())).toContain("To archive")
  expect(await run("wider", 1)).toMatch(/^Logged experiment_end E-\w+-1\. The journals are over/)
  rmSync(huge)
  expect(await log({ type: "experiment_end", name: "deeper", metrics: { loss: 1.5 } })).toContain("from 1 by E-")
  expect(readNotebook(directory).experiments.map(({ name }) => name)).toEqual(["baseline", "wider", "deeper"])
})

test("a plan that fits in an event is listed whole at each change, as programs that read journals expect", () => {
  const { directory, research } = project({ always: true })
  const tasks = Array.from({ length: 300 }, (_, index) => ({ id: `T${index}`, status: "pending", summary: "Work" }))
  research.recorder.status("ses_a", "busy")
  research.recorder.progress("ses_a", tasks)
  research.recorder.progress("ses_a", tasks.with(5, { ...tasks[5], status: "done" }))
  expect(journal(directory).at(-1)).toMatchObject({ todos: { length: 300 }, completed: 1 })
})

test("an update of a long plan adds only what changed to the journal", () => {
  const { directory, file, research } = project({ always: true })
  const tasks = Array.from({ length: 2000 }, (_, index) => ({
    id: `T${index}`,
    status: "pending",
    summary: `Task ${index}`,
  }))
  research.recorder.status("ses_a", "busy")
  research.recorder.progress("ses_a", tasks)
  const { size } = statSync(file)
  research.recorder.progress("ses_a", tasks.with(5, { ...tasks[5], status: "done" }).slice(1))
  expect(statSync(file).size - size).toBeLessThan(300)
  expect(journal(directory).at(-1)).toMatchObject({
    changed: [{ id: "T5" }],
    removed: ["T0"],
    completed: 1,
    total: 1999,
  })
  expect(readProgress(directory, "ses_a").at(-1).todos[4]).toEqual({ id: "T5", content: "Task 5", status: "completed" })
})
