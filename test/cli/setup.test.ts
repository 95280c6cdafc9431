// `install`, `uninstall` and `config` on configs of every shape. test/package shows that OpenCode loads the result.
import { afterAll, beforeEach, expect, test } from "bun:test"
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { parse } from "jsonc-parser"
import { packageFiles } from "../../src/app/config/package.ts"
import { OPTION_KEYS } from "../../src/app/options.ts"
import { logbook } from "../harness/cli.ts"
import { scratchHome, write } from "../harness/home.ts"

const home = scratchHome()
const [project, bin] = [home.project("project"), join(home.root, "bin")]
const FOLDER = join(home.env.XDG_DATA_HOME, "opencode-logbook/plugin")
const PORTABLE = "{env:HOME}/.local/share/opencode-logbook/plugin"
const OLD = "git+https://example.invalid/opencode-logbook.git"
const [GLOBAL, TUI, OWN] = [
  join(home.config, "opencode.json"),
  join(home.config, "tui.json"),
  join(project, "opencode.json"),
]

const read = (file) => fs.readFileSync(file, "utf8")
const json = (file) => parse(read(file))
const run = (...args) => logbook(args, { env: { ...home.env, PATH: bin, TOPIC: "https://ntfy.sh/t" }, cwd: project })
const onPath = (name, version) => fs.chmodSync(write(join(bin, name), `#!/bin/sh\necho ${version}`), 0o755)

async function ok(...args) {
  const { code, stdout, stderr } = await run(...args)
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" })
  return stdout
}

beforeEach(() => {
  for (const path of [home.config, bin, OWN, join(project, "tui.json"), join(project, ".opencode")])
    fs.rmSync(path, { recursive: true, force: true })
  onPath("opencode", "2.2.5")
})
afterAll(home.remove)

test("an empty home gets one entry, and a second run mends a copy that was cut short", async () => {
  expect(await ok("install")).toContain(`is installed for OpenCode 2.2.5.\n  Wrote ${GLOBAL}\n`)
  expect([json(GLOBAL), fs.readdirSync(home.config)]).toEqual([{ plugins: [FOLDER] }, ["opencode.json"]])
  const copy = dirname(join(FOLDER, /"(.*)"/.exec(read(join(FOLDER, "index.ts")))[1]))
  fs.rmSync(join(copy, "src/plan"), { recursive: true })
  expect(await ok("install")).toContain("was already installed")
  expect(fs.existsSync(join(copy, "src/plan/reader.ts"))).toBe(true)
})

test("a config's comments, layout, link and mode outlast all three commands", async () => {
  const text =
    '\ufeff// Mine\r\n{\r\n\t"plugins": [\r\n\t\t"other" // keep\r\n\t], /* why */\r\n\t"model":   "a/b",\r\n}'
  const target = write(join(home.root, "dotfiles/opencode.jsonc"), text)
  fs.chmodSync(target, 0o600)
  fs.mkdirSync(home.config, { recursive: true })
  fs.symlinkSync(target, `${GLOBAL}c`)
  await ok("install")
  await ok("config", "notify.url", "https://ntfy.sh/t")
  const entry = `{ "package": "${FOLDER}", "options": { "notify": { "url": "https://ntfy.sh/t" } } }`
  expect(read(target)).toBe(text.replace('"other" // keep', `"other", // keep\r\n\t\t${entry}`))
  expect(await ok("uninstall")).toStartWith(`Took Logbook out of ${GLOBAL}c\n`)
  expect([read(target), fs.statSync(target).mode & 0o777]).toEqual([text, 0o600])
})

