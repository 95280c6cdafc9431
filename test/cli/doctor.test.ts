import { afterEach, beforeEach, expect, test } from "bun:test"
import { existsSync, mkdirSync, symlinkSync, truncateSync } from "node:fs"
import { dirname, join } from "node:path"
import { readNotebook } from "../../src/app/research/load.ts"
import { logbook } from "../harness/cli.ts"
import { addWorktree, runGit } from "../harness/git.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"
import { v1 } from "../harness/v1.ts"
import { v2 } from "../harness/v2.ts"

let home
let project
beforeEach(() => {
  home = scratchHome()
  project = home.project("project")
})
afterEach(() => home.remove())

const configure = (content, name = "opencode.json") => write(join(home.config, name), content)

/** With this real host, or none, on PATH. Gives what is amiss, by check. */
async function doctor(host) {
  const bin = join(home.root, "bin")
  if (!existsSync(bin)) {
    mkdirSync(bin)
    symlinkSync(Bun.which("git"), join(bin, "git"))
    if (host) symlinkSync(host.binary, join(bin, "opencode"))
  }
  const { code, stdout } = await logbook(["doctor", "--json"], { env: { ...home.env, PATH: bin }, cwd: project })
  const findings = JSON.parse(stdout)
  const amiss = findings.filter(({ status }) => status !== "ok")
  return {
    code,
    findings,
    ...Object.fromEntries(amiss.map(({ check, message, advice }) => [check, `${message} ${advice}`])),
  }
}

test("a good installation passes, and no service is started", async () => {
  configure(
    `\ufeff// Mine\r\n{ "plugin": [${JSON.stringify(ROOT)}], "plugins": [{ "package": ${JSON.stringify(ROOT)} },], }`,
    "opencode.jsonc",
  )
  const { code, findings, ...amiss } = await doctor(v2)
  expect([code, Object.keys(amiss)]).toEqual([0, ["database"]])
  expect(findings[0].message).toStartWith("OpenCode 2.")
  expect(existsSync(home.database)).toBe(false)
})

test("a clone is known by its package, whatever its folder is called", async () => {
  const clone = dirname(write(join(home.root, "clone/package.json"), { name: "opencode-logbook" }))
  configure({ plugins: [`git+file://${clone}#main`] })
  expect((await doctor(v2)).plugin).toBeUndefined()
})

test.each([
  [2, [ROOT, "-opencode.goal"], "ok", /^Logbook runs .*no other plugin/],
  [2, [ROOT, "some-guard"], "ok", /observes them: some-guard may guard/],
  [2, [[ROOT, { runCommands: false }]], "ok", /observes them: .* sets runCommands to false/],
  [2, [[ROOT, { runCommands: true }], "some-guard"], "warning", /^Logbook runs .* some-guard would not see/],
  [1, [ROOT], "ok", /observes them: OpenCode 1/],
])("who runs commands on OpenCode %i with %j is told, and why", async (major, plugin, status, message) => {
  configure({ plugin })
  const { findings } = await doctor(major === 1 ? v1 : v2)
  expect(findings.find(({ check }) => check === "commands")).toMatchObject({
    status,
    message: expect.stringMatching(message),
  })
})

test("an empty home is told what to install", async () => {
  const { code, opencode, plugin } = await doctor()
  expect(code).toBe(1)
  expect(opencode).toContain("not on PATH")
  expect(plugin).toContain("No config lists Logbook. Run `logbook install`.")
})

test("OpenCode 1 needs its own key, and tui.json", async () => {
  configure({ plugins: ["opencode-logbook"] })
  const wrong = await doctor(v1)
  expect(wrong.plugin).toContain("OpenCode 1 ignores")
  expect(wrong.tui).toContain("No tui.json lists Logbook")
  configure({ plugin: [["opencode-logbook", {}]] })
  configure({ plugin: ["opencode-logbook"] }, "tui.json")
  expect((await doctor(v1)).code).toBe(0)
})

test.each([
  [{ plugins: [ROOT, "git+https://example.invalid/opencode-logbook.git"] }, "plugin", "more than once"],
  [{ plugins: [ROOT, "-logbook"] }, "plugin", "turns Logbook off"],
  [{ plugins: [{ package: ROOT, options: { enabled: false } }] }, "plugin", "turns Logbook off"],
  [{ plugins: ["./opencode-logbook"] }, "plugin", "does not exist"],
  [{ plugins: [ROOT, "opencode2-tasks@1.0.0"] }, "replaced", "opencode2-tasks is still installed"],
  ['{\n"plugins": [\n}', "config", "line 3 is not valid JSON"],
])("a config of %j is faulted", async (config, check, reason) => {
  configure(config)
  expect((await doctor())[check]).toContain(reason)
})

