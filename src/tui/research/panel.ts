// The /research panel: the notebook of the whole project.

import { wrap } from "../../common/text.ts"
import { layOut } from "../../research/present/layout.ts"
import type { PageSection } from "../../research/present/page.ts"
import type { Element } from "../kit/elements.ts"
import { Feed } from "../kit/feed.ts"
import { bold, cut, type Line, line, muted, toned } from "../kit/line.ts"
import { drawPanel, type Key, type Page } from "../kit/panel.ts"
import { createMemo, createSignal, onCleanup } from "../kit/runtime.ts"
import type { PanelFrame } from "../kit/screen.ts"
import type { TuiState } from "../state.ts"
import { type Outcome, researchActions } from "./actions.ts"

const EMPTY = "Nothing has been logged in this project yet. Ask the agent to log its experiments."

export function researchPanel({ screen, research }: TuiState, frame: PanelFrame): Element {
  const notebooks = new Feed(screen.views.notebook)
  const notebook = notebooks.watch(() => frame.sessionID)
  // Any session of the project may add to it.
  onCleanup(screen.onChange(() => void notebooks.refresh()))

  const body = perWidth(notebook, (fetched, columns) => {
    if (!fetched) return []
    if (!fetched.page) return wrap(EMPTY, columns).map((text) => line(muted(text)))
    return fetched.page.sections.flatMap((section) => sectionLines(section, columns)).slice(1)
  })

  const head = (columns: number) => [
    cut(line(bold("Research"), muted(` ${notebook()?.page?.inventory ?? ""}`)), columns),
  ]
  return drawPanel(screen, frame, ({ scrollKeys, show }) => {
    const [outcome, setOutcome] = createSignal<Outcome>()
    const { diff, restore, undo } = researchActions(screen, frame.sessionID, (next) => {
      setOutcome(next)
      show(outcomePage)
      void notebooks.refresh()
      void research.refresh()
    })
    const keys: Key[] = [
      ...scrollKeys,
      { hint: ["d", "diff"], bind: { d: diff } },
      { hint: ["r", "restore"], bind: { r: restore } },
      { hint: ["u", "undo restore"], bind: { u: undo } },
    ]
    const outcomeBody = perWidth(outcome, (shown, columns) => shown?.body(columns) ?? [])
    const outcomePage: Page = {
      keys,
      head: (columns) => [cut(line(bold(outcome()?.title ?? "")), columns)],
      body: outcomeBody,
    }
    return [{ keys, head, body }, outcomePage]
  })
}

/** Scrolling draws the page again, and breaking hundreds of rows into lines is the slow part of that. */
function perWidth<Value>(
  value: () => Value,
  linesOf: (value: Value, columns: number) => Line[],
): (columns: number) => Line[] {
  const cache = createMemo(() => ({ shown: value(), byWidth: new Map<number, Line[]>() }))
  return (columns) => {
    const { shown, byWidth } = cache()
    const lines = byWidth.get(columns) ?? linesOf(shown, columns)
    byWidth.set(columns, lines)
    return lines
  }
}

function sectionLines({ title, rows, more }: PageSection, columns: number): Line[] {
  const heading = line(bold(title), more > 0 && muted(` ${more} more in logbook research --all`))
  const lines = rows.flatMap((row) =>
    layOut(row, columns).map(({ lead, text, detail }) => line(toned(row.tone, lead), text, muted(detail))),
  )
  return [line(), cut(heading, columns), ...lines]
}
