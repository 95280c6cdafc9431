// `logbook run` in real OpenCode, with scripted workers.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { logbookCommand } from "../harness/cli.ts"
import { ROOT, write } from "../harness/home.ts"
import { call, gate, textOf } from "../harness/model.ts"
import { openTerminal } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { times } from "../sessions/scenes.ts"
import { BRANCH, block, done, planOf, put, resultOf, sh, startStage } from "./stage.ts"

let stage
beforeAll(async () => {
  stage = await startStage()
})
afterAll(() => stage.stop())

const ticksIn = (text) => Array.from(text.matchAll(/\[x\] (T\d+)/g), ([, id]) => id)

describe("a night", () => {
  const PLAN = `# Shop

## Prices

- [ ] T001 Set the price
  - check: \`grep -q 10 price.txt\`
- [ ] T002 List it

## Cart [P]

- [ ] T003 Add the cart
  - check: \`grep -q cart list.txt\`

## Search [P]

- [ ] T004 Add the search
  - check: \`grep -q search list.txt\`

## Sale

- [ ] T005 Announce the sale
- [ ] T006 Mail the customers

## Release

- [ ] T007 Tag it
`
  let shop
  let result
  let before
  let whileBroken
  const checkoutState = () => [
    shop.git("status", "--porcelain"),
    shop.git("rev-parse", "HEAD"),
    readFileSync(join(shop.directory, ".git/index"), "hex"),
  ]

  beforeAll(async () => {
    shop = stage.project({ "PLAN.md": PLAN, "list.txt": "start\n" })
    for (const hook of ["pre-commit", "post-checkout", "reference-transaction", "post-commit"])
      chmodSync(shop.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch ${shop.directory}/.git/hook-ran\n`), 0o755)
    shop.git("config", "commit.gpgSign", "true")
    shop.write("notes.txt", "mine")
    before = checkoutState()

    const listCheck = call("tasks", { update: [{ id: "T002", check: "grep -q price list.txt" }] })
    stage.script(
      "Prices",
      [put("price.txt", "10\n"), put("list.txt", "price\n"), listCheck, done("T001, T002")],
      "Prices are in cents.",
    )
    const search = gate([put("list.txt", "price\nsearch\n"), done("T004")])
    stage.script(
      "Cart",
      async () => (await search.reached) && [put("list.txt", "price\ncart\n"), done("T003")],
      "The cart is in.",
    )
    stage.script("Search", search.reply, "The search is in.", put("list.txt", "price\ncart\nsearch\n"), "Resolved.")
    const mending = gate([
      put("price.txt", "10, now 8\n"),
      put("list.txt", "price\ncart\nsearch\nsale\n"),
      done("T001, T002"),
    ])
    stage.script(
      "Sale",
      [
        put("price.txt", "8\n"),
        put("list.txt", "cart\nsearch\nsale\n"),
        done("T005"),
        block("T006", "No key for the mail server"),
      ],
      "The sale is on.",
      mending.reply,
      "Mended.",
    )
    const running = shop.start("--parallel", "2", "--check", "test -s list.txt")
    await until(() => running.output.stderr.includes("Cart: merged"))
    search.release()
    await mending.reached
    whileBroken = JSON.parse((await shop.logbook("--json", "--search", "Prices")).stdout)
    mending.release()
    result = await resultOf(running)
  })

  test("ends with each job's state, and exit code 4", () => {
    expect(result).toMatchObject({ code: 4, file: "PLAN.md", branch: BRANCH })
    expect(
      result.jobs.map(({ title, tasks, after, state, attempts }) => [title, tasks, after, state, attempts]),
    ).toEqual([
      ["Prices", ["T001", "T002"], [], "merged", 1],
      ["Cart", ["T003"], [0], "merged", 1],
      ["Search", ["T004"], [0], "merged", 2],
      ["Sale", ["T005", "T006"], [0, 1, 2], "blocked", 2],
      ["Release", ["T007"], [0, 1, 2, 3], "waiting", 0],
    ])
    expect(result.jobs.map(({ reason }) => reason).slice(3)).toEqual([
      "T006 is blocked: No key for the mail server.",
      'It waits for "Sale".',
    ])
    expect(result.totalCost).toBeCloseTo(12 * 0.11)
    expect(result.stderr).toContain("The run leaves out 1 uncommitted file: notes.txt.")
  })

  test("gives each job one commit, with its ticks and its trailers", () => {
    const commits = shop.git("rev-list", "--reverse", `main..${BRANCH}`).split("\n")
    expect(commits).toEqual(result.jobs.slice(0, 4).map(({ commit }) => commit))
    expect(commits.map((commit) => ticksIn(shop.onBranch("PLAN.md", commit)).length)).toEqual([2, 3, 4, 5])
    expect(shop.onBranch("PLAN.md")).toBe(PLAN.replace(/\[ \] (T00[1-5])/g, "[x] $1").trim())
    expect(shop.onBranch("list.txt")).toBe("price\ncart\nsearch\nsale")
    const message = shop.git("log", "-1", "--format=%B", BRANCH)
    for (const part of [
      "- T005 Announce the sale (no check)",
      "- `grep -q price list.txt`",
      "- `test -s list.txt`",
      "It cost $0.44, in 2 attempts.",
    ])
      expect(message).toContain(part)
    expect(shop.git("log", "-1", "--format=%(trailers)", BRANCH)).toBe(
      `Logbook-Plan: PLAN.md\nLogbook-Task: T005\nLogbook-Session: ${result.jobs[3].sessionID}`,
    )
  })

  test("touches neither the checkout nor its index, runs no hook, and leaves no worktree", () => {
    expect(checkoutState()).toEqual(before)
    expect(shop.read(".git/hook-ran")).toBeUndefined()
    expect([shop.worktrees(), shop.branches(), shop.git("worktree", "list").split("\n").length]).toEqual([
      [],
      [BRANCH, "main"],
      1,
    ])
  })

  test("gives a worker its own tasks, and what earlier jobs reported", async () => {
    const { sessionID } = result.jobs[1]
    const [prompt] = stage.prompts(sessionID)
    expect((await stage.host.api("GET", `/session/${sessionID}`)).title).toBe("Cart")
    expect(stage.host.plan(sessionID).map(({ id }) => id)).toEqual(["T003"])
    for (const part of [
      '"PLAN.md"',
      "Nobody is watching",
      "blocked",
      '"Prices": "Prices are in cents."',
      "[~] T003 Add the cart (check: grep -q cart list.txt)",
    ])
      expect(prompt).toContain(part)
    expect(prompt).not.toMatch(/earlier session|T004|user edited/)
  })

  test("sends a conflict back, and the earlier tasks that a job broke", () => {
    expect(stage.prompts(result.jobs[2].sessionID).at(-1)).toContain("conflict in list.txt")
    const sentBack = stage.prompts(result.jobs[3].sessionID).at(-1)
    expect(sentBack).toContain("`grep -q 10 price.txt`, the check of T001, failed (exit 1)")
    expect(sentBack).toContain("`grep -q price list.txt`, the check of T002, failed (exit 1)")
    expect(stage.host.plan(result.jobs[3].sessionID).map(({ id, status }) => `${id} ${status}`)).toEqual([
      "T005 done",
      "T006 blocked",
      "T001 done",
      "T002 done",
    ])
  })

  test("does not hold a later job's unmerged work against the session that had its worktree before", () => {
    expect(whileBroken.map(({ plan }) => plan)).toEqual([{ done: 2, total: 2, current: null, open: 0, blocked: 0 }])
  })

  test("has an account that speaks of the branch, on which every check holds", async () => {
    const account = JSON.parse((await shop.logbook("summary", "PLAN.md", "--json")).stdout)
    const tasks = account.tasks.filter(({ group }) => !group)
    expect(account).toMatchObject({ branch: BRANCH, files: ["list.txt", "price.txt"] })
    expect(account.totalCost).toBeCloseTo(result.totalCost)
    expect(tasks.map(({ standing }) => standing)).toEqual([
      "proven",
      "proven",
      "proven",
      "proven",
      "claimed",
      null,
      null,
    ])
    expect(tasks.flatMap(({ doubts }) => doubts)).toEqual([])
    expect(tasks[5]).toMatchObject({ status: "blocked", note: "No key for the mail server" })
    expect((await shop.logbook("diff", "PLAN.md")).stdout).toContain("+10, now 8")
  })

  test("goes on with new attempts, and once the branch is merged the account is the checkout's", async () => {
    const next = await shop.run()
    expect(next).toMatchObject({ code: 0, states: Array(5).fill("merged") })
    expect(next.jobs[3]).toMatchObject({ tasks: ["T006"], attempts: 1 })
    expect(next.totalCost).toBeCloseTo(16 * 0.11)
    expect(shop.subjects()).toEqual(["Prices", "Cart", "Search", "Sale", "Sale", "Release"])
    const listed = JSON.parse((await shop.logbook("--json", "--dir", shop.directory)).stdout)
    expect(listed.map(({ attention, run }) => [attention, run])).toEqual(
      Array(6).fill([null, { file: "PLAN.md", branch: BRANCH }]),
    )

    shop.git("merge", BRANCH)
    expect(JSON.parse((await shop.logbook("summary", "PLAN.md", "--json")).stdout).branch).toBe("main")
    expect(await shop.run()).toMatchObject({ code: 0, jobs: [], totalCost: 0 })
  })
})

test("a job that stops early, loops and fails its gate has failed, and a later run builds on its work", async () => {
  const project = stage.project({ "PLAN.md": planOf("Stubborn", "Later") })
  const stuck = gate()
  stage.script(
    "Stubborn",
    put("draft.txt", "half"),
    "Shall I go on?",
    ...times(5, sh("cat missing.txt")),
    stuck.reply,
    [put("T001.txt", "x"), put("bad.txt", "x"), done("T001")],
    "Done.",
  )
  const result = await project.run("--check", "test ! -f bad.txt")
  stage.host.mayBreakCache(result.jobs[0].sessionID)
  expect(result).toMatchObject({ code: 4, states: ["failed", "waiting"] })
  expect(result.jobs[0]).toMatchObject({
    attempts: 3,
    commit: null,
    reason: `\`test ! -f bad.txt\` failed (exit 1). Its work is on the branch ${BRANCH}-job-1.`,
  })
  expect(stage.prompts(result.jobs[0].sessionID).slice(1)).toEqual([
    expect.stringContaining("T001 can still be worked on"),
    expect.stringContaining("in a loop"),
  ])
  expect([project.subjects(), project.worktrees(), project.onBranch("draft.txt", `${BRANCH}-job-1`)]).toEqual([
    [],
    [],
    "half",
  ])

  stage.script("Stubborn", sh("rm bad.txt"))
  expect(await project.run("--check", "test ! -f bad.txt")).toMatchObject({ code: 0 })
  expect([project.filesOn(), project.branches()]).toEqual([
    ["PLAN.md", "T001.txt", "T002.txt", "draft.txt"],
    [BRANCH, "main"],
  ])
})

test("whatever a worker does to git, the plan's file or its own plan, the branch gets one clean commit", async () => {
  const title = "Odd $(touch pwned) \u001b[31m`x`"
  const plan = `## ${title}\r\n\r\n- [ ] T001 Deploy with API_KEY=sk-made-up-0123456789abcdef\r\n  Logbook-Task: T999\r\n\r\n## Meddler\r\n\r\n- [ ] T002 Go on\r\n`
  const project = stage.project({ "PLAN.md": `\ufeff${plan}` })
  const commit = "git add -A && git -c user.name=W -c user.email=w@localhost commit -qm mine"
  stage.host.model.scriptPrompt("touch pwned", [
    [
      put("a.txt", "a"),
      put(".env", "KEY=made-up"),
      put("PLAN.md", "- [x] all"),
      sh(`git switch -qc mine && ${commit}`),
    ],
    [call("tasks", { remove: ["T001"] }), call("tasks", { tasks: [] }), call("tasks", { open: "PLAN.md" })],
    [put("b.txt", "b"), done("T001")],
  ])
  stage.script("Meddler", [put("c.txt", "c"), sh(`git switch -q ${BRANCH} && ${commit}`), done("T002")])
  const result = await project.run()
  expect(result.code).toBe(0)
  expect(result.stderr).toContain("nothing will be proven")
  expect(result.stderr).not.toContain("\u001b")
  expect(project.subjects()).toEqual(["Odd $(touch pwned) `x`", "Meddler"])
  expect(project.filesOn()).toEqual(["PLAN.md", "a.txt", "b.txt", "c.txt"])
  expect(Bun.spawnSync(["git", "show", `${BRANCH}:PLAN.md`], { cwd: project.directory }).stdout).toEqual(
    Buffer.from(`\ufeff${plan.replaceAll("[ ]", "[x]")}`),
  )
  const message = project.git("log", "-1", "--format=%B", `${BRANCH}^`)
  expect(message).not.toContain("sk-made-up")
  expect(message).toContain("may hold secrets:\n- .env")
  expect(project.git("log", "--format=%(trailers:key=Logbook-Task,valueonly)", BRANCH).split(/\s+/)).toEqual([
    "T002",
    "T001",
  ])
})

test("a check that passes at the second try is flaky, fewer tests are a doubt, and a pass is reused", async () => {
  const counter = join(stage.host.home.root, "count")
  const own = `echo x >> ${counter} && test -f T001.txt`
  const tests = "import test from 'node:test'\ntest('a', () => {})\n"
  const project = stage.project({
    "PLAN.md": `- [ ] T001 Shaky\n  - check: \`${own}\`\n`,
    "a.test.mjs": `${tests}test('b', () => {})\n`,
  })
  stage.script("Shaky", [put("a.test.mjs", tests), put("T001.txt", "x"), done("T001")])
  const flaky = `test ! -f T001.txt || ! mkdir ${counter}.once`
  const result = await project.run("--check", flaky, "--check", "node --test")
  expect(result.jobs).toMatchObject([{ state: "merged", attempts: 1 }])
  expect(readFileSync(counter, "utf8")).toBe("x\n")
  const { tasks } = JSON.parse((await project.logbook("summary", "PLAN.md", "--json")).stdout)
  expect(tasks[0].doubts).toEqual([
    expect.stringContaining("is flaky"),
    "fewer tests ran: `node --test` had 2, and then 1",
  ])
  expect(project.git("log", "-1", "--format=%B", BRANCH)).toMatch(/Doubts:\n- .*flaky/s)
})

test("a worker is told once of work that git ignores, and the commit doubts what it lacks", async () => {
  const project = stage.project({ "PLAN.md": "- [ ] T001 Ignored\n", ".gitignore": "lib/\n" })
  stage.script("Ignored", [put("lib/a.js", "a"), done("T001")], "Done.", "I meant that.")
  const { jobs } = await project.run()
  expect(jobs).toMatchObject([{ state: "merged", attempts: 2 }])
  expect(stage.prompts(jobs[0].sessionID).at(-1)).toContain("Git ignores lib/a.js")
  expect(project.git("log", "-1", "--format=%(trailers:key=Logbook-Doubt)", BRANCH)).toMatch(
    /wrote lib\/a.js, which git ignores.*\n.*changed no file/,
  )
})

test("work that no commit can hold blocks its job, and is kept", async () => {
  const project = stage.project({ "PLAN.md": planOf("Nested") })
  stage.script("Nested", sh("git init -q lib && echo work > lib/x.txt"))
  const { jobs, states } = await project.run()
  expect([states, project.subjects()]).toEqual([["blocked"], []])
  expect(readFileSync(join(/kept in (\S+)\./.exec(jobs[0].reason)[1], "lib/x.txt"), "utf8")).toBe("work\n")
})

describe("a worker has the checkout's set-up", () => {
  const rule = (resource, effect) => ({ permissions: [{ action: "shell", resource, effect }] })

  test("with rules and instructions from untracked files and a folder above, and a worktree that is set up once", async () => {
    const files = {
      "PLAN.md": planOf("Ruled", "Second"),
      ".gitignore": "*.local\n",
      ".worktreeinclude": "db.local\n",
      "AGENTS.md": "Old words.",
    }
    const project = stage.project(files, "ruled")
    write(join(project.directory, "../opencode.json"), rule("touch above*", "deny"))
    project.write("opencode.json", { ...rule("touch own*", "deny"), instructions: ["style.local"] })
    project.write("AGENTS.md", "Speak like a pilot.")
    for (const name of ["db", "other", "style"]) project.write(`${name}.local`, `Words of ${name}.`)
    const setups = join(stage.host.home.root, "setups")
    stage.script("Ruled", [
      sh("touch above.txt"),
      sh("touch own.txt"),
      sh("ls *.local > seen.txt; echo $LOGBOOK_WORKER >> seen.txt"),
    ])
    const result = await project.run("--setup", `echo $LOGBOOK_WORKER >> ${setups} && echo x > built.txt`)
    expect(result.code).toBe(0)
    expect(project.filesOn()).toEqual([
      ".gitignore",
      ".worktreeinclude",
      "AGENTS.md",
      "PLAN.md",
      "T001.txt",
      "T002.txt",
      "seen.txt",
    ])
    expect([project.onBranch("seen.txt"), project.onBranch("AGENTS.md"), readFileSync(setups, "utf8")]).toEqual([
      "db.local\nstyle.local\n1",
      "Old words.",
      "1\n",
    ])
    const told = stage.host.model.rounds(result.jobs[1].sessionID)[0].messages.map(textOf).join()
    expect(told).toContain("Speak like a pilot.")
    const { tasks } = JSON.parse((await project.logbook("summary", "PLAN.md", "--json")).stdout)
    expect(tasks.filter(({ group }) => !group).map(({ standing }) => standing)).toEqual(["proven", "proven"])
  })

  test("a job that lifts a rule does not lift it for the next, and the run stops", async () => {
    const project = stage.project({ "PLAN.md": planOf("Lifter", "Heir"), "opencode.json": rule("rm *", "deny") })
    stage.script("Lifter", put("opencode.json", "{}"))
    const { code, stderr, jobs } = await project.run()
    expect([code, stderr]).toEqual([64, expect.stringContaining("A worker would lack the permission rules")])
    expect([project.subjects(), stage.host.model.rounds(jobs[1].sessionID)]).toEqual([["Lifter"], []])
  })

  test("a rule that denies --check refuses the run", async () => {
    const project = stage.project({ "PLAN.md": planOf("Denied"), "opencode.json": rule("touch *", "deny") })
    const marker = join(stage.host.home.root, "denied")
    const { code, stderr } = await project.run("--check", `touch ${marker} && test -f PLAN.md`)
    expect([code, existsSync(marker), project.branches(), project.worktrees()]).toEqual([64, false, ["main"], []])
    expect(stderr).toContain("is denied by a permission rule")
  })

  test("the gate's request waits on the board and in the live view, and --auto allows it", async () => {
    const project = stage.project({ "PLAN.md": planOf("Asker"), "opencode.json": rule("ls *", "ask") })
    const check = "test -f PLAN.md && ls PLAN.md"
    const open = (args, cols) => openTerminal(logbookCommand(args), { ...project.where, cols, rows: 24 })
    const view = open(["run", "PLAN.md", "--check", check], 80)
    const board = open(["--watch", "--dir", project.directory], 120)
    try {
      await view.shows("Answer on the board")
      const [asking] = JSON.parse((await project.logbook("--json", "--state", "waiting")).stdout)
      expect(asking.attention).toMatchObject({ kind: "permission", text: expect.stringContaining(check) })
      expect((await project.logbook("answer", asking.id, "--allow")).code).toBe(0)
      await view.shows(/\? 1 Asker +needs you .* test -f PLAN.md && ls/)
      await board.shows(/waiting .*PLAN.md › Asker/)
      await board.shows(check)
      // The board takes no key for a request that has only just appeared.
      await until(async () => board.type("a") || project.subjects().length > 0)
      expect(await view.exited).toBe(0)
      await view.shows(`git log --reverse --patch HEAD..${BRANCH}`)
    } finally {
      await Promise.all([view.close(), board.close()])
    }
    expect(await project.run("--check", check, "--branch", "again", "--auto")).toMatchObject({
      code: 0,
      branch: "again",
    })
  })

  test("beside another plugin the agent runs the gate's checks, so that its guard holds", async () => {
    const project = stage.project({ "PLAN.md": "- [ ] T001 Guarded\n" })
    const seen = join(stage.host.home.root, "guard-saw")
    const guard = `import { appendFileSync } from "node:fs"
      export default { id: "guard", setup: (ctx) => ctx.tool.hook("execute.before", ({ tool, input }) => {
        if (tool === "shell") appendFileSync(${JSON.stringify(seen)}, input.command + "\\n")
      }).then(() => {}) }`
    project.write(".opencode/plugins/guard.js", guard)
    expect(await project.run("--check", "test -f PLAN.md")).toMatchObject({ code: 0 })
    expect(readFileSync(seen, "utf8")).toBe("test -f PLAN.md\n".repeat(2))
    expect(project.filesOn()).toEqual(["PLAN.md", "T001.txt"])
  })
})

test.each([
  [["--model", "scripted/nope"], 'no model "scripted/nope"'],
  [["--agent", "plan"], "no agent that can do a job"],
  [
    ["--setup", "echo broken; exit 3"],
    "failed (exit 3) before any work. Mend it, or give another with --setup.\n  broken",
  ],
  [["--check", "test -f nothing"], "The check `test -f nothing` failed (exit 1) before any work"],
  [
    [],
    "The check of the ticked T001 `test -f T001.txt` failed",
    { "PLAN.md": planOf("Ticked", "Open").replace("[ ]", "[x]") },
  ],
  [
    ["--budget", "5", "--model", "scripted/free"],
    "scripted/free has no price",
    { "opencode.json": { providers: { scripted: { models: { free: { name: "Free" } } } } } },
  ],
])("with %j it refuses before it spends anything", async (flags, cause, files = {}) => {
  const project = stage.project({ "PLAN.md": planOf("Refused"), ...files })
  const requests = stage.host.model.requests.length
  const { code, stderr } = await project.run(...flags)
  expect(stderr).toContain(cause)
  expect([code, stage.host.model.requests.length, project.branches(), project.worktrees()]).toEqual([
    64,
    requests,
    ["main"],
    [],
  ])
})

test("a service without the plugin cannot be used", async () => {
  const project = stage.project({ "PLAN.md": planOf("Bare"), "opencode.json": { plugins: ["-logbook"] } })
  const { code, stderr } = await project.run()
  expect([code, stderr]).toEqual([69, expect.stringContaining("lacks Logbook's plugin")])
})

test("nor can one with another version of it", async () => {
  const project = stage.project({ "PLAN.md": planOf("Old"), "opencode.json": { plugins: ["-logbook"] } })
  const old = `import { RunRpc } from ${JSON.stringify(join(ROOT, "src/app/run/rpc.ts"))}
    const about = async () => ({ version: "0.0.1", hasPlanTool: true })
    export default { id: "old", setup: (ctx) => ctx.rpc.register(RunRpc, { about, passes: about, check: about }).then(() => {}) }`
  project.write(".opencode/plugins/old.js", old)
  const { code, stderr } = await project.run()
  expect([code, stderr]).toEqual([69, expect.stringContaining("has version 0.0.1 of Logbook's plugin")])
})
