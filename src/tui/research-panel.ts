import type { Desk } from "./desk.ts"
import type { Element } from "./elements.ts"
import { bold, line } from "./line.ts"
import { drawPanel } from "./panel.ts"
import type { PanelFrame } from "./screen.ts"

export function researchPanel({ screen }: Desk, frame: PanelFrame): Element {
  return drawPanel(screen, frame, () => ({
    keys: [],
    page: () => ({ head: [line(bold("Research"))], body: [], keys: [] }),
  }))
}
