// What the keys of the /tasks panel do.
import pLimit from "p-limit"
import { messageOf } from "../../common/errors.ts"
import { plain } from "../../common/text.ts"
import { clip, count } from "../../common/words.ts"
import { type MoveDirection, moveTask } from "../../plan/edit/arrange.ts"
import { toMarkdown } from "../../plan/markdown/export.ts"
import { PRIORITIES, type Priority } from "../../plan/model/fields.ts"
import { isUnnamedGroup } from "../../plan/model/groups.ts"
import { progress } from "../../plan/model/progress.ts"
import { byID, STATUSES, type Task } from "../../plan/model/task.ts"
import { STATUS_MARKERS, shortNames } from "../../plan/present/row.ts"
import { copyToClipboard } from "../kit/clipboard.ts"
import type { Screen } from "../kit/screen.ts"
import type { TreeCursor } from "./cursor.ts"
import type { PlanEditor } from "./editor.ts"
import { askAndImport, carryOver, openFile } from "./sources.ts"

export class TaskActions {
  private readonly inTurn = pLimit(1)

  constructor(
    private readonly screen: Screen,
    private readonly editor: PlanEditor,
    private readonly cursor: TreeCursor,
  ) {}

  readonly select = (id: string) => this.action(() => this.cursor.select(id))()
  readonly step = (by: number) => this.action(() => this.cursor.step(by))()
  readonly fold = this.action(() => this.cursor.fold())
  readonly unfold = this.action(() => this.cursor.unfold())

  readonly toggleDone = this.onSelected(({ id, status }) =>
    this.editor.update({ id, status: status === "done" ? "pending" : "done" }),
  )

  readonly setStatus = this.onSelected(async ({ id, status: current }) => {
    const options = STATUSES.map((value) => ({
      value,
      title: `${STATUS_MARKERS[value].box} ${STATUS_MARKERS[value].words}`,
    }))
    const status = await this.screen.choose({ title: `Status of ${this.nameOf(id)}`, current, options })
    if (status) await this.editor.update({ id, status })
  })

  readonly rename = this.onSelected(async ({ id, summary: old }) => {
    const summary = await this.screen.ask({ title: `Rename ${this.nameOf(id)}`, value: plain(old) })
    // A task in progress shows its `active_form`, which would still be the old wording.
    if (summary?.trim() && summary !== plain(old)) await this.editor.update({ id, summary, active_form: null })
  })

  readonly setNote = this.onSelected(async ({ id, note: old = "" }) => {
    const note = await this.screen.ask({ title: `Note on ${this.nameOf(id)}`, value: plain(old) })
    if (note !== undefined && note !== plain(old)) await this.editor.update({ id, note: note.trim() || null })
  })

  readonly setCheck = this.onSelected(async ({ id, check: old = "" }) => {
    const placeholder = "A command that exits 0 when it is done"
    const check = await this.screen.ask({ title: `Check of ${this.nameOf(id)}`, placeholder, value: old })
    if (check !== undefined) await this.editor.update({ id, check: check.trim() || null })
  })

  readonly setPriority = this.onSelected(async ({ id, priority: old }) => {
    const options = [...PRIORITIES, "none" as const].map((value) => ({ value, title: value }))
    const priority = await this.screen.choose<Priority | "none">({
      title: `Priority of ${this.nameOf(id)}`,
      current: old ?? "none",
      options,
    })
    if (priority) await this.editor.update({ id, priority: priority === "none" ? null : priority })
  })

  /** Choosing a task that it already depends on takes that dependency away. */
  readonly toggleDependency = this.onSelected(async ({ id, depends_on }) => {
    const awaited = new Set(depends_on)
    const options = this.tasks()
      .filter((other) => other.id !== id)
      .sort((a, b) => Number(awaited.has(b.id)) - Number(awaited.has(a.id)))
      .map((other) => ({
        value: other.id,
        title: (isUnnamedGroup(other) ? "" : `${this.nameOf(other.id)} `) + clip(plain(other.summary), 120),
        footer: awaited.has(other.id) ? "stop waiting" : undefined,
      }))
    if (options.length === 0) return this.screen.toast({ variant: "info", message: "The plan has no other task." })
    const chosen = await this.screen.choose({ title: `Make ${this.nameOf(id)} wait for`, options })
    if (chosen === undefined) return
    if (!awaited.delete(chosen)) awaited.add(chosen)
    const repairs = await this.editor.edit({ update: [{ id, depends_on: [...awaited], clear: ["depends_on"] }] })
    if (repairs) this.screen.toast({ variant: "warning", message: plain(repairs) })
  })

  readonly remove = this.onSelected(({ id }) => this.editor.edit({ remove: [id] }))

  readonly move = (direction: MoveDirection) =>
    this.onSelected(async ({ id }) => {
      const moved = moveTask(this.tasks(), id, direction)
      if (moved) await this.editor.edit({ tasks: moved.map(placeOnly) })
    })

  readonly add = this.action(async (selected) => {
    const summary = await this.screen.ask({ title: "New task", placeholder: "What is to be done?" })
    if (!summary?.trim()) return
    const before = this.tasks()
    const index = before.findIndex(({ id }) => id === selected?.id) + 1
    const added = { summary, parent_id: before[index - 1]?.parent_id }
    await this.editor.edit({
      tasks: [...before.slice(0, index).map(placeOnly), added, ...before.slice(index).map(placeOnly)],
    })
    const known = byID(before)
    this.cursor.select(this.tasks().find(({ id }) => !known.has(id))?.id)
  })

  readonly undo = this.action(async () => {
    if (!(await this.editor.undo())) this.screen.toast({ variant: "info", message: "You have no edit to undo." })
  })

  readonly copy = this.action(async () => {
    await copyToClipboard(this.screen.renderer, toMarkdown(this.tasks()))
    this.screen.toast({
      variant: "success",
      message: `Copied ${count(progress(this.tasks()).total, "task")} as Markdown.`,
    })
  })

  readonly import = this.action(() => askAndImport(this.screen, this.editor))
  readonly openFile = this.action(() => openFile(this.screen, this.editor))
  readonly carryOver = this.action(() => carryOver(this.screen, this.editor))

  /** Keys may come faster than answers, so each waits for the one before, and acts on what that one left. */
  private action(run: (selected: Task | undefined) => unknown): () => void {
    return () => {
      this.inTurn(() => run(this.cursor.selected()?.task)).catch((error) =>
        this.screen.toast({ variant: "error", message: plain(messageOf(error)) }),
      )
    }
  }

  private onSelected(run: (task: Task) => Promise<unknown>): () => void {
    return this.action((selected) => selected && run(selected))
  }

  private nameOf(id: string): string {
    return clip(plain(shortNames(this.tasks())(id)), 24)
  }

  private tasks(): readonly Task[] {
    return this.editor.tasks()
  }
}

/** All that a full list must say of a task that is otherwise unchanged. */
function placeOnly({ id, parent_id }: Task): Pick<Task, "id" | "parent_id"> {
  return { id, parent_id }
}
