// Each set-up is given to a real OpenCode and to `doctor`, which must agree on whether Logbook loads.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { shellWord } from "../../src/common/shell-word.ts"
import { logbook } from "../harness/cli.ts"
import { scratchHome, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { skipInstall } from "../harness/v1.ts"

/** A package with Logbook's name and id. It only leaves a mark in the directory that it is loaded for. */
function writePackage(folder, version = "0.0.1") {
  write(join(folder, "package.json"), { name: "opencode-logbook", version, type: "module", exports: "./index.js" })
  write(
    join(folder, "index.js"),
    `import { writeFileSync } from "node:fs"
     const mark = (directory) => writeFileSync(directory + "/loaded", "${version}")
     export default {
       id: "logbook",
       setup: (context) => mark(context.location.directory),
       server: async ({ directory }) => (mark(directory), {}),
     }`,
  )
  return folder
}

const list = (...specs) => ({ plugin: specs })
const PACKAGE = Symbol("a copy of the package")

// Paths are relative to the home. The project is the repository `above/project`.
const SET_UPS = [
  ["nothing", () => ({}), []],
  ["the global config", (spec) => ({ ".config/opencode/opencode.jsonc": list(spec) }), [1, 2]],
  [
    "the global config.json",
    (spec) => ({ ".config/opencode/config.json": list(spec) }),
    [1],
    "does not read that file",
  ],
  ["a config above the repository", (spec) => ({ "above/opencode.json": list(spec) }), [2], "does not read that file"],
  ["the project's .opencode", (spec) => ({ "above/project/.opencode/opencode.json": list(spec) }), [1, 2]],
  ["the key plugins", (spec) => ({ "above/project/opencode.json": { plugins: [spec] } }), [2], "OpenCode 1 ignores"],
  ["a package in plugins/", () => ({ "above/project/.opencode/plugins/mine": PACKAGE }), [2], "only single files"],
  ["an entry point", (spec) => ({ "above/project/opencode.json": list(`${spec}/index.js`) }), [1], "only a folder"],
  ["a variable", () => ({ "above/project/opencode.json": list("{env:HOME}/package") }), [1, 2]],
  ["a path from ~", () => ({ "above/project/opencode.json": list("~/package") }), [1, 2]],
]
const SWITCHES = [
  ["turned off by the project", (spec) => [[spec], ["-logbook"]], false],
  ["turned off with all others", (spec) => [[spec], ["-*", "opencode.*"]], false],
  ["turned on again by its listing", (spec) => [["-logbook"], [spec]], true],
  ["turned on again by its id", (spec) => [[spec, "-logbook"], ["logbook"]], true],
]

function useComparison(version, variables = () => ({})) {
  const home = scratchHome()
  const env = variables(home)
  const spec = writePackage(join(home.root, "package"))
  let host
  let projects = 0
  beforeAll(async () => {
    host = await startHost({ version, home, env, plugin: false, watchesFiles: true })
    // A list in one global file would hide those in the others from OpenCode 1.
    const file = join(home.config, "opencode.json")
    write(file, { ...JSON.parse(readFileSync(file, "utf8")), plugin: undefined, plugins: undefined })
    // `doctor` asks the program only for its version, which takes OpenCode 1 a second each time.
    const answer = write(join(home.root, "version"), Bun.spawnSync([host.binary, "--version"], home).stdout)
    chmodSync(write(join(home.root, "bin/opencode"), `#!/bin/sh\ncat ${shellWord(answer)}\n`), 0o755)
  })
  afterAll(async () => {
    await host.stop()
    home.remove()
  })

  /** Gives the version that the host loaded, if any, and doctor's findings by their check. */
  async function compare(files) {
    const above = `above${++projects}`
    const directory = home.project(`${above}/project`)
    const paths = Object.entries(files).map(([name, content]) => {
      const path = join(home.root, name.replace(/^above/, above))
      return content === PACKAGE ? writePackage(path) : write(path, content)
    })
    if (existsSync(join(directory, ".opencode"))) skipInstall(join(directory, ".opencode"))
    // OpenCode 1 reads the global configs once.
    if (version === 1) await host.api("PATCH", "/global/config", { username: above })
    await host.run(await host.create({ directory }))
    const mark = join(directory, "loaded")
    const PATH = `${join(home.root, "bin")}:${home.env.PATH}`
    const { stdout } = await logbook(["doctor", "--json"], { env: { ...home.env, ...env, PATH }, cwd: directory })
    const loaded = existsSync(mark) && readFileSync(mark, "utf8")
    for (const path of paths) rmSync(path, { recursive: true })
    return { loaded, ...Object.fromEntries(JSON.parse(stdout).map((finding) => [finding.check, finding])) }
  }
  return { home, spec, compare }
}

describe.each([2, 1])("OpenCode %d", (version) => {
  const { home, spec, compare } = useComparison(version)

  for (const [name, files, loadsOn, reason = "No config lists"] of SET_UPS) {
    test(`with ${name}`, async () => {
      const { loaded, plugin } = await compare(files(spec))
      const loads = loadsOn.includes(version)
      expect([Boolean(loaded), plugin.status]).toEqual([loads, loads ? "ok" : "problem"])
      if (!loads) expect(plugin.message).toContain(reason)
    })
  }

  test.each(version === 2 ? SWITCHES : [])("%s", async (_, lists, loads) => {
    const [plugins, own] = lists(spec)
    const { loaded, plugin } = await compare({
      ".config/opencode/opencode.jsonc": { plugins },
      "above/project/opencode.json": { plugins: own },
    })
    expect([Boolean(loaded), plugin.status]).toEqual([loads, loads ? "ok" : "problem"])
  })

  test("the version that it installed from a git URL is found, though the repository has moved on", async () => {
    writePackage(join(home.root, "repository"), "0.0.7")
    const url = `git+file://${home.project("repository")}`
    writePackage(join(home.root, "repository"), "0.0.8")
    const { loaded, version } = await compare({ "above/project/opencode.json": list(url) })
    expect([loaded, version.status]).toEqual(["0.0.7", "warning"])
    expect(version.message).toStartWith("The plugin is version 0.0.7, and this command is ")
    expect(version.advice).toStartWith("Run `logbook install`")
  })
})

describe.each([2, 1])("OpenCode %d with OPENCODE_CONFIG_DIR", (version) => {
  const { spec, compare } = useComparison(version, ({ root, config }) => {
    skipInstall(join(root, "moved"))
    symlinkSync(join(config, "opencode.json"), join(root, "moved/opencode.json"))
    return { OPENCODE_CONFIG_DIR: join(root, "moved") }
  })

  test("a listing inside it loads, and one in the usual folder only on OpenCode 1", async () => {
    const usual = await compare({ ".config/opencode/opencode.jsonc": list(spec) })
    expect([Boolean(usual.loaded), usual.plugin.status]).toEqual(version === 1 ? [true, "ok"] : [false, "problem"])
    if (version === 2) expect(usual.plugin.message).toEndWith("while OPENCODE_CONFIG_DIR is set.")
    const moved = await compare({ "moved/opencode.jsonc": list(spec) })
    expect([Boolean(moved.loaded), moved.plugin.status]).toEqual([true, "ok"])
  })
})
