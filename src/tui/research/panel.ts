// The /research panel: the notebook of the whole project.

import { wrap } from "../../common/text.ts"
import { layOut } from "../../research/present/layout.ts"
import type { PageSection } from "../../research/present/page.ts"
import type { Element } from "../kit/elements.ts"
import { Feed } from "../kit/feed.ts"
import { bold, cut, type Line, line, muted, toned } from "../kit/line.ts"
import { drawPanel } from "../kit/panel.ts"
import { createMemo, onCleanup } from "../kit/runtime.ts"
import type { PanelFrame } from "../kit/screen.ts"
import type { TuiState } from "../state.ts"

const EMPTY = "Nothing has been logged in this project yet. Ask the agent to log its experiments."

export function researchPanel({ screen }: TuiState, frame: PanelFrame): Element {
  const notebooks = new Feed(screen.views.notebook)
  const notebook = notebooks.watch(() => frame.sessionID)
  // Any session of the project may add to it.
  onCleanup(screen.onChange(() => void notebooks.refresh()))

  // Scrolling draws the page again, and breaking hundreds of rows into lines is the slow part of that.
  const bodies = createMemo(() => ({ page: notebook()?.page, byWidth: new Map<number, Line[]>() }))
  function body(columns: number): Line[] {
    const { page, byWidth } = bodies()
    if (!page) return page === null ? wrap(EMPTY, columns).map((text) => line(muted(text))) : []
    const lines = byWidth.get(columns) ?? page.sections.flatMap((section) => sectionLines(section, columns)).slice(1)
    byWidth.set(columns, lines)
    return lines
  }

  const head = (columns: number) => [
    cut(line(bold("Research"), muted(` ${notebook()?.page?.inventory ?? ""}`)), columns),
  ]
  return drawPanel(screen, frame, ({ scrollKeys }) => [{ keys: scrollKeys, head, body }])
}

function sectionLines({ title, rows, more }: PageSection, columns: number): Line[] {
  const heading = line(bold(title), more > 0 && muted(` ${more} more in logbook research --all`))
  const lines = rows.flatMap((row) =>
    layOut(row, columns).map(({ lead, text, detail }) => line(toned(row.tone, lead), text, muted(detail))),
  )
  return [line(), cut(heading, columns), ...lines]
}
