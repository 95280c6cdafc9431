// Gives our parts their places in OpenCode 1's TUI. It has no panels, so ours are pages of their own.
import type { TuiPluginApi, TuiPluginMeta } from "@opencode-ai/plugin/tui"
import { box } from "../kit/elements.ts"
import { createEffect, createRoot, onCleanup } from "../kit/runtime.ts"
import { PANEL_PREFIX, PANELS } from "../kit/screen.ts"
import { createParts } from "../parts.ts"
import { pageToast } from "./page-toast.ts"
import { screenOf } from "./screen.ts"

/** Between the host's Context block and its own todo list. */
const SIDEBAR_ORDER = 150

export async function tui(api: TuiPluginApi, _options: unknown, meta: TuiPluginMeta): Promise<void> {
  createRoot((dispose) => {
    api.lifecycle.onDispose(dispose)
    const toast = pageToast()
    const screen = screenOf(api, meta, toast.show)
    const parts = createParts(screen)
    for (const [index, block] of parts.blocks.entries()) {
      api.slots.register({
        order: SIDEBAR_ORDER + index,
        slots: {
          sidebar_content: (_: unknown, props: { session_id: string }) =>
            box({ children: block(() => props.session_id) }),
        },
      })
    }
    api.slots.register({
      slots: { app_bottom: () => box({ flexShrink: 0, children: parts.statusLine(screen.current) }) },
    })

    api.route.register(
      PANELS.map((name) => ({
        name: PANEL_PREFIX + name,
        render({ params }) {
          const sessionID = String(params?.sessionID)
          const panel = parts.panel(name, {
            sessionID,
            close: () => api.route.navigate("session", { sessionID }),
            bind(keys) {
              const bindings = keys.map(([key, run]) => ({ key, cmd: () => void run() }))
              onCleanup(api.keymap.registerLayer({ mode: "base", priority: 10, bindings }))
            },
          })
          return box({ flexGrow: 1, flexBasis: 0, children: [panel, toast.element(screen)] })
        },
      })),
    )

    createEffect(() => {
      const commands = parts.commands().map(({ name, title }) => ({
        name: PANEL_PREFIX + name,
        title,
        category: "Logbook",
        namespace: "palette",
        slashName: name,
        run: () => parts.open(name),
      }))
      onCleanup(api.keymap.registerLayer({ commands }))
    })
  })
}