test.each([
  [{ plugins: ["a", OLD, "b"] }, { plugins: ["a", FOLDER, "b"] }],
  [{ plugins: ["opencode-logbook@/tmp/opencode-logbook-0.2.0.tgz", "/gone/opencode-logbook"] }, { plugins: [FOLDER] }],
  [
    { plugins: [{ package: OLD, options: { notify: { url: "{env:TOPIC}" } } }] },
    { plugins: [{ package: FOLDER, options: { notify: { url: "{env:TOPIC}" } } }] },
  ],
  [
    { plugin: [[OLD, { handoff: false }]], plugins: [{ package: OLD, options: { sidebar: false } }] },
    { plugin: [[FOLDER, { handoff: false, sidebar: false }]] },
  ],
  [{ plugins: ["opencode-logbook-extras"] }, { plugins: ["opencode-logbook-extras", FOLDER] }],
  [{ plugin: ["other"] }, { plugin: ["other", FOLDER] }],
])("%j becomes one entry, with its options", async (before, after) => {
  write(GLOBAL, before)
  await ok("install")
  expect(json(GLOBAL)).toEqual(after)
})

test("OpenCode 1 gets its own key, in the list that hides the others, and a tui.json", async () => {
  onPath("opencode", "1.19.5")
  write(GLOBAL, { plugins: [{ package: OLD, options: { handoff: false } }] })
  write(`${GLOBAL}c`, { plugin: ["other"] })
  expect(await ok("install")).toContain("Restart OpenCode 1")
  await ok("config", "research", "always")
  expect([GLOBAL, `${GLOBAL}c`, TUI].map(json)).toEqual([
    {},
    { plugin: ["other", [FOLDER, { handoff: false, research: "always" }]] },
    { plugin: [FOLDER] },
  ])
  await ok("uninstall")
  expect([`${GLOBAL}c`, TUI].map(json)).toEqual([{ plugin: ["other"] }, {}])
})

test("the entry goes where OPENCODE_CONFIG_DIR says, and OpenCode 2 is assumed if none is on PATH", async () => {
  const env = { ...home.env, PATH: "", OPENCODE_CONFIG_DIR: join(home.root, "moved") }
  expect((await logbook(["install"], { env })).stderr).toContain("OpenCode is not on PATH")
  expect(json(join(home.root, "moved/opencode.json"))).toEqual({ plugins: [FOLDER] })
})

test("one entry serves both versions side by side", async () => {
  onPath("opencode", "1.19.5")
  onPath("opencode2", "2.2.5")
  expect(await ok("install")).toContain("for OpenCode 1.19.5 and 2.2.5")
  expect([GLOBAL, TUI].map(json)).toEqual([{ plugin: [FOLDER] }, { plugin: [FOLDER] }])
})

test("a project's own entry is updated, gets no global one beside it, and goes only with --project", async () => {
  write(OWN, { plugins: [OLD] })
  expect(await ok("install")).toContain("not for all projects")
  expect([json(OWN), fs.existsSync(GLOBAL)]).toEqual([{ plugins: [PORTABLE] }, false])
  expect(await ok("uninstall")).toBe(`No global config lists Logbook.\nIt is still listed in ${OWN}\n`)
  await ok("uninstall", "--project")
  expect(json(OWN)).toEqual({})
  await ok("install", "--project")
  expect([json(OWN), fs.existsSync(GLOBAL)]).toEqual([{ plugins: [PORTABLE] }, false])
})

test("a project's first option brings the global ones along, and inherits the one that may be a secret", async () => {
  const options = { handoff: false, notify: { url: "https://ntfy.sh/secret" } }
  write(GLOBAL, { plugins: [{ package: FOLDER, options }] })
  await ok("config", "--project", "autoContinue", "true")
  const own = { handoff: false, notify: "inherit", autoContinue: true }
  expect(json(OWN)).toEqual({ plugins: [{ package: PORTABLE, options: own }] })
  expect(await ok("config", "notify.url")).toBe(`${options.notify.url}\n`)
  expect((await run("config", "sidebar", "false")).stderr).toContain(`${OWN} has options of its own`)
  expect(json(GLOBAL).plugins[0].options).toEqual({ ...options, sidebar: false })
  expect(await ok("config", "sidebar")).toBe("true\n")
  await ok("config", "--project", "notify.url", "https://ntfy.sh/own")
  expect(json(OWN).plugins[0].options.notify).toEqual({ url: "https://ntfy.sh/own" })
})

