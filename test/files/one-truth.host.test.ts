// Every view shows a plan as its file has it, whatever git, a person or the disk has done meanwhile.
import { describe, expect, test } from "bun:test"
import { join } from "node:path"
import { taskKeys } from "../../src/plan/history/identity.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { logbook, startLogbook } from "../harness/cli.ts"
import { runGit } from "../harness/git.ts"
import { scratchHome } from "../harness/home.ts"
import { startHost } from "../harness/host.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { update, useHost } from "../host/helpers.ts"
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

describe.each([2, 1])("OpenCode %i", (version) => {
  const host = useHost({ version })
  const git = (...args) => runGit(host.project, ...args)
  function recorded(id) {
    const { tasks, changes, unrecorded } = readPlan(id, host.home.env)
    return !unrecorded && { tasks, keys: Object.fromEntries(taskKeys(changes)) }
  }

  const moves = {
    "a stash": [() => git("stash", "-u"), () => git("stash", "pop")],
    "another branch": [
      (spec) => {
        git("add", "-A")
        git("commit", "-m", "Plan more")
        git("checkout", "-b", "other")
        spec.save("- [ ] T001 Paint the shed\n- [ ] Buy a ladder\n")
        git("commit", "-am", "Plan other work")
      },
      () => git("checkout", "-"),
    ],
  }
  test.each(Object.keys(moves))(
    "after %s and back, tasks have their keys and what only the session kept",
    async (name) => {
      const spec = planFile(host.project, "- [ ] T001 Write the parser\n")
      git("add", "-A")
      git("commit", "-m", "Plan")
      spec.save(`${spec.read()}- [ ] T002 Add tests\n- [ ] Tune the cache\n`)
      const id = await host.create()
      await host.run(id, [
        open(spec.name),
        update("T001", "in_progress", { check: "test -f README.md" }),
        update("T002", "blocked", { note: "No runner yet", check: "npm test" }),
        call("tasks", { update: [{ summary: "Write the docs", priority: "high" }] }),
      ])
      const before = recorded(id)
      expect(before.tasks.map(({ check }) => check)).toEqual(["test -f README.md", "npm test", undefined, undefined])

      const [leave, comeBack] = moves[name]
      leave(spec)
      await until(() => recorded(id).tasks?.length < 4)
      comeBack()
      await until(() => recorded(id).tasks?.length === 4)
      await host.run(id)
      expect(recorded(id)).toEqual(before)
      // The check is still the agent's own, so it may change it.
      await host.run(id, [update("T002", "pending", { check: "npm run test:unit" })])
      expect(host.plan(id)[1].check).toBe("npm run test:unit")
    },
  )
})
