// Which task is selected in the panel, and which are folded.
import type { Signal } from "solid-js"
import { progress } from "../../plan/model/progress.ts"
import type { Task } from "../../plan/model/task.ts"
import { ancestors } from "../../plan/model/tree.ts"
import { clamp } from "../kit/panel.ts"
import { createEffect, createMemo, createSignal, onCleanup } from "../kit/runtime.ts"
import { foldRows, type Row } from "./excerpt.ts"

export interface TreeCursor {
  rows(): Row[]
  selected(): Task | undefined
  select(id: string | undefined): void
  step(by: number): void
  /** Folds the selected task, or else goes up to its parent. */
  fold(): void
  unfold(): void
}

export function treeCursor([cursor, select]: Signal<string | undefined>, tasks: () => readonly Task[]): TreeCursor {
  const [folded, setFolded] = createSignal<readonly string[]>([])
  const rows = createMemo(() => {
    // A task that is moved or added into a folded group opens it.
    const above = ancestors(
      tasks(),
      tasks().filter(({ id }) => id === cursor()),
    )
    return foldRows(tasks(), ({ id }) => folded().includes(id) && !above.has(id))
  })
  const place = createMemo<number>((before) => {
    const { active, next } = progress(tasks())
    const found = rows().findIndex(({ task }) => task.id === (cursor() ?? (active ?? next)?.id))
    // When the selected task goes, the cursor stays where it was.
    return found >= 0 ? found : Math.max(0, Math.min(before, rows().length - 1))
  }, 0)
  const selected = () => rows()[place()]?.task
  // It starts on the active task, but must not follow the agent: a key would then hit another task than was meant.
  createEffect(() => cursor() ?? select(selected()?.id))
  onCleanup(() => select(undefined))

  return {
    rows,
    selected,
    select,
    step: (by) => select(rows()[clamp(place() + by, 0, rows().length - 1)]?.task.id),
    unfold: () => setFolded(folded().filter((id) => id !== selected()?.id)),
    fold() {
      const task = selected()
      if (task && rows()[place() + 1]?.task.parent_id === task.id) setFolded([...folded(), task.id])
      else if (task?.parent_id) select(task.parent_id)
    },
  }
}
