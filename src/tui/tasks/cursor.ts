// Which task is selected in the panel, and which are folded.
import type { Signal } from "solid-js"
import { ancestors } from "../../plan/model/tree.ts"
import { mostPressing, type PlanRows } from "../../plan/present/row.ts"
import { createEffect, createMemo, createSignal, onCleanup } from "../kit/runtime.ts"
import { clamp } from "../kit/viewport.ts"
import { type FoldedRow, foldRows } from "./excerpt.ts"

export interface TreeCursor {
  /** The rows that are not folded away. */
  rows(): FoldedRow[]
  /** The place of the selected row among them. */
  index(): number
  selected(): FoldedRow | undefined
  select(id: string | undefined): void
  step(by: number): void
  /** Folds the selected task, or else goes up to its parent. */
  fold(): void
  unfold(): void
}

export function treeCursor([selectedID, select]: Signal<string | undefined>, plan: () => PlanRows): TreeCursor {
  const [folded, setFolded] = createSignal<readonly string[]>([])
  const rows = createMemo(() => foldRows(plan().rows, ({ id }) => folded().includes(id)))
  const indexes = createMemo(() => new Map(rows().map(({ task }, index) => [task.id, index])))
  // When the selected task goes, the cursor stays where it was.
  const index = createMemo<number>((before) => {
    const id = selectedID() ?? mostPressing(plan())?.id ?? ""
    return indexes().get(id) ?? Math.max(0, Math.min(before, rows().length - 1))
  }, 0)
  const selected = () => rows()[index()]

  // It starts on the most pressing task, but must not follow the agent: a key would then hit another task than was meant.
  createEffect(() => selectedID() ?? select(selected()?.task.id))
  // A task that is moved or added into a folded group opens it.
  createEffect(() => {
    if (indexes().has(selectedID() ?? "")) return
    const tasks = plan().rows.map(({ task }) => task)
    const hidden = tasks.filter(({ id }) => id === selectedID())
    const above = ancestors(tasks, hidden)
    if (above.size > 0) setFolded((ids) => ids.filter((id) => !above.has(id)))
  })
  onCleanup(() => select(undefined))

  return {
    rows,
    index,
    selected,
    select,
    step: (by) => select(rows()[clamp(index() + by, 0, rows().length - 1)]?.task.id),
    unfold: () => setFolded(folded().filter((id) => id !== selected()?.task.id)),
    fold() {
      const task = selected()?.task
      if (task && rows()[index() + 1]?.task.parent_id === task.id) setFolded([...folded(), task.id])
      else if (task?.parent_id) select(task.parent_id)
    },
  }
}
