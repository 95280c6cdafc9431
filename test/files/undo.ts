// The host's undo and redo of a plan that is kept in a file.
import { expect, test } from "bun:test"
import { join } from "node:path"
import { shell, writeFile } from "../checks/support.ts"
import { runGit } from "../harness/git.ts"
import { call } from "../harness/model.ts"
import { until } from "../harness/until.ts"
import { update, useProject } from "../host/helpers.ts"
import { done, open, planFile, SPEC, ticked, work } from "./support.ts"

export function undo(shared) {
  const { version } = shared
  const host = useProject(shared, { config: version === 1 ? { snapshot: true } : { snapshots: true } })

  test("undo and redo leave file, plan and model in agreement", async () => {
    const spec = planFile(host.project)
    const id = await host.create()
    await host.run(id, [open(spec.name), update("T002", "in_progress")], "Open the spec.")
    await host.run(
      id,
      [[writeFile("type.ts"), done("T002")], call("tasks", { update: [{ summary: "Log it" }] })],
      "Add the type.",
    )
    await until(() => work(host.plan(id)).includes("T003 pending"))
    const [after, [, second]] = [spec.read(), await host.prompts(id)]
    const agree = (text, expected) =>
      until(
        () => spec.read() === text && Bun.deepEquals(work(host.plan(id)).slice(1), expected),
        () => `${expected}, not ${work(host.plan(id))} with\n${spec.read()}`,
      )
    const before = ["T002 in_progress", "T003 pending", "T004 pending"]
    await host.undo(id, second)
    await agree(SPEC, before)
    await host.redo(id)
    await agree(after, ["T002 done", "T003 pending", "T004 pending", "T005 pending"])
    await host.wait(id)
    await host.undo(id, second)
    await agree(SPEC, before)
    expect(await host.run(id, [done("T002")])).toEqual(["2/4 done. Now T003."])
  })

  test.each(["the same plan", "no plan"])(
    "undo and redo in a session with %s keep another's ticks and lines",
    async (has) => {
      const spec = planFile(host.project)
      const [undoer, other] = [await host.create(), await host.create()]
      await host.run(other, [open(spec.name)])
      const hasPlan = has === "the same plan"
      const own = hasPlan ? ticked(SPEC, "T002") : SPEC.replace("# Refunds", "# Refunds, at last")
      await host.run(undoer, hasPlan ? [open(spec.name)] : [])
      await host.run(undoer, [hasPlan ? done("T002") : writeFile(spec.name, own)], "Change it.")
      await host.run(other, [update("T003", "done"), call("tasks", { update: [{ summary: "Log it" }] })])
      const agree = (text, ...ids) => {
        const expected = `${ticked(text, ...ids)}- [ ] T005 Log it\n`
        const isDone = (id) => work(host.plan(other)).includes(`${id} done`)
        return until(
          () =>
            spec.read() === expected &&
            ["T002", "T003", "T004"].every((id) => isDone(id) === expected.includes(`[x] ${id}`)),
          () => `${expected}, not ${work(host.plan(other))} with\n${spec.read()}`,
        )
      }
      await host.undo(undoer, (await host.prompts(undoer))[1])
      await agree(SPEC, "T003")
      await host.run(other, [update("T004", "done")])
      await host.redo(undoer)
      await agree(own, "T003", "T004")
    },
  )

  test("a plan follows git mv, and the undo of that", async () => {
    const spec = planFile(host.project)
    const moved = join(host.project, spec.name.replace(".md", ".old.md"))
    runGit(host.project, "add", spec.name)
    runGit(host.project, "commit", "-m", "Plan")
    const id = await host.create()
    await host.run(id, [open(spec.name)])
    const [, tick] = await host.run(id, [[shell(host, `git mv ${spec.name} ${moved}`), done("T002")]], "Archive it.")
    expect([tick, await Bun.file(moved).text()]).toEqual(["2/4 done. Now T003.", ticked(SPEC, "T002")])
    // OpenCode 1's undo of a rename takes the new file away, and does not bring the old one back.
    if (version === 1) return
    await host.undo(id, (await host.prompts(id))[1])
    await host.run(id, [done("T003")])
    expect(spec.read()).toBe(ticked(SPEC, "T003"))
  })
}
