// The plan in the sidebar, and in one line where there is no sidebar.

import { plain } from "../../common/text.ts"
import { isOpen } from "../../plan/model/task.ts"
import { hasFailed, obstacle, type PlanRows } from "../../plan/present/row.ts"
import { draw } from "../kit/draw.ts"
import type { Element } from "../kit/elements.ts"
import { bold, cut, foldableTitle, type Line, line, muted, spread, toned } from "../kit/line.ts"
import { createMemo, mapArray } from "../kit/runtime.ts"
import { clamp } from "../kit/viewport.ts"
import type { TuiState } from "../state.ts"
import { excerpt, type FoldedRow } from "./excerpt.ts"
import { markerPiece, planBar, planCount, sourceLines, standingTag, taskLines, warningLines } from "./lines.ts"

/** The rows that the plan leaves free for the Research block below it, where there is one. */
const RESEARCH_ROWS = { folded: 2, open: 8 }
const ROWS = { least: 5, most: 26 }
const MOST_SUBAGENTS = 4

export function tasksBlock(state: TuiState, sessionID: string): Element {
  const { screen, plans } = state
  const plan = plans.watch(() => sessionID)
  const subagentsAt = subagentLines(state, sessionID)
  const findings = state.research.watch(() => sessionID)
  const reserved = () => (findings()?.view ? RESEARCH_ROWS[screen.isFolded("research") ? "folded" : "open"] : 0)
  const toggle = (): void => {
    screen.setFolded("tasks", !screen.isFolded("tasks"))
    void plans.refresh(sessionID)
  }

  return draw(screen, ({ columns, rows }) => {
    const shown = plan()
    if (!shown || (shown.rows.length === 0 && !shown.warning)) return []
    const folded = screen.isFolded("tasks")
    const title = line(...foldableTitle("Tasks", folded), ...planCount(shown, screen.isBusy(sessionID)))
    const header = { ...spread(title, planBar(shown), columns), onClick: toggle }
    if (folded) return [header]

    const head = [header, ...sourceLines(shown, columns), ...warningLines(shown.warning, columns)]
    const subagents = subagentsAt(columns)
    const room = clamp(rows - head.length - subagents.length - reserved(), ROWS.least, ROWS.most)
    return [...head, ...treeLines(shown, { columns, room, subagents }, (id) => openPanelAt(state, id))]
  })
}

export function statusLine(state: TuiState, sessionID: string): Element {
  const { screen } = state
  const plan = state.plans.watch(() => sessionID)
  return draw(screen, ({ columns }) => {
    const shown = plan()
    const warnings = warningLines(shown?.warning, columns)
    if (!shown?.rows.length) return warnings
    const focus = shown.active ?? shown.next ?? shown.tasks.find(isOpen)
    const row = shown.rows.find(({ task }) => task === focus)
    const head = line(
      bold("Tasks"),
      ...planCount(shown, screen.isBusy(sessionID)),
      shown.blocked > 0 && toned("error", ` · ${shown.blocked} blocked`),
      shown.rows.some(({ check }) => check?.isRunning) && toned("warning", " · checking"),
      shown.rows.some((each) => hasFailed(each) && each.task.status !== "cancelled") &&
        toned("error", " · check failed"),
      ...(row ? ["  ", markerPiece(row), ` ${plain(row.label)}`] : []),
    )
    return [{ ...spread(head, planBar(shown), columns), onClick: () => openPanelAt(state, focus?.id) }, ...warnings]
  })
}

function openPanelAt({ screen, selectedID: [, select] }: TuiState, id: string | undefined): void {
  select(id)
  screen.openPanel("tasks")
}

/** The lines of the subagents go under the active task. */
function treeLines(
  plan: PlanRows,
  { columns, room, subagents }: { columns: number; room: number; subagents: Line[] },
  open: (id?: string) => void,
): Line[] {
  const linesOf = (row: FoldedRow): Line[] => {
    const { task, folded } = row
    const priority = isOpen(task) && task.priority !== "medium" ? task.priority : undefined
    const tag = standingTag(row) ?? priority
    return taskLines(row, { columns, mostLines: 2, tag: folded ? `+${folded}` : tag, remark: obstacle(row) })
  }
  const lines = excerpt(plan, room, (row) => linesOf(row).length).flatMap((row) => {
    if (typeof row === "number") return { ...line(muted(`    +${row} more`)), onClick: () => open() }
    const own = linesOf(row).map((each) => ({ ...each, onClick: () => open(row.task.id) }))
    return row.task === plan.active ? [...own, ...subagents] : own
  })
  return plan.active ? lines : [...lines, ...subagents]
}

function subagentLines({ screen, plans }: TuiState, sessionID: string): (columns: number) => Line[] {
  const working = createMemo(() =>
    screen
      .children(sessionID)
      .map(({ id }) => id)
      .filter(screen.isBusy),
  )
  const shown = mapArray(
    () => working().slice(0, MOST_SUBAGENTS),
    (id) => ({ id, plan: plans.watch(() => id) }),
  )
  return (columns) => {
    const lines = shown().map(({ id, plan }) => {
      const { done = 0, total = 0 } = plan() ?? {}
      const title = line(toned("warning", "    ↳ "), muted(plain(screen.session(id)?.title ?? "Subagent")))
      return spread(title, line(total > 0 && muted(`${done}/${total}`)), columns)
    })
    const more = working().length - lines.length
    return more > 0 ? [...lines, cut(line(muted(`    ↳ +${more} more`)), columns)] : lines
  }
}
