import type { Desk } from "./desk.ts"
import { draw } from "./draw.ts"
import type { Element } from "./elements.ts"
import { foldableTitle, line } from "./line.ts"

export function researchBlock({ screen, research }: Desk, sessionID: string): Element {
  const findings = research.watch(() => sessionID)
  return draw(screen, () => (findings()?.view ? [line(...foldableTitle("Research", screen.isFolded("research")))] : []))
}
