// Git takes a plan's file away for a while.
import { expect, test } from "bun:test"
import { taskKeys } from "../../src/plan/history/identity.ts"
import { readPlan } from "../../src/plan/reader.ts"
import { runGit } from "../harness/git.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { update, useProject } from "../host/helpers.ts"
import { open, planFile } from "./support.ts"

export function gitMoves(shared) {
  const host = useProject(shared)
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
}
