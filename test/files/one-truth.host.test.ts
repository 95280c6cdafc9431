// Every view shows a plan as its file has it, also one that changed while no host ran.
import { expect, test } from "bun:test"
import { join } from "node:path"
import { logbook, startLogbook } from "../harness/cli.ts"
import { scratchHome } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { until } from "../harness/until.ts"
import { done, open, planFile } from "./support.ts"

/** The bytes of every file below a folder. */
async function contentsOf(folder) {
  const names = [...new Bun.Glob("**").scanSync(folder)].sort()
  return Promise.all(names.map(async (name) => [name, await Bun.file(join(folder, name)).text()]))
}

test("a box that is added while no host runs is seen by every command, and none writes", async () => {
  const home = scratchHome()
  const host = await startHost({ home })
  const spec = planFile(host.project, "- [ ] Write the parser\n")
  const id = await host.create()
  await host.run(id, [open(spec.name), done("T1")]).finally(() => host.stop())
  const options = { env: home.env, cwd: host.project }
  const run = (...args) => logbook(args, options)
  const watcher = startLogbook(["--watch", "--json"], options)
  try {
    await until(() => watcher.events().length > 0)
    expect(watcher.events()[0].sessions[0].plan).toMatchObject({ done: 1, total: 1 })
    const stored = await contentsOf(join(home.planFile(id), ".."))
    spec.save(`${spec.read()}- [ ] Add tests\n`)

    await until(() => watcher.events().at(-1).session?.plan.total === 2)
    for (const command of ["tasks", "show", "summary"]) {
      expect([command, JSON.stringify(JSON.parse((await run(command, id, "--json")).stdout))]).toEqual([
        command,
        expect.stringContaining("Add tests"),
      ])
    }
    for (const runtime of [process.execPath, "node"]) {
      const { stdout } = await logbook(["--json"], { ...options, runtime })
      expect(JSON.parse(stdout)[0].plan).toMatchObject({ done: 1, total: 2, open: 1 })
    }
    expect((await run("wait", id, "--require-done")).code).toBe(4)
    expect(await contentsOf(join(home.planFile(id), ".."))).toEqual(stored)
  } finally {
    await watcher.stop()
    home.remove()
  }
})