test("it finds what the project adds", async () => {
  configure({ plugins: [{ package: ROOT, options: { handoff: false } }] })
  write(join(project, "opencode.json"), { plugins: [ROOT] })
  write(join(project, ".opencode/plugins/opencode-research-tracker.ts"), "")
  write(join(project, ".opencode/skills/task-planning/SKILL.md"), "")
  const { plugin, replaced, skill } = await doctor()
  expect(plugin).toContain(
    `${join(project, "opencode.json")}. Only the last one's options apply, and they lack handoff`,
  )
  expect(replaced).toContain("opencode-research-tracker")
  expect(skill).toContain(join(project, ".opencode/skills/task-planning"))
})

test("it finds a replaced plugin in the terminal's config that OpenCode 2 reads", async () => {
  configure({ plugins: [ROOT] })
  configure({ plugin: ["opencode2-tasks"] }, "tui.json")
  write(join(home.config, "plugins/opencode2-todo.ts.off"), "")
  expect((await doctor()).replaced).toContain(`opencode2-tasks is still installed, by ${join(home.config, "tui.json")}`)
  configure({}, "cli.json")
  expect((await doctor()).replaced).toBeUndefined()
  configure({ plugins: ["opencode2-tasks"] }, "cli.json")
  expect((await doctor()).replaced).toContain(join(home.config, "cli.json"))
})

test("a plugin of another version than the command is told how to update, and why", async () => {
  const old = dirname(write(join(home.root, "old/package.json"), { name: "opencode-logbook", version: "0.0.9" }))
  configure({ plugins: [old] })
  const { version } = await doctor()
  expect(version).toContain("The plugin is version 0.0.9")
  expect(version).toContain("drops the fields that it does not know")
  expect(version).toContain("Run `logbook install`")
})

test("it asks nothing of the person for journals that another tool left", async () => {
  const journal = write(join(project, ".opencode/research/ses_1.jsonl"), "")
  const { findings, undo } = await doctor()
  expect([undo, findings.find(({ check }) => check === "undo").message]).toEqual([
    undefined,
    expect.stringContaining(dirname(journal)),
  ])
})

test("it saves the journals in worktrees, each finding once", async () => {
  const worktree = addWorktree(project, join(home.root, "it's a worktree"), "side")
  const line = (text, minute) =>
    `${JSON.stringify({ ts: `2026-03-08T22:0${minute}:00Z`, session_id: "ses_1", type: "insight", text })}\n`
  const save = (top, name, ...lines) => write(join(top, ".opencode/research", `${name}.jsonl`), lines.join(""))
  save(worktree, "only-there", line("a", 1))
  save(worktree, "went-on", line("b", 2))
  save(project, "went-on", line("c", 3))
  save(project, "copied-early", line("d", 4))
  save(worktree, "copied-early", line("d", 4), line("e", 5))
  for (const top of [project, worktree]) save(top, "copied", line("f", 6))
  save(join(worktree, "sub"), "own-notebook", line("g", 7))

  const found = (await doctor()).findings.filter(({ check }) => check === "worktrees")
  expect(found).toMatchObject([{ status: "ok", message: `Moved 5 journals from ${worktree} to the main checkout.` }])
  runGit(project, "worktree", "remove", "--force", worktree)
  const insights = (directory) => readNotebook(directory).insights.map(({ text }) => text)
  expect([insights(project).join(""), insights(join(project, "sub"))]).toEqual(["abcdef", ["g"]])
})

test("it says when the journals are too large for the plugin", async () => {
  truncateSync(write(join(project, ".opencode/research/ses_1.jsonl"), ""), 101 * 2 ** 20)
  expect((await doctor()).journals).toContain("the plugin does not read them")
})

test("it names a state folder and a database that cannot be used", async () => {
  write(home.env.XDG_STATE_HOME, "in the way")
  write(home.database, "Not SQLite at all. ".repeat(50))
  const { state, database } = await doctor()
  expect(state).toContain(`${home.env.XDG_STATE_HOME} is not a folder`)
  expect(database).toContain("it is damaged")
})

test("an unknown option is a problem, and so are dollars for a model that has no price", async () => {
  const withOptions = (options, cost) => {
    const providers = { own: { package: "@opencode/ai/providers/openai-compatible", models: { small: { cost } } } }
    configure({ model: "own/small", providers, plugins: [{ package: ROOT, options }] })
    return doctor(v2)
  }
  expect(await withOptions({ maxCost: 5, budget: 5 })).toMatchObject({
    code: 1,
    options: expect.stringMatching(/no option "maxCost".*budget/),
    budget: expect.stringContaining("own/small has no price"),
  })
  expect(await withOptions({ budget: 5 }, { input: 1, output: 1 })).toMatchObject({ code: 0 })
  expect(await withOptions({ budget: "20M tokens" })).toMatchObject({ code: 0 })
})
