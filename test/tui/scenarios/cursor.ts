import { expect, test } from "bun:test"
import { join } from "node:path"
import { write } from "../../harness/home.ts"
import { planned } from "../../host/helpers.ts"

/** From 0 for black to 255 for white. */
function brightnessBehind(tui, text) {
  const row = tui.lines().findIndex((line) => line.includes(text))
  const { active } = tui.screen.buffer
  const rgb = active
    .getLine(active.viewportY + row)
    .getCell(tui.lines()[row].indexOf(text))
    .getBgColor()
  return ((rgb >> 16) + ((rgb >> 8) & 255) + (rgb & 255)) / 3
}

/** It leaves the light theme on for later terminals. */
export function cursor(host) {
  test("the panel's cursor stands out in the light theme, by a sign and by its background", async () => {
    if (host.version === 1)
      write(join(host.home.env.XDG_STATE_HOME, "opencode/kv.json"), {
        theme_mode_lock: "light",
        animations_enabled: false,
      })
    else write(join(host.home.config, "cli.json"), { theme: { mode: "light" }, animations: false })
    const tui = host.tui(await planned(host))
    await tui.click("T2 Add tests")
    await tui.shows("❯ [ ] T2 Add tests")
    const [selected, other] = ["T2 Add tests", "T3 Write docs"].map((text) => brightnessBehind(tui, text))
    expect(other).toBeGreaterThan(220)
    expect(other - selected).toBeGreaterThan(20)
    await tui.close()
  })
}
