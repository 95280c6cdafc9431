// Gives our parts their places in OpenCode 2's TUI.
import type { Plugin } from "@opencode/plugin/tui"
import { keyed } from "../kit/elements.ts"
import { createRoot } from "../kit/runtime.ts"
import { PANEL_PREFIX, type PanelName } from "../kit/screen.ts"
import { createParts } from "../parts.ts"
import { screenOf } from "./screen.ts"

export function setup(ctx: Plugin.Context): Plugin.Cleanup {
  return createRoot((dispose) => {
    const parts = createParts(screenOf(ctx))
    const { slot } = ctx.ui
    for (const block of parts.blocks)
      slot({ append: "sidebar.content", render: (input) => block(() => input.sessionID) })
    slot({ append: "session.composer.top", render: (input) => parts.statusLine(() => input.sessionID) })

    slot({
      append: "session.panel",
      render: (panel) =>
        keyed(
          () => panel.name.startsWith(PANEL_PREFIX) && `${panel.name} ${panel.sessionID}`,
          () =>
            parts.panel(panel.name.slice(PANEL_PREFIX.length) as PanelName, {
              sessionID: panel.sessionID,
              close: panel.close,
              bind: (keys) =>
                ctx.keymap.layer(() => ({
                  enabled: panel.focused,
                  priority: 10,
                  commands: keys.map(([bind, run]) => ({ bind, run: () => void run() })),
                })),
            }),
        ),
    })

    // The keymap can be reached only from inside a slot.
    slot({
      append: "app",
      render() {
        ctx.keymap.layer(() => ({
          mode: "global",
          commands: parts.commands().map(({ name, title }) => ({
            id: PANEL_PREFIX + name,
            title,
            group: "Logbook",
            palette: true,
            slash: { name },
            run: () => parts.open(name),
          })),
        }))
        return null
      },
    })
    return dispose
  })
}
