// The plan in the sidebar, and in one line where there is no sidebar.

import { plain } from "../../common/text.ts"
import { progress, waiting } from "../../plan/model/progress.ts"
import { isOpen, label, type Task } from "../../plan/model/task.ts"
import type { Desk } from "../desk.ts"
import { draw } from "../kit/draw.ts"
import type { Element } from "../kit/elements.ts"
import { bold, cut, foldableTitle, type Line, line, muted, spread, toned } from "../kit/line.ts"
import { clamp } from "../kit/panel.ts"
import { createMemo, mapArray } from "../kit/runtime.ts"
import { excerpt, type Row } from "./excerpt.ts"
import { marker, planBar, standing, taskLines, waitsFor, warningLines } from "./lines.ts"

/** Left free below the plan once the session has findings. */
const RESEARCH_ROWS = { folded: 2, open: 8 }
const ROWS = { least: 5, most: 26 }
const MOST_SUBAGENTS = 4

export function tasksBlock(desk: Desk, sessionID: string): Element {
  const { screen, plans } = desk
  const plan = plans.watch(() => sessionID)
  const subagents = subagentLines(desk, sessionID)
  const findings = desk.research.watch(() => sessionID)
  const reserved = () => (findings()?.view ? RESEARCH_ROWS[screen.isFolded("research") ? "folded" : "open"] : 0)
  const toggle = (): void => {
    screen.setFolded("tasks", !screen.isFolded("tasks"))
    void plans.refresh(sessionID)
  }

  return draw(screen, ({ columns, rows }) => {
    const { tasks = [], warning } = plan() ?? {}
    if (tasks.length === 0 && !warning) return []
    const folded = screen.isFolded("tasks")
    const title = line(...foldableTitle("Tasks", folded), ...standing(tasks, screen.isBusy(sessionID)))
    const header = { ...spread(title, line(...planBar(tasks)), columns), onClick: toggle }
    if (folded) return [header]

    const warnings = warningLines(warning, columns)
    const helpers = subagents(columns)
    const room = clamp(rows - 1 - warnings.length - helpers.length - reserved(), ROWS.least, ROWS.most)
    return [header, ...warnings, ...treeLines(tasks, { columns, room, helpers }, (id) => openAt(desk, id))]
  })
}

export function statusLine(desk: Desk, sessionID: string): Element {
  const { screen } = desk
  const plan = desk.plans.watch(() => sessionID)
  return draw(screen, ({ columns }) => {
    const { tasks = [], warning } = plan() ?? {}
    if (tasks.length === 0) return warningLines(warning, columns)
    const { active, next, blocked } = progress(tasks)
    const task = active ?? next ?? tasks.find(isOpen)
    const head = line(
      bold("Tasks"),
      ...standing(tasks, screen.isBusy(sessionID)),
      blocked > 0 && toned("error", ` · ${blocked} blocked`),
      ...(task ? ["  ", marker(task), ` ${plain(label(task))}`] : []),
    )
    const status = spread(head, line(...planBar(tasks)), columns)
    return [{ ...status, onClick: () => openAt(desk, task?.id) }, ...warningLines(warning, columns)]
  })
}

function openAt({ screen, cursor: [, setCursor] }: Desk, id: string | undefined): void {
  setCursor(id)
  screen.openPanel("tasks")
}

/** `helpers` are the lines of the subagents, which go under the active task. */
function treeLines(
  tasks: readonly Task[],
  { columns, room, helpers }: { columns: number; room: number; helpers: Line[] },
  open: (id?: string) => void,
): Line[] {
  const waits = waiting(tasks)
  const { active } = progress(tasks)
  const linesOf = (row: Row): Line[] => {
    const { task, folded } = row
    const priority = isOpen(task) && task.priority !== "medium" ? task.priority : undefined
    const remark = task.status === "blocked" ? task.note : waitsFor(waits.get(task.id))
    return taskLines(row, { columns, most: 2, tag: folded ? `+${folded}` : priority, remark })
  }
  const lines = excerpt(tasks, room, (row) => linesOf(row).length).flatMap((row) => {
    if (typeof row === "number") return { ...line(muted(`    +${row} more`)), onClick: () => open() }
    const own = linesOf(row).map((each) => ({ ...each, onClick: () => open(row.task.id) }))
    return row.task === active ? [...own, ...helpers] : own
  })
  return active ? lines : [...lines, ...helpers]
}

function subagentLines({ screen, plans }: Desk, sessionID: string): (columns: number) => Line[] {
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
      const { done, total } = progress(plan()?.tasks ?? [])
      const title = line(toned("warning", "    ↳ "), muted(plain(screen.session(id)?.title ?? "Subagent")))
      return spread(title, line(total > 0 && muted(`${done}/${total}`)), columns)
    })
    const more = working().length - lines.length
    return more > 0 ? [...lines, cut(line(muted(`    ↳ +${more} more`)), columns)] : lines
  }
}