test("options are read with their defaults, set as JSON or text, and unset", async () => {
  write(GLOBAL, { plugins: [{ package: FOLDER, options: { maxCost: 5 } }] })
  await ok("config", "notify.url", "{env:TOPIC}")
  await ok("config", "notify.command", '["say", "hello"]')
  expect(read(GLOBAL)).toContain('"{env:TOPIC}"')
  const all = JSON.parse(await ok("config", "--json"))
  expect(Object.keys(all)).toEqual(OPTION_KEYS)
  expect(all).toMatchObject({ handoff: true, "notify.command": ["say", "hello"], "notify.after": 15 })
  expect(await ok("config")).toMatch(/^handoff +true \(default\)$.*^notify.url +https:\/\/ntfy.sh\/t$/ms)
  await ok("config", "--unset", "maxCost")
  await ok("config", "--unset", "notify")
  expect(json(GLOBAL)).toEqual({ plugins: [FOLDER] })
})

test.each([
  [["maxCost", "5"], 'There is no option "maxCost"'],
  [["autoContinue", "yes"], 'autoContinue takes false or true, not "yes"'],
  [["budget", "plenty"], "plenty"],
  [["notify.url", "ntfy.sh/t"], "must be a URL"],
  [["notify.url", "{env:NOWHERE}"], "NOWHERE is not set in this shell"],
  [["notify.after", "-1"], "takes seconds"],
  [["--unset", "notify.url"], "notify needs a url or a command"],
])("config %j is refused, and nothing is written", async (args, reason) => {
  const options = { notify: { url: "https://ntfy.sh/t", after: "soon" } }
  const before = read(write(GLOBAL, { plugins: [{ package: FOLDER, options }] }))
  expect(await run("config", ...args)).toMatchObject({ code: 64, stderr: expect.stringContaining(reason) })
  expect(read(GLOBAL)).toBe(before)
})

test.each([
  [OWN, '{\n"plugins": [\n}', "line 3 is not valid JSON"],
  [OWN, '{"plugins": "other"}', "is not a list"],
  [OWN, Buffer.from("\ufeff{}", "utf16le"), "is not UTF-8"],
  [join(project, ".opencode/plugins/mine/package.json"), { name: "opencode-logbook" }, "already holds Logbook"],
])("install refuses fault %# before it writes anything", async (file, content, reason) => {
  write(GLOBAL, { plugins: [OLD] })
  write(file, content)
  expect(await run("install")).toMatchObject({ code: 64, stderr: expect.stringContaining(reason) })
  expect(json(GLOBAL)).toEqual({ plugins: [OLD] })
})

test("install names what still keeps the plugin from working", async () => {
  write(OWN, { plugins: ["-logbook", "opencode2-todo"] })
  expect((await run("install")).stderr).toMatch(/turns Logbook off.*opencode2-todo is still installed/s)
})

test("a shell completes the commands and the options", async () => {
  expect(await ok("complete", "--", "")).toMatch(/^install\t.*^uninstall\t.*^config\t/ms)
  expect(await ok("complete", "--", "config", "notify.u")).toStartWith("notify.url")
})

test("the copy keeps apart two versions of a dependency, and leaves out what only developers need", () => {
  const root = join(home.root, "tree")
  const put = (folder, manifest) => write(join(root, folder, "package.json"), manifest)
  put(".", { dependencies: { a: "*", b: "*" } })
  put("node_modules/a", { dependencies: { b: "*" } })
  const [nested, top] = [put("node_modules/a/node_modules/b", {}), put("node_modules/b", {})]
  put("node_modules/linter", {})
  expect(Object.fromEntries(packageFiles(root))).toEqual({
    "/node_modules/opencode-logbook/package.json": join(root, "package.json"),
    "/node_modules/a/package.json": join(root, "node_modules/a/package.json"),
    "/node_modules/a/node_modules/b/package.json": nested,
    "/node_modules/b/package.json": top,
  })
})
