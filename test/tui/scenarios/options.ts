import { expect, test } from "bun:test"
import { write } from "../../harness/home.ts"
import { PLUGIN } from "../../harness/plugin.ts"
import { KEYS } from "../../harness/terminal.ts"
import { PLAN, projectWith } from "../../host/helpers.ts"

export function options(host) {
  /** A new terminal on a session with a plan, in a project with these options. */
  async function openWith(options) {
    const own = projectWith(host, { plugin: PLUGIN, options })
    const id = await own.create()
    write(host.home.planFile(id), PLAN)
    await own.run(id)
    return own.tui(id)
  }

  test("sidebar: false leaves the panel, a wrong option is named, and enabled: false leaves nothing", async () => {
    const hidden = await openWith({ sidebar: false, colour: "red" })
    await hidden.shows(/There is no option "colour"/)
    await hidden.shows("Done.")
    hidden.type("/tasks")
    expect(await hidden.shows("Open the plan")).not.toContain("Tasks 0/3")
    hidden.type(KEYS.enter)
    await hidden.shows("[~] T1 Write the parser")
    await hidden.close()

    const off = await openWith({ enabled: false })
    await off.shows("Done.")
    off.type("/tasks")
    expect(await off.shows("No matching")).not.toContain("Tasks 0/3")
    await off.close()
  })
}
