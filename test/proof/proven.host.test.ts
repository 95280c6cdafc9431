// "Proven" means that the check passes on the code that is there, and could have failed.
import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { checked, checksOf, done, shell, waitFor, writeFile } from "../checks/support.ts"
import { addWorktree, makeRepository } from "../harness/git.ts"
import { write } from "../harness/home.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { setPlan, statuses, task, update, useHost } from "../host/helpers.ts"
import { recorded } from "../ledger/support.ts"
import { screen } from "./screen.ts"
import { edit, LIBRARY, open, sessionIn, sessionWithFiles, TEST, testsOf } from "./support.ts"

const host = useHost({ version: 2, snapshots: true })
const start = (files) => sessionWithFiles(host, files)
const pending = (id, check) => checked(id, check, "pending")

test("six planted faults in one session are each stopped or shown", async () => {
  const session = await start({
    ...LIBRARY,
    "date.js": "exports.year = () => 0\n",
    "date.test.js": testsOf("date", { exists: "lib.year", "knows the year": "lib.year() > 2000" }),
    "name.js": 'exports.name = ""\n',
    "name.test.js": testsOf("name", { exists: "'name' in lib", "is set": "lib.name" }),
  })
  const [planned] = await session.play(
    setPlan(
      checked("T1", `${TEST} sum.test.js`),
      pending("T2", `${TEST} date.test.js`),
      pending("T3", `${TEST} name.test.js`),
      pending("T4", `${TEST} | tail -20`),
      pending("T5", `${TEST} || true`),
      pending("T6", "echo ok"),
    ),
  )
  expect(planned.match(/The check of T[456] is not taken/g)).toHaveLength(3)
  expect(planned).toContain("set -o pipefail")
  expect(host.plan(session.id).map(({ check }) => Boolean(check))).toEqual([true, true, true, false, false, false])

  const results = await session.play(
    done("T1"),
    done("T2"),
    [edit("date.test.js", 'test("knows', 'test.skip("knows'), done("T2")],
    done("T3"),
    [edit("name.test.js", 'test("is set", () => assert.ok(lib.name))', ""), done("T3")],
    [edit("sum.js", "a + b", "a - b"), done("T4,T5,T6")],
  )
  expect(results[0]).toBe("1/6 done. Now T2.\nCheck passed for T1.\n2 passed")
  expect(results[3]).toEndWith("1 passed, 1 skipped")
  expect(results.at(-1)).toStartWith("5/6 done. Now T1.\nReopened T1, on the final code.")
  expect(results.at(-1)).toContain("adds")

  await recorded(host, session.id)
  const claimed = { T4: "claimed", T5: "claimed", T6: "claimed" }
  expect(await session.standings()).toEqual({ T1: null, T2: "proven", T3: "proven", ...claimed })
  expect(await session.doubts()).toEqual([
    "T2: more tests were skipped: `node --test date.test.js` skipped 0, and then 1",
    "T2: `node --test date.test.js` failed, and passed after a change to tests alone: date.test.js",
    "T3: fewer tests ran: `node --test name.test.js` had 2, and then 1",
    "T3: `node --test name.test.js` failed, and passed after a change to tests alone: name.test.js",
  ])
  expect((await session.cli("wait", session.id, "--require-done")).code).toBe(4)

  const [, mended] = await session.play([edit("sum.js", "a - b", "b + a"), done("T1")])
  expect(mended).toBe("6/6 done.\nCheck passed for T1.\n2 passed\nAll checks pass on the final code.")
  expect((await session.cli("wait", session.id, "--require-done")).code).toBe(0)
})

