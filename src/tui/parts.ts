// Our parts of the screen. A wiring gives each its place.

import { Desk } from "./desk.ts"
import { reportToGmux } from "./gmux.ts"
import { box, type Element, keyed } from "./kit/elements.ts"
import { createEffect, createMemo, createSignal, onCleanup, untrack } from "./kit/runtime.ts"
import type { PanelFrame, PanelName, Screen, SessionInfo } from "./kit/screen.ts"
import { researchBlock } from "./research/block.ts"
import { researchPanel } from "./research/panel.ts"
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
  const desk = new Desk(screen)
  const options = () => desk.settings()?.options
  const shown = (sessionID: SessionID) => () => options()?.sidebar && sessionID()
  /** The sidebar and the panels on screen. Any of them makes the status line needless. */
  const [fullViews, setFullViews] = createSignal(0)
  const fullView = (element: Element): Element => {
    setFullViews((open) => open + 1)
    onCleanup(() => setFullViews((open) => open - 1))
    return element
  }
  startGmux(screen, () => options() !== undefined)

  return {
    blocks: [
      (sessionID) => fullView(keyed(shown(sessionID), (id) => tasksBlock(desk, id))),
      (sessionID) => keyed(shown(sessionID), (id) => researchBlock(desk, id)),
    ],
    statusLine: (sessionID) =>
      keyed(
        () => fullViews() === 0 && shown(sessionID)(),
        (id) => box({ flexShrink: 0, paddingX: 2, children: statusLine(desk, id) }),
      ),
    panel: (name, frame) => (name === "tasks" ? fullView(tasksPanel(desk, frame)) : researchPanel(desk, frame)),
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

/** It starts once the plugin is known to be on, and then runs through the gaps between sessions. */
function startGmux(screen: Screen, isOn: () => boolean): void {
  const topOf = (sessionID: string | undefined): SessionInfo | undefined => {
    const session = sessionID === undefined ? undefined : screen.session(sessionID)
    return session?.parentID ? topOf(session.parentID) : session
  }
  const wasOn = createMemo<boolean>((before) => before || isOn(), false)
  createEffect(() => {
    if (wasOn())
      onCleanup(untrack(() => reportToGmux({ current: () => topOf(screen.current()), onSignal: screen.onSignal })))
  })
}
