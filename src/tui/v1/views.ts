// OpenCode 1 has no RPC between a plugin's halves, so here the TUI half opens the same files as the server half.
import type { TuiPluginApi, TuiPluginMeta } from "@opencode-ai/plugin/tui"
import { App } from "../../app/app.ts"
import { readOptions, type Settings } from "../../app/options.ts"
import type { Views } from "../../app/views.ts"
import { watchFolder } from "../../common/watch.ts"
import { TurnedOff } from "../kit/feed.ts"
import { forwardViews } from "../kit/forward-views.ts"
import { createEffect, on, onCleanup } from "../kit/runtime.ts"
import type { Screen } from "../kit/screen.ts"

export function localViews(api: TuiPluginApi, { spec }: TuiPluginMeta): Pick<Screen, "views" | "onChange"> {
  const listeners = new Set<(sessionID?: string) => void>()
  const changed = (sessionID?: string): void => {
    for (const listener of listeners) listener(sessionID)
  }

  /** The options are those of the server half's entry in the config. */
  function settings(): Settings | undefined {
    const entries = (api.state.config.plugin ?? []).map((entry) => (typeof entry === "string" ? [entry] : entry))
    const entry = entries.find(([name]) => name === spec) ?? entries.find(([name]) => /logbook/i.test(String(name)))
    const read = readOptions(entry?.[1])
    return api.state.ready && read.options.enabled ? read : undefined
  }

  let views: Views | undefined
  createEffect(
    on([settings, () => api.state.path.directory], ([now, directory]) => {
      const app = now && new App(directory, now)
      views = app?.views
      app?.events.on("plan.changed", ({ sessionID }) => changed(sessionID))
      if (app) onCleanup(app.plans.watch())
      if (app?.research) onCleanup(watchFolder(app.research.folder, () => changed()))
      changed()
    }),
  )

  return {
    views: forwardViews(async (name, input) => {
      if (!views) throw new TurnedOff("Logbook is turned off.")
      return views[name](input as never)
    }),
    onChange(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}
