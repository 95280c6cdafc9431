// OpenCode 1's TUI as a `Screen`.
import type { TuiPluginApi, TuiPluginMeta } from "@opencode-ai/plugin/tui"
import { EVENT_TYPES, signals } from "../../opencode/v1/signals.ts"
import { createSignal, onCleanup } from "../kit/runtime.ts"
import { NO_PROJECT, PANEL_PREFIX, type Screen, type SessionInfo } from "../kit/screen.ts"
import { localViews } from "./views.ts"

export function screenOf(api: TuiPluginApi, meta: TuiPluginMeta, toastOnPage: Screen["toast"]): Screen {
  const { state, ui } = api
  const session = (sessionID: string): SessionInfo | undefined => state.session.get(sessionID)

  function onSignal(listener: Parameters<Screen["onSignal"]>[0]): () => void {
    const signalsOf = signals({ mayJoinLate: true })
    const stops = EVENT_TYPES.map((type) => api.event.on(type, (event) => signalsOf(event).forEach(listener)))
    return () => {
      for (const stop of stops) stop()
    }
  }

  // The host lists no sessions, so a subagent is known from its first sign of work.
  const [running, setRunning] = createSignal<readonly string[]>([])
  onCleanup(
    onSignal(({ type, sessionID }) => {
      if (type === "ended" || type === "deleted") setRunning(running().filter((id) => id !== sessionID))
      else if (!running().includes(sessionID)) setRunning([...running(), sessionID])
    }),
  )

  function current(): string | undefined {
    const route = api.route.current
    const inSession = route.name === "session" || route.name.startsWith(PANEL_PREFIX)
    return inSession && "params" in route ? String(route.params?.sessionID) : undefined
  }

  function dialog<Value>(
    render: (answer: (value: Value) => void) => ReturnType<typeof ui.Dialog>,
  ): Promise<Value | undefined> {
    return new Promise((resolve) => {
      const answer = (value: Value): void => {
        resolve(value)
        ui.dialog.clear()
      }
      ui.dialog.replace(
        () => render(answer),
        () => resolve(undefined),
      )
    })
  }

  return {
    renderer: api.renderer,
    ...localViews(api, meta),
    onSignal,

    current,
    session,
    isBusy: (sessionID) => (state.session.status(sessionID)?.type ?? "idle") !== "idle",
    async askIsBusy(sessionID) {
      const { data } = await api.client.session.status({}, { throwOnError: true })
      return (data[sessionID]?.type ?? "idle") !== "idle"
    },
    children: (sessionID) =>
      running()
        .flatMap((id) => session(id) ?? [])
        .filter(({ parentID }) => parentID === sessionID),
    async projectSessions(sessionID, limit) {
      const { directory, projectID } = state.session.get(sessionID) ?? {}
      const scope = projectID === NO_PROJECT ? undefined : "project"
      return (await api.client.session.list({ directory, scope, limit, roots: true }, { throwOnError: true })).data
    },

    colour(tone) {
      const theme = api.theme.current
      return tone === "raised" ? theme.backgroundElement : tone === "muted" ? theme.textMuted : theme[tone]
    },
    isFolded: (block) => api.kv.get(`logbook.folded.${block}`, false),
    setFolded: (block, folded) => api.kv.set(`logbook.folded.${block}`, folded),

    openPanel(name) {
      ui.dialog.clear()
      api.route.navigate(PANEL_PREFIX + name, { sessionID: current() })
    },
    toast: (toast) => (api.route.current.name.startsWith(PANEL_PREFIX) ? toastOnPage(toast) : ui.toast(toast)),
    callForAttention: (notice) => void api.attention.notify({ ...notice, sound: { name: "question" } }),
    ask: (question) => dialog((answer) => ui.DialogPrompt({ ...question, onConfirm: answer })),
    choose: (choice) => dialog((answer) => ui.DialogSelect({ ...choice, onSelect: ({ value }) => answer(value) })),
  }
}
