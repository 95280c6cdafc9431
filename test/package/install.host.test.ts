// The package as people install it. Under node_modules, the hosts and Node treat its TypeScript differently.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { shellWord } from "../../src/common/shell-word.ts"
import { logbookCommand } from "../harness/cli.ts"
import { ROOT, scratchHome, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { pack, startRegistry } from "../harness/registry.ts"
import { KEYS } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { lastRound, PLAN, planBecomes, planned, toolNames, update } from "../host/helpers.ts"

const registry = startRegistry()
const home = scratchHome()
const specs = {}

async function run(command, cwd = home.root, env = home.env) {
  const child = Bun.spawn(command, { cwd, env: { ...env, ...registry.env }, stdout: "pipe", stderr: "pipe" })
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}:\n${stderr}`)
  return stdout.trim()
}

beforeAll(async () => {
  specs["a tarball"] = pack(home)

  // The working tree, not the last commit. It is cloned many times, and the tests are half of it.
  const files = await run(["git", "ls-files", "--cached", "--others", "--exclude-standard", ":!test"], ROOT)
  for (const file of files.split("\n")) cpSync(join(ROOT, file), join(home.root, "repository", file))
  specs["a git URL"] = `git+file://${home.project("repository")}`
})
afterAll(() => {
  registry.stop()
  home.remove()
})

async function withHost(settings, use) {
  const host = await startHost({ ...settings, watchesFiles: true })
  try {
    await use(host)
  } finally {
    await host.stop()
  }
}

async function sidebarWorks(host) {
  const id = await planned(host)
  expect(host.plan(id)).toEqual(PLAN)
  const tui = host.tui(id)
  await tui.shows("[~] T1 Write the parser")
  await host.run(id, [update("T1", "done")])
  await tui.shows("[x] T1 Write the parser")
  await tui.click("▼ Tasks")
  await tui.shows("▶ Tasks 1/3")
  return tui
}

