// One spec through three sessions in two worktrees, which are then merged and removed.
import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { fromMarkdown } from "mdast-util-from-markdown"
import { CHROMIUM } from "../harness/browser.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { setPlan, task, update, useHost } from "../host/helpers.ts"
import { done, PRICE, play, shell, writing } from "../ledger/support.ts"
import { useReports } from "../report/browser.ts"

const SPEC = "specs/tasks.md"
const CHECK = "test -f src/parse.ts"
const TEXT = `# Import bank statements

## Reading
- [ ] T001 Parse the statement
  - check: \`${CHECK}\`
- [ ] T002 Map the columns

## Storing
- [ ] T003 Store the entries
- [ ] T004 Skip duplicates
- [ ] T005 Translate the labels
- [ ] T006 Show the balance
- [ ] T007 Connect the bank
`
const LABELS = Array.from({ length: 12 }, (_, n) => `locales/${n}.json`)
const WORDS =
  "## Result\n\nThe balance is **shown**. <b>T007</b> is not.\n\n| Task | State |\n|---|---|\n| T007 | blocked |"
// Dear enough for each step to show in cents.
const price = { input: PRICE.input * 100, output: PRICE.output * 100 }
const open = (rest) => call("tasks", { open: SPEC, ...rest })
const start = (id) => ({ update: [{ id, status: "in_progress" }] })

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version, price, snapshots: true })
  const run = (...args) => logbook(args, { env: { ...host.home.env, COLUMNS: "120" }, cwd: host.project })
  const printed = async (...args) => (await run(...args)).stdout
  const json = async (...args) => JSON.parse(await printed(...args, "--json"))
  const git = (...args) => runGit(host.project, ...args)
  const commit = (message) =>
    shell(host, `git add -A && git -c user.name=T -c user.email=t@localhost commit -qm '${message}'`)
  let [ids, base, account] = [[]]

  async function session(directory, title, replies) {
    const id = await host.create({ directory, title })
    await play(host, id, replies)
    ids.push(id)
  }

  beforeAll(async () => {
    write(join(host.project, SPEC), TEXT)
    git("add", "--all")
    git("commit", "--message=Plan")
    base = git("rev-parse", "HEAD")
    const [a, b] = ["a", "b"].map((name) => addWorktree(host.project, join(host.home.root, name), name))
    await session(a, "Reading", [
      open(start("T001")),
      writing("src/parse.ts", "one\ntwo\n"),
      [shell(host, CHECK), done("T001")],
      writing("src/columns.ts", "API_KEY=made-up-0123456789abcdef\n"),
      done("T002"),
      commit("Read statements"),
      "The columns are guessed from the first row.",
    ])
    runGit(b, "merge", "a")
    await session(b, "Storing", [
      open(start("T003")),
      writing("src/store.ts"),
      done("T003"),
      [writing("src/parse.ts", "one\n<b>three</b>\n"), shell(host, "exit 1"), done("T004")],
      commit("Store entries"),
    ])
    runGit(a, "merge", "b")
    await session(a, "Showing", [
      open(start("T005")),
      shell(host, `mkdir locales && for f in ${LABELS.join(" ")}; do echo {} > $f; done; seq 30000 > ${LABELS[0]}`),
      done("T005"),
      [writing("src/balance.ts"), done("T006")],
      update("T007", "blocked", { note: "It needs a token" }),
      commit("Add the overview"),
      WORDS,
    ])
    git("merge", "a")
    for (const worktree of [a, b]) git("worktree", "remove", "--force", worktree)
    expect((await run("verify", SPEC)).code).toBe(0)
    account = await json("summary", SPEC)
  })

  test("the JSON has each task once, and agrees with git and with OpenCode's totals", async () => {
    const [reading, storing, showing] = ids
    expect(Object.keys(account)).toEqual("file branch totalCost unassigned sessions files commits tasks".split(" "))
    expect(account).toMatchObject({ file: SPEC, branch: git("branch", "--show-current"), sessions: ids })
    const tasks = account.tasks.filter(({ group }) => !group)
    expect(tasks.map(({ id, status, standing, files }) => [id, standing ?? status, files])).toEqual([
      ["T001", "proven", ["src/parse.ts"]],
      ["T002", "claimed", ["src/columns.ts"]],
      ["T003", "claimed", ["src/store.ts"]],
      ["T004", "claimed", ["src/parse.ts"]],
      ["T005", "claimed", LABELS.toSorted()],
      ["T006", "claimed", ["src/balance.ts"]],
      ["T007", "blocked", []],
    ])
    const doers = [reading, reading, storing, storing, showing, showing, showing]
    expect(tasks.map(({ sessions }) => sessions)).toEqual(doers.map((id) => [id]))
    expect(tasks.flatMap(({ id, doubts }) => (doubts.length > 0 ? id : []))).toEqual(["T004"])

    expect(account.files).toEqual(git("diff", "--name-only", base, "--", `:!${SPEC}`).split("\n"))
    expect(account.commits.map(({ hash }) => hash)).toEqual(git("rev-list", "--reverse", `${base}..`).split("\n"))
    const total = (await json("sessions")).reduce((sum, { cost }) => sum + cost, 0)
    expect(account.totalCost).toBeCloseTo(total, 9)
    expect(tasks.reduce((sum, { cost }) => sum + cost, account.unassigned.cost)).toBeCloseTo(total, 9)
  })

  test("the text and the Markdown say the same, with what needs a reviewer first and long lists folded", async () => {
    const figures = `6 of 7 tasks done · 1 proven · 16 files · 3 commits · $${account.totalCost.toFixed(2)}`
    const [text, unnamed, markdown] = await Promise.all([
      printed("summary", SPEC),
      printed("summary"),
      printed("summary", SPEC, "--markdown"),
    ])
    const ageless = (lines) => lines.replace(/\w+ ago/, "")
    expect(ageless(unnamed)).toBe(ageless(text))
    for (const each of [text, markdown]) {
      expect(each).toContain(figures)
      expect(each.match(/Blocked|Doubts|Done and proven/g)).toEqual(["Blocked", "Doubts", "Done and proven"])
      for (const { summary, group } of account.tasks) if (!group) expect(each.split(summary)).toHaveLength(2)
    }
    expect(text).toMatch(/locales\/ +12 files: T005\n +src\/balance.ts +T006/)
    expect(markdown).toStartWith("## Import bank statements\n")
    expect(markdown).not.toContain(host.home.root)
    const folds = fromMarkdown(markdown).children.filter(({ type }) => type === "html")
    expect(folds[0].value).toBe("<details><summary>16 files</summary>")
    for (const path of account.files) expect(markdown).toContain(`\`${path}\``)
  })

  test("the patch of a task is its own, and that of the plan takes the code back to where it began", async () => {
    const own = await printed("diff", SPEC, "t004")
    expect(own.match(/^[+-](?![+-]).*/gm)).toEqual(["-two", "+<b>three</b>"])
    expect(await run("diff", SPEC, "T099")).toMatchObject({ code: 64, stderr: expect.stringContaining("no task") })
    git("apply", "--reverse", write(join(host.home.root, "plan.patch"), await printed("diff", SPEC)))
    expect(git("diff", "--name-only", base)).toBe(SPEC)
    git("checkout", "--", ".")
  })

  test("a search for a task's id or words finds the session that did it", async () => {
    const found = async (words) => (await json("sessions", "--search", words)).map(({ id }) => id)
    expect([await found("T004"), await found("map the COLUMNS")]).toEqual([[ids[1]], [ids[0]]])
  })

  describe.if(Boolean(CHROMIUM) && version === 2)("the report", () => {
    const reports = useReports()
    const { texts } = reports
    const oneLine = (text) => text.replace(/\s+/g, " ")

    test("tells where the plan stands and what one task changed, on a phone and in print", async () => {
      const url = await reports.write(host.project, host.home.env, SPEC)
      for (const view of [{ width: 375 }, { width: 718, media: "print" }]) {
        const page = await reports.open(url, view)
        expect((await texts(".card")).map(oneLine)).toEqual([
          "Tasks done 6 of 7 1 proven by a check, 5 done with no proof, 1 blocked",
          "Doubts 1 about tasks that are done",
          "Files changed 16 3 commits",
          expect.stringContaining(`Spent $${account.totalCost.toFixed(2)}`),
        ])
        expect(oneLine((await texts(".part"))[0])).toMatch(/^Blocked ! T007 Connect the bank It needs a token/)
        expect(await page.locator("[data-task]").count()).toBe(7)
        expect(await texts("[data-task=T001] small")).toEqual([`your check ${CHECK} passed on the present code`])
        expect(await texts("[data-task=T004] summary")).toEqual(["+1 −1 in src/parse.ts"])
        expect(await page.locator("[data-task=T004] ins").isVisible()).toBe(false)
        await page.locator("[data-task=T004] summary").click()
        expect((await texts("[data-task=T004] :is(del, ins)")).map(oneLine)).toEqual(["-two ", "+<b>three</b> "])
        const widths = await page.$$eval(".items li > div", (all) =>
          all.map((each) => each.offsetWidth).filter(Boolean),
        )
        expect(Math.min(...widths)).toBeGreaterThan(200)
        expect([await reports.overflow(), reports.troubles]).toEqual([0, []])
      }
      if (Bun.which("pdftotext")) expect(await reports.strandedHeadings([70, 90])).toEqual([])
      expect(await reports.page.locator("[data-task=T005] details").textContent()).toMatch(
        /^\+30,?011 −0 in 12 files.*Left out: the page holds 100 kB for a task/s,
      )
      expect(await reports.page.content()).not.toContain("made-up-0123456789abcdef")
    })

    test("with no argument has one block, whose last words are rendered and whose bars are as long as their figures", async () => {
      const page = await reports.open(await reports.write(host.project, host.home.env))
      expect(await page.locator("article").count()).toBe(1)
      expect([await texts(".words:visible :is(h5, strong, td)"), await page.locator(".words b").count()]).toEqual([
        ["Result", "shown", "T007", "blocked"],
        0,
      ])
      const rows = await page.locator(".timeline li:has(.name)").evaluateAll((items) =>
        items.map((item) => ({
          id: item.querySelector(".name").textContent,
          length: [...item.querySelectorAll(".track i:not([data-status=blocked])")].reduce(
            (sum, bar) => sum + Number.parseFloat(bar.style.width),
            0,
          ),
        })),
      )
      const tasks = account.tasks.filter(({ group }) => !group)
      expect(rows.map(({ id }) => id)).toEqual(tasks.map(({ id }) => id))
      const scale = rows[0].length / tasks[0].seconds
      for (const [index, { seconds }] of tasks.entries())
        expect(Math.abs(rows[index].length - seconds * scale)).toBeLessThan(1)
    })
  })

  test("it outlives a session's deletion and the renaming of the file and of the project", async () => {
    const patch = await printed("diff", SPEC, "T004")
    await host.remove(ids[1])
    await until(() => !existsSync(host.home.planFile(ids[1])))
    git("mv", SPEC, "specs/done.md")
    for (const step of [() => {}, () => git("commit", "--message=Put away")]) {
      step()
      const after = await json("summary", "specs/done.md")
      expect(after.totalCost).toBeCloseTo(account.totalCost, 9)
      expect(after).toMatchObject({ sessions: ids, files: account.files, commits: account.commits })
      expect(after.tasks).toEqual(account.tasks)
    }
    expect((await printed("summary")).match(/\d of \d tasks/g)).toEqual(["6 of 7 tasks"])
    expect(await printed("diff", "specs/done.md", "T004")).toBe(patch)
    expect(await printed("summary", "specs/done.md")).toMatch(/Storing .* deleted/)

    const moved = `${host.project}-moved`
    renameSync(host.project, moved)
    const { stdout } = await logbook(["summary", "specs/done.md", "--json"], { env: host.home.env, cwd: moved })
    renameSync(moved, host.project)
    expect(JSON.parse(stdout)).toMatchObject({ sessions: ids, commits: account.commits })

    write(join(host.project, SPEC), "- [ ] T001 Export the ledger\n- [ ] T002 Sign it\n")
    expect(await json("summary", SPEC)).toMatchObject({ sessions: [], totalCost: 0 })
  })

  test.if(version === 2)(
    "a renamed project keeps its plan's file, its checks and their runs, and deleted sessions",
    async () => {
      const [directory, moved] = [host.home.project("before"), join(host.home.root, "after")]
      const at = (cwd, ...args) => logbook(args, { env: host.home.env, cwd })
      const summary = async (cwd, name) => JSON.parse((await at(cwd, "summary", name, "--json")).stdout)
      write(join(directory, "TODO.md"), "- [ ] T1 Wash\n- [ ] T2 Dry\n- [ ] T3 Fold\n")
      const gone = await host.create({ directory })
      await play(host, gone, [call("tasks", { open: "TODO.md", ...start("T1") }), [writing("washed"), done("T1")]])
      const kept = await host.create({ directory })
      await play(host, kept, [call("tasks", { open: "TODO.md", ...start("T2") }), done("T2")])
      await host.remove(gone)
      await until(() => !existsSync(host.home.planFile(gone)))
      await at(directory, "tasks", "set", kept, "T2", "done", "--check", "test -f dried")
      await at(directory, "verify", "TODO.md", "--yes")
      const before = await summary(directory, "TODO.md")
      expect(before.tasks[1]).toMatchObject({ check: "test -f dried", standing: "failing" })

      renameSync(directory, moved)
      try {
        expect(await summary(moved, "TODO.md")).toEqual({ ...before, sessions: [gone, kept] })
        write(join(moved, "TODO.md"), "- [x] T1 Wash\n- [x] T2 Dry\n- [x] T3 Fold\n")
        write(join(moved, "other"), "")
        const [{ tasks }] = await summary(moved, kept)
        expect(tasks.map(({ standing }) => standing)).toEqual(["claimed", "failing", "claimed"])
        expect((await at(moved, "summary", kept)).stdout).not.toContain("does not exist")
      } finally {
        renameSync(moved, directory)
      }
    },
  )

  test.if(version === 2)("a plan that was taken over is one block, and each file of a session is its own", async () => {
    const directory = host.home.project("handed")
    const here = async (...args) => (await logbook(args, { env: host.home.env, cwd: directory })).stdout
    const [first, second] = [await host.create({ directory }), await host.create({ directory })]
    await play(host, first, [setPlan(task("T1", "Cut", "in_progress"), task("T2", "Glue")), writing("cut"), done("T1")])
    await play(host, second, [call("tasks", { open: first }), [writing("glue"), done("T2")]])
    const text = await here("summary")
    expect(text.match(/\d+ of \d+ tasks? done.*files?|\d sessions/g)).toEqual([
      "2 sessions",
      "2 of 2 tasks done · none proven · 2 files",
    ])

    const both = await host.create({ directory })
    const work = (name) => {
      write(join(directory, `${name}.md`), `- [ ] T1 Paint ${name}\n`)
      return [call("tasks", { open: `${name}.md`, ...start("T1") }), [writing(name), done("T1")]]
    }
    await play(host, both, [...work("doors"), ...work("walls")])
    const [doors, walls, whole] = JSON.parse(await here("summary", "doors.md", "walls.md", both, "--json"))
    expect([doors.files, walls.files]).toEqual([["doors"], ["walls"]])
    expect(doors.totalCost + walls.totalCost).toBeCloseTo(whole.totalCost, 9)
  })

  test("two sessions and a fork in one folder count each task and each step once", async () => {
    const directory = host.home.project("together")
    const here = async (...args) =>
      JSON.parse((await logbook([...args, "--json"], { env: host.home.env, cwd: directory })).stdout)
    write(join(directory, "TODO.md"), "- [ ] T1 Wash\n- [ ] T2 Dry\n- [ ] T3 Fold\n")
    const [first, second] = [await host.create({ directory }), await host.create({ directory })]
    const opening = (id) => call("tasks", { open: "TODO.md", ...start(id) })
    await play(host, first, [opening("T1"), [writing("washed"), done("T1")]])
    await play(host, second, [opening("T3"), update("T3", "blocked", { note: "No table" })])
    const fork = await host.fork(first)
    await play(host, fork, [update("T2", "in_progress"), [writing("dried"), done("T2")]])

    await until(() => host.plan(fork).at(-1).status === "pending")
    const { tasks, totalCost } = await here("summary", "TODO.md")
    expect(tasks.map(({ status, sessions, files }) => [status, sessions, files])).toEqual([
      ["done", [first], ["washed"]],
      ["done", [fork], ["dried"]],
      ["blocked", [second], []],
    ])
    expect(totalCost).toBeCloseTo(
      (await here("summary")).reduce((sum, share) => sum + share.totalCost, 0),
      9,
    )
  })

  test.if(version === 2)("a run's branch is read without a checkout, with its workers' shares", async () => {
    const directory = host.home.project("run")
    const { env } = host.home
    const plan = "- [ ] Dig the bed\n  - check: `test -f bed`\n- [ ] Sow the seeds\n- [ ] Water them\n"
    write(join(directory, "PLAN.md"), plan)
    runGit(directory, "add", "--all")
    runGit(directory, "commit", "--message=Plan")
    const worktree = addWorktree(directory, join(host.home.root, "worker"), "logbook/plan")
    const id = await host.create({ directory: worktree })
    const inScratchHome = (code) => {
      const imports = `import { joinAccount } from "./roster.ts"; import { readAccount } from "./of-file.ts"
        import { fileJSON } from "./json.ts"; import { patchOf } from "./patch.ts";`
      const cwd = join(import.meta.dir, "../../src/app/account")
      const { stdout, stderr } = Bun.spawnSync([process.execPath, "-e", imports + code], { cwd, env })
      expect(stderr.toString()).toBe("")
      return stdout.toString()
    }
    inScratchHome(`await joinAccount(${JSON.stringify(directory)}, "PLAN.md", "${id}")`)
    await play(host, id, [
      setPlan(task("T1", "Dig the bed", "in_progress"), task("T2", "Sow the seeds")),
      [writing("bed"), done("T1")],
      call("tasks", { update: [{ id: "T2.1", parent_id: "T2", summary: "Buy them", status: "in_progress" }] }),
      [writing("seeds"), done("T2.1")],
      done("T2"),
    ])
    write(
      join(worktree, "PLAN.md"),
      readFileSync(join(worktree, "PLAN.md"), "utf8").replace(/\[ \] (?=Dig|Sow)/g, "[x] "),
    )
    await logbook(["verify", "PLAN.md"], { env, cwd: worktree })
    runGit(worktree, "add", "--all")
    const trailers = `Logbook-Plan: PLAN.md\nLogbook-Task: T1\nLogbook-Task: T2\nLogbook-Session: ${id}`
    runGit(worktree, "commit", "--message=Plant", `--message=${trailers}`)
    runGit(directory, "worktree", "remove", worktree)

    const read = `const account = await readAccount(${JSON.stringify(directory)}, "PLAN.md", { branch: "logbook/plan" })
      const patches = await Promise.all([undefined, new Set(["T2"])].map((ids) => patchOf(account, ids, {})))
      console.log(JSON.stringify([fileJSON(account), ...patches.map(({ patch }) => String(patch).match(/(?<=^diff.* b\\/).*/gm))]))`
    const [onBranch, ...patched] = JSON.parse(inScratchHome(read))
    const expected = {
      sessions: [id],
      files: ["bed", "seeds"],
      commits: [{ subject: "Plant", tasks: ["T1", "T2"] }],
      tasks: [
        { standing: "proven", files: ["bed"], sessions: [id] },
        { standing: "claimed", files: ["seeds"], sessions: [id] },
        { status: "pending", sessions: [] },
      ],
    }
    expect(onBranch).toMatchObject({ ...expected, branch: "logbook/plan" })
    expect(patched).toEqual([["bed", "seeds"], ["seeds"]])

    runGit(directory, "merge", "logbook/plan")
    const merged = await logbook(["summary", "PLAN.md", "--json"], { env, cwd: directory })
    expect(JSON.parse(merged.stdout)).toMatchObject(expected)
  })
})
