// A session's research in the sidebar: where it stands, what runs, and what is in the way.
import { plain, width } from "../../common/text.ts"
import { count } from "../../common/words.ts"
import { joined, sparkline } from "../../research/present/phrases.ts"
import type { MetricView, ResearchView } from "../../research/present/view.ts"
import { draw } from "../kit/draw.ts"
import type { Element } from "../kit/elements.ts"
import { cut, foldableTitle, type Line, line, muted, spread, toned } from "../kit/line.ts"
import type { TuiState } from "../state.ts"

export function researchBlock({ screen, research }: TuiState, sessionID: string): Element {
  const findings = research.watch(() => sessionID)
  const toggle = () => screen.setFolded("research", !screen.isFolded("research"))
  const open = () => screen.openPanel("research")

  return draw(screen, ({ columns }) => {
    const view = findings()?.view
    if (!view) return []
    const folded = screen.isFolded("research")
    const title = line(
      ...foldableTitle("Research", folded),
      view.experiments > 0 && muted(` ${count(view.experiments, "experiment")}`),
    )
    const blocked = folded && view.openBlockers > 0 && toned("error", `! ${view.openBlockers}`)
    const header = { ...spread(title, line(blocked), columns), onClick: toggle }
    return folded
      ? [header]
      : [header, ...body(view, columns).map((each) => ({ ...cut(each, columns), onClick: open }))]
  })
}

function body(
  { goal, approach, running, metric, hasDrifted, blockers, openBlockers, inventory }: ResearchView,
  columns: number,
): Line[] {
  const unshown = openBlockers - blockers.length
  const blockerLine = (title: string, index: number) => {
    const more = index === blockers.length - 1 && unshown > 0 && muted(`+${unshown}`)
    return spread(line(toned("error", "! "), plain(title)), line(more), columns)
  }
  const lines = [
    ...(goal ? [line(muted("◎ "), plain(goal))] : []),
    ...(approach ? [line(muted("◆ "), plain(approach))] : []),
    ...(running ? [line(toned("warning", `▸ ${plain(running)}`))] : []),
    ...(metric ? [...metricLines(metric, columns), originLine(metric)] : []),
    ...(metric?.ties ? [line(muted(`  ${plain(metric.ties)}`))] : []),
    ...(hasDrifted ? [line(muted("  not the code that is there now"))] : []),
    ...blockers.map(blockerLine),
  ]
  return lines.length ? lines : [line(muted(inventory))]
}

function originLine({ origin, experiment, branch }: MetricView): Line {
  const where = plain(joined(" ", experiment && `in ${experiment}`, branch && `on ${branch}`))
  return line("  ", toned(origin === "measured" ? "success" : "muted", origin), muted(` ${where}`))
}

function metricLines(
  { label, baseline, reached, isBest, gain, isClearGain, trend }: MetricView,
  columns: number,
): Line[] {
  const moved = trend.length > 1 && (gain !== undefined || !isBest)
  const values = line(moved && muted(`${baseline} → `), toned(isClearGain ? "success" : "text", plain(reached)))
  const standing = spread(line(muted(isBest ? "★ " : "• "), plain(label)), values, columns)
  if (trend.length < 2) return [standing]
  const verdict = gain ?? (isBest ? "no gain" : "latest")
  const spark = sparkline(trend, Math.max(2, columns - width(verdict) - 3))
  return [standing, spread(line(muted(`  ${spark}`)), line(toned(isClearGain ? "success" : "muted", verdict)), columns)]
}
