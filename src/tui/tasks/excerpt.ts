// Chooses what to show of a plan that is too long for the sidebar.
import { isOpen, type Task } from "../../plan/model/task.ts"
import { ancestors } from "../../plan/model/tree.ts"
import type { PlanRows, TaskRow } from "../../plan/present/row.ts"

/** The focus is the task in progress, or else the next. This many started, blocked or failing tasks come before its neighbours. */
const MOST_URGENT = 3
/** One task before the focus is worth this many after it. */
const LOOK_AHEAD = 3

export interface FoldedRow extends TaskRow {
  /** How many tasks below it are folded away. */
  folded: number
}

/** A number stands for that many tasks that are left out. */
export type Excerpt = (FoldedRow | number)[]

/** The rows without those below a task for which `isFolded` holds. */
export function foldRows(all: readonly TaskRow[], isFolded: (task: Task) => boolean): FoldedRow[] {
  const rows: FoldedRow[] = []
  for (const row of all) {
    const last = rows.at(-1)
    if (last && row.depth > last.depth && isFolded(last.task)) last.folded++
    else rows.push({ ...row, folded: 0 })
  }
  return rows
}

/** All of the plan if it fits in `room` lines; else with finished groups folded; else the part around its focus. */
export function excerpt(plan: PlanRows, room: number, heightOf: (row: FoldedRow) => number): Excerpt {
  const height = (shown: Excerpt) =>
    shown.reduce<number>((sum, row) => sum + (typeof row === "number" ? 1 : heightOf(row)), 0)
  const fits = (shown: Excerpt) => shown.length <= room && height(shown) <= room

  const all = foldRows(plan.rows, () => false)
  if (fits(all)) return all
  const tasks = all.map(({ task }) => task)
  const aboveOpen = ancestors(tasks, tasks.filter(isOpen))
  const rows = foldRows(plan.rows, (task) => !isOpen(task) && !aboveOpen.has(task.id))
  if (fits(rows)) return rows

  const chosen = new Set<FoldedRow>()
  for (const row of [...byImportance(plan, tasks, rows)].slice(0, room)) {
    chosen.add(row)
    if (chosen.size > 1 && !fits(withGaps(rows, chosen))) chosen.delete(row)
  }
  return withGaps(rows, chosen)
}

function byImportance({ active, next }: PlanRows, tasks: readonly Task[], rows: readonly FoldedRow[]): Set<FoldedRow> {
  const focus = active ?? next ?? tasks.find(isOpen) ?? rows.at(-1)?.task
  const place = rows.findIndex(({ task }) => task === focus)
  const above = ancestors(tasks, focus ? [focus] : [])
  const urgent = rows.filter(
    ({ task, marker, check }) => task.status === "in_progress" || marker.tone === "error" || check?.isRunning,
  )
  const distance = (index: number) => (index < place ? (place - index) * LOOK_AHEAD : index - place)
  return new Set([
    ...rows.slice(place, place + 1),
    ...rows
      .filter(({ task }) => above.has(task.id))
      .slice(-MOST_URGENT)
      .reverse(),
    ...urgent.filter(({ task }) => task !== focus && !above.has(task.id)).slice(0, MOST_URGENT),
    ...[...rows.entries()].sort(([a], [b]) => distance(a) - distance(b)).map(([, row]) => row),
  ])
}

function withGaps(rows: readonly FoldedRow[], chosen: ReadonlySet<FoldedRow>): Excerpt {
  const shown: Excerpt = []
  for (const row of rows) {
    const last = shown.at(-1)
    if (chosen.has(row)) shown.push(row)
    else if (typeof last === "number") shown[shown.length - 1] = last + 1 + row.folded
    else shown.push(1 + row.folded)
  }
  return shown
}
