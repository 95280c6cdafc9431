// OpenCode 2's TUI as a `Screen`. All data comes over RPC, so the server may be on another machine.
import type { Plugin } from "@opencode/plugin/tui"
import type { Views } from "../../app/views.ts"
import { signalsOf } from "../../opencode/v2/signals.ts"
import { viewRpc } from "../../opencode/v2/view-rpc.ts"
import { Logbook } from "../../rpc.ts"
import { TurnedOff } from "../kit/feed.ts"
import { forwardViews } from "../kit/forward-views.ts"
import { NO_PROJECT, PANEL_PREFIX, type PanelName, type Screen, type SessionInfo } from "../kit/screen.ts"

export function screenOf(ctx: Plugin.Context): Screen {
  const { data, ui, client } = ctx
  const [folded, changeFolded] = ctx.storage.store<Partial<Record<PanelName, boolean>>>("folded", { initial: {} })

  function session(sessionID: string): SessionInfo | undefined {
    const info = data.session.get(sessionID)
    return info && { id: info.id, title: info.title ?? "", directory: info.location.directory, parentID: info.parentID }
  }

  return {
    renderer: ctx.renderer,
    views: viewsOf(ctx),
    onChange(listener) {
      // Not `client.rpc(…).events.on`, which ends for good when the connection drops. And events are live only, so
      // after any gap everything is fetched again.
      const stops = [
        data.on(`rpc.${Logbook.id}.changed`, (event) => listener(String(event.data.sessionID))),
        data.on("server.connected", () => listener()),
        data.on("plugin.updated", () => listener()),
      ]
      return () => {
        for (const stop of stops) stop()
      }
    },
    onSignal: (listener) => data.listen(({ details }) => signalsOf(details).forEach(listener)),

    current() {
      const route = ui.router.current()
      return route.type === "session" ? route.sessionID : undefined
    },
    session,
    isBusy: (sessionID) => data.session.status(sessionID) === "running",
    askIsBusy: async (sessionID) => sessionID in (await client.session.active()),
    children: (sessionID) =>
      data.session
        .family(sessionID)
        .flatMap((id) => session(id) ?? [])
        .filter(({ parentID }) => parentID === sessionID),
    async projectSessions(sessionID, limit) {
      const { location, projectID } = data.session.get(sessionID) ?? {}
      const within = projectID === NO_PROJECT ? { directory: location?.directory } : { project: projectID }
      const { data: sessions } = await client.session.list({ ...within, limit, parentID: null })
      return sessions.map(({ id, title }) => ({ id, title: title ?? id }))
    },

    colour(tone) {
      const { text, background } = ctx.theme
      if (tone === "raised") return background.raised.high
      return tone === "text" ? text.base : tone === "muted" ? text.muted : text.feedback[tone].base
    },
    isFolded: (block) => folded[block] === true,
    setFolded: (block, value) => void changeFolded((draft) => void Object.assign(draft, { [block]: value })),

    openPanel: (name) => void ui.panel.open(PANEL_PREFIX + name),
    toast: (toast) => ui.toast.show(toast),
    callForAttention: (notice) => void ctx.attention.notify({ ...notice, sound: { name: "question" } }),
    ask: (question) => ui.dialog.prompt(question),
    choose: (choice) => ui.dialog.select(choice),
  }
}

function viewsOf({ client, data, location: own }: Plugin.Context): Views {
  return forwardViews(async (name, input) => {
    // A call without its session's location would start the plugin in another project.
    if (input.sessionID && !data.session.get(input.sessionID)) await data.session.sync(input.sessionID)
    const location = data.session.get(input.sessionID)?.location ?? own ?? data.location.default()
    const call = client.rpc(viewRpc([name]))[name]
    return call(input, { location }).catch(({ type, message }: { type?: string; message?: string }) => {
      if (type === "rpc.unavailable") throw new TurnedOff("Logbook is turned off, or is starting.")
      throw new Error(type ? message : `The server did not answer (${message}). Check that it is running.`)
    })
  })
}
