// The package as people install it. Under node_modules, the hosts and Node treat its TypeScript differently.
import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { cpSync } from "node:fs"
import { join } from "node:path"
import { ROOT, scratchHome, write } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { pack, startRegistry } from "../harness/registry.ts"
import { KEYS } from "../harness/terminal.ts"
import { PLAN, planBecomes, planned, update } from "../host/helpers.ts"

const registry = startRegistry()
const home = scratchHome()
const specs = {}

async function run(command, cwd = home.root) {
  const child = Bun.spawn(command, { cwd, env: { ...home.env, ...registry.env }, stdout: "pipe", stderr: "pipe" })
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}:\n${stderr}`)
  return stdout.trim()
}

beforeAll(async () => {
  specs["a tarball"] = pack(home)

  // The working tree, not the last commit.
  const files = await run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], ROOT)
  for (const file of files.split("\n")) cpSync(join(ROOT, file), join(home.root, "repository", file))
  specs["a git URL"] = `git+file://${home.project("repository")}`
})
afterAll(() => {
  registry.stop()
  home.remove()
})

async function withHost(settings, use) {
  const host = await startHost(settings)
  try {
    await use(host)
  } finally {
    await host.stop()
  }
}

describe.each([
  [2, "a tarball"],
  [2, "a git URL"],
  [1, "a git URL"],
])("OpenCode %d, from %s", (version, source) => {
  test("the sidebar shows the rows, follows a second update and takes a click", () =>
    withHost({ version, plugin: specs[source], env: registry.env }, async (host) => {
      const id = await planned(host)
      expect(host.plan(id)).toEqual(PLAN)
      const tui = host.tui(id)
      await tui.shows("[~] T1 Write the parser")
      await host.run(id, [update("T1", "done")])
      await tui.shows("[x] T1 Write the parser")
      await tui.click("▼ Tasks")
      await tui.shows("▶ Tasks 1/3")
    }))
})

test("a TUI with another home shows and edits the server's plan", () =>
  withHost({ env: registry.env }, async (host) => {
    write(join(home.config, "cli.json"), { plugins: [specs["a tarball"]] })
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
