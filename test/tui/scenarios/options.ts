import { expect, test } from "bun:test"
import { KEYS } from "../../harness/terminal.ts"
import { planned } from "../../host/helpers.ts"

export function options(host, shared) {
  /** A new terminal on a session with a plan, after a restart with these options. */
  async function openWith(options, sessionID) {
    await Promise.all([shared.close(), host.kill()])
    host.configure({ options })
    await host.launch()
    return host.tui(sessionID)
  }

  test("sidebar: false leaves the panel, a wrong option is named, and enabled: false leaves nothing", async () => {
    const id = await planned(host)
    const hidden = await openWith({ sidebar: false, colour: "red" }, id)
    await hidden.shows(/There is no option "colour"/)
    await hidden.shows("Done.")
    hidden.type("/tasks")
    expect(await hidden.shows("Open the plan")).not.toContain("Tasks 0/3")
    hidden.type(KEYS.enter)
    await hidden.shows("[~] T1 Write the parser")
    await hidden.close()

    const off = await openWith({ enabled: false }, id)
    await off.shows("Done.")
    off.type("/tasks")
    expect(await off.shows("No matching")).not.toContain("Tasks 0/3")
  })
}
