import { beforeAll } from "bun:test"
import { join } from "node:path"
import { write } from "../harness/home.ts"
import { PLUGIN } from "../harness/plugin.ts"
import { KEYS } from "../harness/terminal.ts"
import { until } from "../harness/until.ts"
import { planned } from "../host/helpers.ts"

/** ctrl+x l. Typing `/sessions` draws the list of commands anew for each letter. */
const SESSION_LIST = "\x18l"

/** One real TUI for the tests around it, which each move it to a session of their own. */
export function useTUI(host) {
  const titles = new Map()
  const newTitle = () => `S-${crypto.randomUUID().slice(0, 8)}`
  const tui = {
    async slash(name) {
      tui.type(`/${name}`)
      await tui.shows(new RegExp(`/${name} {2,}\\w`))
      tui.type(KEYS.enter)
    },

    /** Moves to a session through the host's own list of them. */
    async go(id) {
      // OpenCode 1 draws a session's messages over a toast that was there before them, and over those that replace it.
      if (host.version === 1) await tui.hides(/ {10}┃ +┃/)
      // Once this newer session has left the list, the filter has been applied.
      const [title, decoy] = [titles.get(id), newTitle()]
      await host.create({ title: decoy })
      tui.type(SESSION_LIST)
      await tui.shows(decoy)
      tui.type(title)
      await tui.hides(decoy)
      await tui.shows(new RegExp(`Sessions[\\s\\S]*${title}[\\s\\S]*${title}`))
      tui.type(KEYS.enter)
      await tui.shows(new RegExp(`\n.{110,}${title}`))
    },

    /** Moves to a new session, with this plan if one is given. */
    async open(tasks) {
      const title = newTitle()
      const id = await (tasks ? planned(host, tasks, { title }) : host.create({ title }))
      titles.set(id, title)
      await tui.go(id)
      // The messages may come after the plan, and the host's block about them then moves ours from under a click.
      if (tasks) await tui.shows("Make a plan.")
      return id
    },

    /** Our block in the sidebar, from its header to the next blank row. */
    block() {
      const rows = tui.lines()
      const top = rows.findIndex((row) => /[▼▶] Tasks/.test(row))
      if (top < 0) return []
      const left = rows[top].search(/[▼▶] Tasks/)
      const below = rows.slice(top).map((row) => row.slice(left).trimEnd())
      return below.slice(0, below.indexOf(""))
    },

    /** Waits until `check` passes for the block: a toast may cover it, and a first frame is laid out on a guess. */
    async blockPasses(check) {
      let failure
      const passes = () => {
        try {
          check(tui.block())
          return true
        } catch (error) {
          failure = error
        }
      }
      await until(passes, () => `the block to be right: ${failure.message}\n${tui.text()}`)
    },
  }
  beforeAll(async () => {
    const attention = { enabled: true, notifications: true, sound: false }
    if (host.version === 1) {
      write(join(host.home.config, "tui.json"), { plugin: [PLUGIN], attention })
      write(join(host.home.env.XDG_STATE_HOME, "opencode/kv.json"), { animations_enabled: false })
    } else write(join(host.home.config, "cli.json"), { attention, animations: false })
    Object.assign(tui, host.tui(await host.create(), { env: { OPENTUI_NOTIFICATION_PROTOCOL: "osc777" } }))
    await tui.shows("ctrl+p")
  })
  return tui
}