/** Gives a copy of the package another title for its sidebar, and puts that word in its `tasks` tool too. */
function mark(folder, word) {
  const change = (file, from, to) =>
    write(join(folder, file), readFileSync(join(folder, file), "utf8").replace(from, to))
  change("src/tui/tasks/block.ts", /foldableTitle\("\w+"/, `foldableTitle("${word}"`)
  change("src/app/tools/tasks.ts", "Keep the plan", `${word}. Keep the plan`)
}

function inShell({ home: { root, env }, project }, command, cwd = project) {
  const own = {
    PATH: `${join(root, "bin")}:${env.PATH}`,
    npm_config_prefix: root,
    npm_config_cache: join(home.root, ".npm"),
  }
  return run(["sh", "-c", command], cwd, { ...env, ...own })
}

function putOnPath({ home: { root }, binary }) {
  mkdirSync(join(root, "bin"))
  symlinkSync(binary, join(root, "bin/opencode"))
}

/** Plays turns until the tools that the model is offered are as wanted. */
const offers = (host, isWanted) =>
  until(async () => {
    const id = await host.create()
    await host.run(id)
    return isWanted(lastRound(host, id))
  })
const marked = (word) => (round) => JSON.stringify(round.tools).includes(`${word}. Keep the plan`)

/** A host that lists the git URL, for tests that follow on from each other. */
function useInstalled(version) {
  const host = {}
  beforeAll(async () => {
    const settings = { plugin: specs["a git URL"], env: registry.env, watchesFiles: true }
    Object.assign(host, await startHost({ version, service: version === 2, ...settings }))
    putOnPath(host)
  })
  afterAll(() => host.stop?.())
  return host
}

const SIDEBAR_WORKS = "the sidebar shows the rows, follows a second update and takes a click"

test(`on OpenCode 2, from a tarball, ${SIDEBAR_WORKS}`, () =>
  withHost({ plugin: specs["a tarball"], env: registry.env }, async (host) => void (await sidebarWorks(host))))

describe("on OpenCode 2's service, from a git URL", () => {
  const host = useInstalled(2)
  const modules = () => join(host.home.root, "lib/node_modules")
  let tui

  test(SIDEBAR_WORKS, async () => {
    tui = await sidebarWorks(host)
  })

  test("npm run setup takes the entry over, also after npm was killed", async () => {
    const left = write(join(modules(), ".opencode-logbook-AbCd1234/package.json"), {})
    expect(await inShell(host, "npm run setup", join(home.root, "repository"))).toContain("Wrote")
    expect(existsSync(left)).toBe(false)
    expect(await inShell(host, "logbook doctor")).toMatch(/listed once.*both version/s)
  })

  test.each(["First", "Second"])("the running service and terminal take the update %s", async (word) => {
    mark(join(modules(), "opencode-logbook"), word)
    await inShell(host, "logbook install")
    await offers(host, marked(word))
    await tui.shows(`▶ ${word} 1/3`)
  })

  test("the running service takes a project's option, and an uninstall", async () => {
    await inShell(host, "logbook config --project todowrite false")
    await offers(host, (round) => marked("Second")(round) && !toolNames(round).includes("todowrite"))
    await inShell(host, "logbook uninstall && logbook uninstall --project")
    await offers(host, (round) => !toolNames(round).includes("tasks"))
  })
})

describe("on OpenCode 1, from a git URL", () => {
  const host = useInstalled(1)
  const logbook = (...args) => inShell(host, logbookCommand(args).map(shellWord).join(" "))

  test(SIDEBAR_WORKS, async () => {
    await (await sidebarWorks(host)).close()
  })

  test("logbook install takes both entries over, and a project's entry loads the same", async () => {
    await host.kill()
    expect(await logbook("install")).toMatch(/for OpenCode 1.*Wrote .*opencode.json.*Wrote .*tui.json/s)
    await logbook("config", "--project", "research", "false")
    await host.launch()
    const id = await planned(host)
    expect(toolNames(lastRound(host, id))).not.toContain("research_log")
    const tui = host.tui(id)
    await tui.shows("Tasks 0/3")
    await host.run(id, [update("T1", "done")])
    await tui.shows("Tasks 1/3")
  })
})

test("a TUI with another home shows and edits the server's plan", () =>
  withHost({ env: registry.env }, async (host) => {
    await run(logbookCommand(["install"]), home.root, { ...home.env, PATH: "" })
    renameSync(join(home.config, "opencode.json"), join(home.config, "cli.json"))
    const id = await planned(host)
    const tui = host.tui(id, { env: home.env })
    await tui.click("T2 Add tests")
    await tui.shows("esc close")
    tui.type(` ${KEYS.escape}`)
    await planBecomes(host, id, ["T1 in_progress", "T2 done", "T3 pending"])
    await tui.shows("[x] T2 Add tests")
    expect(await Bun.file(home.planFile(id)).exists()).toBe(false)
  }))

test.each(["a tarball", "a git URL"])("npm installs the command and the adapter from %s", async (source) => {
  const folder = home.project(source.replaceAll(" ", "-"))
  write(join(folder, "package.json"), {})
  await run(["npm", "install", specs[source]], folder)
  write(home.planFile("ses_installed"), PLAN)
  const command = join(folder, "node_modules/.bin/logbook")
  for (const runtime of [[], [process.execPath]]) {
    expect(JSON.parse(await run([...runtime, command, "tasks", "installed", "--json"]))).toEqual(PLAN)
  }
  const program = write(
    join(folder, "program.mjs"),
    `import * as adapter from "opencode-logbook/sessions"
     import { Logbook } from "opencode-logbook/rpc"
     console.log(Object.keys(adapter).sort().join(), adapter.match(["npx", "opencode-ai"]), Logbook.id)`,
  )
  for (const runtime of ["node", process.execPath]) {
    expect(await run([runtime, program])).toBe(
      "binary,describe,discover,launcher,list,match,name,resume,watch true logbook",
    )
  }
})