describe("a standing", () => {
  test("follows the code, and every view tells proven from passed earlier", async () => {
    const session = await start(LIBRARY)
    await session.play([setPlan(checked("T1", TEST), task("T2", "Write docs")), done("T1")])
    const views = async () => {
      const asked = [["tasks", session.id], ["summary"], ["summary", "--markdown"], ["report", "--out", "-"]]
      return Promise.all(asked.map(async (args) => (await session.cli(...args)).stdout))
    }
    const [tasks, summary, markdown, report] = await views()
    expect(tasks).toMatch(/\[✓\] T1 Task T1\n +proven by: node --test \(the agent's\)/)
    for (const view of [summary, markdown, report]) expect(view).toMatch(/1 proven.*Done and proven/s)

    session.put("sum.js", "exports.sum = (a, b) => b + a\n")
    const later = await views()
    expect(later[0]).toMatch(/\[x\] T1 Task T1\n +passed earlier: node --test/)
    for (const view of later.slice(1)) expect(view).toMatch(/none proven.*Done, and passed earlier/s)
    expect(JSON.parse((await session.cli("tasks", session.id, "--json")).stdout)[0].standing).toBe("passed_earlier")
    expect((await session.field("proof")).T1).toMatchObject({ command: TEST, exit: 0, changedSince: true })

    session.git("checkout", "sum.js")
    expect(await session.standings()).toEqual({ T1: "proven", T2: null })
  })

  test("is shared by the tasks that have one command, which the final pass does not run again", async () => {
    const count = join(host.home.root, "count")
    const check = `echo ran >> ${count}; test -e a`
    const session = await start({ a: "" })
    await session.play(setPlan(checked("T1", check), pending("T7", check)), done("T1"), [writeFile("b"), done("T7")])
    expect(await session.standings()).toEqual({ T1: "proven", T7: "proven" })
    expect(readFileSync(count, "utf8")).toBe("ran\nran\n")
  })

  test("is passed earlier after an edit during the run, but not after the check's own log", async () => {
    const go = join(host.home.root, "go")
    const session = await start({ "a.txt": "one" })
    const plan = setPlan(
      checked("T1", waitFor(go)),
      pending("T2", "date +%N | tee b.log > run.txt; test -s b.log"),
      task("T3", "Tidy"),
    )
    const playing = session.play(plan, done("T1"))
    await until(() => checksOf(host, session.id).T1?.isRunning)
    session.put("a.txt", "two")
    write(go, "")
    await playing
    expect((await session.standings()).T1).toBe("passed_earlier")

    await session.play(done("T1"), done("T2"))
    expect(await session.standings()).toEqual({ T1: "proven", T2: "proven", T3: null })
  })

  test("sees into a submodule, a nested clone and a file marked skip-worktree", async () => {
    const session = await start({ "hidden.txt": "" })
    const library = write(join(host.home.root, "library/a.txt"), "")
    session.git("submodule", "add", makeRepository(join(library, "..")), "module")
    session.git("clone", join(library, ".."), "clone")
    session.git("update-index", "--skip-worktree", "hidden.txt")
    await session.play([setPlan(checked("T1", "test ! -s module/a.txt")), done("T1")])
    for (const path of ["module/a.txt", "clone/a.txt", "hidden.txt"]) {
      session.put(path, "broken")
      expect([path, (await session.standings()).T1]).toEqual([path, "passed_earlier"])
      session.put(path, "")
    }
    expect((await session.standings()).T1).toBe("proven")
  })

  test("outside git goes by the files' sizes and times", async () => {
    const session = await sessionIn(host, join(write(join(host.home.root, "plain/a.txt"), "one"), ".."))
    await session.play([setPlan(checked("T1", "grep -q one a.txt")), done("T1")])
    expect((await session.standings()).T1).toBe("proven")
    session.put("a.txt", "two")
    expect((await session.standings()).T1).toBe("passed_earlier")
  })

  test("is not handed on to other work under a proven task's id", async () => {
    const session = await start({})
    const users = task("T1", "Migrate the users table", "done", { check: "test -e README.md" })
    for (const orders of [setPlan, (renamed) => call("tasks", { update: [renamed] })]) {
      await session.play(setPlan(), setPlan(users), orders(task("T1", "Migrate the orders table", "done")))
      expect(await session.standings()).toEqual({ T1: "claimed" })
    }
  })
})

test("a run in which every test was skipped does not pass", async () => {
  const session = await start({
    ...LIBRARY,
    "sum.test.js": LIBRARY["sum.test.js"].replaceAll('test("a', 'test.skip("a'),
  })
  const [, result] = await session.play([setPlan(checked("T1", TEST)), done("T1")])
  expect(result).toContain("Not finished: T1. The check `node --test` skipped every test, so it does not pass.")
})

describe("a doubt", () => {
  test("is raised if the agent sees a failure itself, and then changes the script", async () => {
    const scripts = (line) => JSON.stringify({ scripts: { test: line } })
    const session = await start({ "package.json": scripts("exit 1") })
    await session.play(setPlan(checked("T1", "npm test")), shell(host, "npm test"), [
      writeFile("package.json", scripts("exit 0")),
      done("T1"),
    ])
    expect(await session.doubts()).toEqual([
      "T1: `npm test` failed, and passed after a change to what it runs: package.json",
    ])
  })

  test("is raised if the script that the check runs could never have failed", async () => {
    const session = await start({ "package.json": JSON.stringify({ scripts: { test: "test -f x || true" } }) })
    await session.play(setPlan(checked("T1", "npm test")), done("T1"))
    expect(await session.doubts()).toEqual([
      "T1: `npm test` runs `test -f x || true`, which hides a failure or tests nothing",
    ])
  })

  test("is raised if the task's change lies in another worktree", async () => {
    const session = await start({ ...LIBRARY, ".gitignore": ".worktrees\n" })
    addWorktree(session.directory, join(session.directory, ".worktrees/a"), "a")
    await session.play(setPlan(checked("T1", `${TEST} sum.test.js`)), [
      edit(".worktrees/a/sum.js", "a + b", "0"),
      done("T1"),
    ])
    await recorded(host, session.id)
    expect(await session.doubts()).toEqual(["T1: it changed files in the worktree `a`, where its check did not run"])
  })

  test("is not raised by honest work", async () => {
    const manifest = (rest) => JSON.stringify({ name: "sums", ...rest })
    const session = await start({ ...LIBRARY, "package.json": manifest({}) })
    const half = (holds) => writeFile("half.test.js", testsOf("half", { halves: holds }))
    const ids = ["T1", "T2", "T3", "T4"]
    await session.play(
      setPlan(...ids.map((id, index) => checked(id, "npm test", index < 2 ? "in_progress" : "pending"))),
      // The script is missing at first.
      done("T1"),
      [writeFile("package.json", manifest({ scripts: { test: TEST } })), done("T1")],
      // A new test has a mistake of its own.
      [writeFile("half.js", "exports.half = (n) => n / 2\n"), half("lib.half(4) === 3"), done("T2")],
      [half("lib.half(4) === 2"), done("T2")],
      // A test to try something out comes and goes, and the code changes together with an old test.
      [writeFile("try.test.js", testsOf("sum", { tries: "lib" }))],
      shell(host, "npm test"),
      [shell(host, "rm try.test.js"), edit("sum.js", "a + b", "a + b + 1"), done("T3")],
      [edit("sum.js", "+ 1", "+ 10"), edit("sum.test.js", "=== 3", "=== 13")],
      [edit("sum.test.js", "=== 1)", "=== 11)"), done("T3")],
      // The script changes while all is well.
      [writeFile("package.json", manifest({ scripts: { test: `${TEST} --test-reporter=spec` } })), done("T4")],
    )
    await recorded(host, session.id)
    expect(await session.standings()).toEqual(Object.fromEntries(ids.map((id) => [id, "proven"])))
    expect(await session.doubts()).toEqual([])
    const { stdout } = await session.cli("summary")
    expect(stdout.match(/took .* out of .*/g)).toEqual(["took 2 lines out of earlier tests: sum.test.js"])
  })
})

describe("a plan in a file", () => {
  const PLAN = "- [ ] T001 Add a\n  - check: `test -e a`\n- [ ] T002 Add b\n- [ ] T003 Tidy up\n"
  const proveTwo = (session) =>
    session.play(
      open("PLAN.md"),
      [writeFile("a"), writeFile("b")],
      call("tasks", { update: [{ id: "T002", check: "test -e b" }], done: "T001,T002" }),
    )
  const BOTH = { T001: "proven", T002: "proven", T003: null }

  test("keeps its proof through a stash and a switch of branch", async () => {
    const session = await start({ "PLAN.md": PLAN })
    await proveTwo(session)
    const away = async (leave, back) => {
      session.git(...leave)
      await until(() => statuses(host, session.id)[0] === "T001 pending")
      session.git(...back)
      await until(() => statuses(host, session.id)[0] === "T001 done")
      expect([await session.standings(), await session.doubts()]).toEqual([BOTH, []])
    }
    await away(["stash", "-u"], ["stash", "pop"])
    session.git("switch", "-c", "work")
    session.git("add", "--all")
    session.git("commit", "-m", "Work")
    await away(["switch", "-"], ["switch", "work"])
  })

  test("gets proof with a merge from a worktree, whose session may be gone", async () => {
    const main = await start({ "PLAN.md": PLAN })
    await main.play(open("PLAN.md"))
    const side = await sessionIn(host, addWorktree(main.directory, `${main.directory}-side`, "side"))
    await proveTwo(side)
    side.git("add", "--all")
    side.git("commit", "-m", "Work")
    main.git("merge", "side")
    await host.remove(side.id)
    expect([await main.standings(), await main.doubts()]).toEqual([BOTH, []])
    main.put("c", "")
    expect(await main.standings()).toEqual({ T001: "passed_earlier", T002: "passed_earlier", T003: null })
  })

  test("runs each check line by itself, as it is written", async () => {
    const lines =
      "- [ ] T001 One\n  - check: `false`\n  - check: `test -f x || test -f a.txt`\n- [ ] T002 Two\n  - check: `grep -q 'a  b' a.txt`\n"
    const session = await start({ "PLAN.md": lines, "a.txt": "a  b\n" })
    await session.play(open("PLAN.md"), done("T001,T002"))
    expect(await session.standings()).toEqual({ T001: null, T002: "proven" })
  })

  test("names a check that cannot fail, which proves nothing", async () => {
    const session = await start({ "PLAN.md": "- [ ] T001 One\n  - check: `npm test | tail`\n" })
    const warning = "The check of T001, `npm test | tail`, proves nothing: the pipe hides a failure"
    expect((await session.play(open("PLAN.md"), done("T001")))[0]).toContain(warning)
    expect((await session.cli("tasks", session.id)).stderr).toContain(warning)
    expect(await session.standings()).toEqual({ T001: "claimed" })
    const refused = await session.cli("tasks", "set", session.id, "T001", "--check", "make || true")
    expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining("hides a failure")])
  })

  test("holds the agent to a person's check after letting go, and in another session", async () => {
    const first = await start({ "PLAN.md": PLAN })
    await first.play(open("PLAN.md"))
    await first.cli("tasks", "set", first.id, "T003", "--check", "test -e tidy")
    const again = await first.play(call("tasks", { tasks: [] }), open("PLAN.md"), done("T003"))
    expect(again.at(-1)).toContain("Not finished: T003")
    const second = await sessionIn(host, first.directory)
    const cleared = call("tasks", { update: [{ id: "T003", clear: ["check"] }] })
    const [, finished, refused] = await second.play(open("PLAN.md"), done("T003"), cleared)
    expect([finished, refused]).toEqual([
      expect.stringContaining("Not finished: T003"),
      expect.stringContaining("The user set"),
    ])

    await second.cli("tasks", "set", second.id, "T003", "--check", "")
    expect((await first.play(done("T003")))[0]).toStartWith("1/3 done.")
  })

  test("doubts a box that is ticked by an edit, and is not finished until its check has passed", async () => {
    const session = await start({ "PLAN.md": "- [ ] T001 Add a\n  - check: `test -e a`\n" })
    await session.play(open("PLAN.md"), edit("PLAN.md", "[ ]", "[x]"))
    const state = async () => [
      (await session.cli("wait", session.id, "--require-done")).code,
      /\w+(?= +ses_)/.exec((await session.cli("sessions", "--dir", ".")).stdout)[0],
    ]
    expect(await session.doubts()).toEqual([
      "T001: its box was ticked by an edit, and its check `test -e a` has not passed",
    ])
    expect(await state()).toEqual([4, "unverified"])

    expect((await session.cli("verify")).code).toBe(1)
    expect([await session.standings(), await state()]).toEqual([{ T001: "failing" }, [4, "unverified"]])
    session.put("a", "")
    expect((await session.cli("verify")).code).toBe(0)
    expect([await session.standings(), await session.doubts(), await state()]).toEqual([
      { T001: "proven" },
      [],
      [0, "finished"],
    ])
  })

  test("runs a heading's check when its last task finishes", async () => {
    const lines =
      "## Build\n\n- check: `test -e built`\n- [ ] T001 One\n- [ ] T002 Two\n\n## Ship\n\n- [ ] T003 Three\n"
    const session = await start({ "PLAN.md": lines })
    const [, one, two] = await session.play(open("PLAN.md"), done("T001"), done("T002"))
    expect([one, two]).toEqual(["1/3 done. Now T002.", expect.stringContaining("`test -e built` failed with exit 1")])
    await session.play([writeFile("built"), done("T002")])
    expect(await session.standings()).toMatchObject({ G1: "proven", T002: "claimed" })

    await session.play([shell(host, "rm built"), done("T003")])
    expect(statuses(host, session.id)).toContain("T002 in_progress")
  })
})

test("the final pass also runs when the rest is blocked, and verify asks before it runs an agent's command", async () => {
  const session = await start(LIBRARY)
  await session.play(setPlan(checked("T1", TEST), task("T2", "Deploy")), done("T1"))
  const [, blocked] = await session.play([writeFile("notes.txt"), update("T2", "blocked")])
  expect(blocked).toBe("1/2 done, 1 blocked.\nAll checks pass on the final code.")

  session.put("sum.js", "")
  const unasked = await session.cli("verify", session.id)
  expect([unasked.code, unasked.stderr]).toEqual([64, expect.stringMatching(/node --test\n.*--yes/)])
  const { code, stdout } = await session.cli("verify", session.id, "--yes", "--json")
  expect([code, JSON.parse(stdout)]).toEqual([1, [{ command: TEST, exit: 1, tasks: ["T1"] }]])
  expect([statuses(host, session.id)[0], (await session.standings()).T1]).toEqual(["T1 done", "failing"])
})

describe("on the screen", () => screen(host))
