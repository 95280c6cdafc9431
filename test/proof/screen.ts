// The sidebar and the panel tell the standings apart without colour, and follow another session's edit.
import { expect, test } from "bun:test"
import { checked, done, writeFile } from "../checks/support.ts"
import { setPlan, task, useProject } from "../host/helpers.ts"
import { sessionIn } from "./support.ts"

export function screen(shared) {
  const host = useProject(shared)

  test("a task is proven, then has passed earlier, and then fails", async () => {
    const session = await sessionIn(host, host.project)
    await session.play([setPlan(checked("T1", "test ! -e broken"), task("T2", "Write docs")), done("T1")])
    const terminal = host.tui(session.id)
    await terminal.shows(/\[✓\] T1 Task T1 +proven/)

    await (await sessionIn(host, host.project)).play(writeFile("broken"))
    await terminal.shows(/\[x\] T1 Task T1 +✓ earlier/)
    expect(terminal.text()).not.toContain("proven")

    await session.cli("verify", session.id, "--yes")
    await terminal.shows(/\[✗\] T1 Task T1.*\n.*check failed \(exit 1\)/)
    await terminal.click("T1 Task T1")
    await terminal.shows("T1 failing")
    await terminal.shows("test ! -e broken (the agent's)")
    await terminal.close()
  })
}
