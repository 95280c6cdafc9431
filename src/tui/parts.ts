// Everything that Logbook puts on the screen. `v1/` and `v2/` give each part its place in their OpenCode.

import { budgetBlock } from "./budget.ts"
import { reportToGmux } from "./gmux.ts"
import { box, type Element, keyed } from "./kit/elements.ts"
import { createEffect, createMemo, createSignal, onCleanup, untrack } from "./kit/runtime.ts"
import type { PanelFrame, PanelName, Screen, SessionInfo } from "./kit/screen.ts"
import { reportLooks } from "./looks.ts"
import { researchBlock } from "./research/block.ts"
import { researchPanel } from "./research/panel.ts"
import { TuiState } from "./state.ts"
import { statusLine, tasksBlock } from "./tasks/block.ts"
import { tasksPanel } from "./tasks/panel.ts"

type SessionID = () => string | undefined

export interface Parts {
  /** The sidebar's blocks, each for a slot of its own, so that the host spaces them. */
  blocks: ((sessionID: SessionID) => Element)[]
  statusLine(sessionID: SessionID): Element
  panel(name: PanelName, frame: PanelFrame): Element
  /** The slash commands that apply now. Each opens the panel of its name. */
  commands(): { name: PanelName; title: string }[]
  open(name: PanelName): void
}

/** They live as long as the Solid root that they are made in. */
export function createParts(screen: Screen): Parts {
  const state = new TuiState(screen)
  const options = () => state.settings()?.options
  const shown = (sessionID: SessionID) => () => options()?.sidebar && sessionID()
  /** How many views of the whole plan are on screen: the sidebar and the panel. With none, the status line shows. */
  const [fullViews, setFullViews] = createSignal(0)
  const fullView = (element: Element): Element => {
    setFullViews((open) => open + 1)
    onCleanup(() => setFullViews((open) => open - 1))
    return element
  }
  const topOf = (sessionID: string | undefined): SessionInfo | undefined => {
    const session = sessionID === undefined ? undefined : screen.session(sessionID)
    return session?.parentID ? topOf(session.parentID) : session
  }
  const top = () => topOf(screen.current())
  startGmux(screen, top, () => options() !== undefined)
  reportLooks(screen, () => options() && top()?.id)
  // Also with the sidebar off, for its toast.
  state.budget.watch(() => state.settings()?.budget && top()?.id)

  return {
    blocks: [
      (sessionID) => keyed(shown(sessionID), (id) => budgetBlock(state, id)),
      (sessionID) => fullView(keyed(shown(sessionID), (id) => tasksBlock(state, id))),
      (sessionID) => keyed(shown(sessionID), (id) => researchBlock(state, id)),
    ],
    statusLine: (sessionID) =>
      keyed(
        () => fullViews() === 0 && shown(sessionID)(),
        (id) => box({ flexShrink: 0, paddingX: 2, children: [statusLine(state, id), budgetBlock(state, id, true)] }),
      ),
    panel: (name, frame) => (name === "tasks" ? fullView(tasksPanel(state, frame)) : researchPanel(state, frame)),
    open(name) {
      if (screen.current()) screen.openPanel(name)
      else screen.toast({ variant: "info", message: `/${name} belongs to a session. Start or open one first.` })
    },
    commands: () => [
      ...(options() ? [{ name: "tasks", title: "Open the plan" } as const] : []),
      ...(options()?.research ? [{ name: "research", title: "Open the research notebook" } as const] : []),
    ],
  }
}

/** Starts reporting to gmux once the plugin is known to be on, and goes on while the person changes sessions. */
function startGmux(screen: Screen, top: () => SessionInfo | undefined, isOn: () => boolean): void {
  const wasOn = createMemo<boolean>((before) => before || isOn(), false)
  createEffect(() => {
    if (wasOn())
      onCleanup(untrack(() => reportToGmux({ current: top, onSignal: screen.onSignal, askIsBusy: screen.askIsBusy })))
  })
}
