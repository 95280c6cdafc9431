// What the keys of the /tasks panel do.
import { homedir } from "node:os"
import { resolve } from "node:path"
import type { PersonEdit } from "../../app/person-edit.ts"
import { messageOf } from "../../common/errors.ts"
import { plain } from "../../common/text.ts"
import { clip, count } from "../../common/words.ts"
import { type Direction, leftOver, moveTask } from "../../plan/edit/arrange.ts"
import { mergeImport } from "../../plan/edit/merge.ts"
import { readChecklist, toMarkdown } from "../../plan/markdown/checklist.ts"
import { byID, isOpen, MARKERS, STATUSES, type Task } from "../../plan/model/task.ts"
import type { PlanReply } from "../../rpc.ts"
import type { Desk } from "../desk.ts"
import { copyToClipboard } from "../kit/clipboard.ts"
import type { Screen } from "../kit/screen.ts"
import type { TreeCursor } from "./cursor.ts"

const SESSIONS_OFFERED = 30

export class TaskActions {
  private readonly screen: Screen
  private queue: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly desk: Desk,
    private readonly sessionID: string,
    private readonly plan: () => PlanReply | undefined,
    private readonly cursor: TreeCursor,
  ) {
    this.screen = desk.screen
  }

  readonly step = (by: number) => this.action(() => this.cursor.step(by))
  readonly fold = this.action(() => this.cursor.fold())
  readonly unfold = this.action(() => this.cursor.unfold())

  readonly toggleDone = this.onSelected(({ id, status }) =>
    this.edit({ update: [{ id, status: status === "done" ? "pending" : "done" }] }),
  )

  readonly setStatus = this.onSelected(async ({ id, status: current }) => {
    const options = STATUSES.map((value) => ({ value, title: `${MARKERS[value]} ${value.replace("_", " ")}` }))
    const status = await this.screen.choose({ title: `Status of ${shortID(id)}`, current, options })
    if (status) await this.edit({ update: [{ id, status }] })
  })

  readonly rename = this.onSelected(async ({ id, summary: old }) => {
    const summary = await this.screen.ask({ title: `Rename ${shortID(id)}`, value: plain(old) })
    // The old wording would else go on showing while the task is in progress.
    if (summary?.trim() && summary !== plain(old))
      await this.edit({ update: [{ id, summary, clear: ["active_form"] }] })
  })

  readonly annotate = this.onSelected(async ({ id, note: old = "" }) => {
    const note = await this.screen.ask({ title: `Note on ${shortID(id)}`, value: plain(old) })
    if (note !== undefined && note !== plain(old)) await this.edit({ update: [{ id, note, clear: ["note"] }] })
  })

  readonly remove = this.onSelected(({ id }) => this.edit({ remove: [id] }))

  readonly move = (direction: Direction) =>
    this.onSelected(async ({ id }) => {
      const moved = moveTask(this.tasks(), id, direction)
      if (moved) await this.edit({ tasks: moved.map(place) })
    })

  readonly add = this.action(async (selected) => {
    const summary = await this.screen.ask({ title: "New task", placeholder: "What is to be done?" })
    if (!summary?.trim()) return
    const before = this.tasks()
    const index = before.findIndex(({ id }) => id === selected?.id) + 1
    const added = { summary, parent_id: before[index - 1]?.parent_id }
    await this.edit({ tasks: [...before.slice(0, index).map(place), added, ...before.slice(index).map(place)] })
    const known = byID(before)
    this.cursor.select(this.tasks().find(({ id }) => !known.has(id))?.id)
  })

  readonly undo = this.action(async () => {
    const { sessionID, desk, screen } = this
    const revision = desk.ownEdits.get(sessionID)?.at(-1)
    if (revision === undefined) return screen.toast({ variant: "info", message: "You have no edit to undo." })
    await screen.views.revert({ sessionID, revision })
    desk.ownEdits.get(sessionID)?.pop()
    await desk.plans.refresh(sessionID)
  })

  readonly copy = this.action(async () => {
    await copyToClipboard(this.screen.renderer, toMarkdown(this.tasks()))
    this.screen.toast({ variant: "success", message: `Copied ${count(this.tasks().length, "task")} as Markdown.` })
  })

  readonly import = this.action(async () => {
    const path = await this.screen.ask({ title: "Import a Markdown checklist", placeholder: "TODO.md" })
    if (!path?.trim()) return
    const file = path
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2")
      .replace(/^~(?=[/\\])/, homedir)
    await this.takeIn(mergeImport(this.tasks(), readChecklist(resolve(this.directory(), file))))
  })

  readonly carryOver = this.action(async () => {
    const { screen, sessionID } = this
    const others = (await screen.recentSessions(this.directory(), SESSIONS_OFFERED)).filter(
      ({ id }) => id !== sessionID,
    )
    const plans = await Promise.all(others.map(({ id }) => screen.views.plan({ sessionID: id })))
    const options = others.flatMap(({ title }, value) => {
      const open = plans[value]?.tasks.filter(isOpen).length
      return open ? { value, title: plain(title), footer: `${open} open` } : []
    })
    if (options.length === 0)
      return screen.toast({ variant: "info", message: "No recent session of this project has open tasks." })
    const chosen = await screen.choose({ title: "Carry open tasks over from", options })
    if (chosen === undefined) return
    const known = byID(this.tasks())
    await this.takeIn(
      mergeImport(this.tasks(), leftOver(plans[chosen]?.tasks ?? [])).filter(({ id }) => !known.has(id)),
    )
  })

  /** Keys may come faster than answers, so each waits for the one before, and acts on what that one left. */
  private action(run: (selected: Task | undefined) => unknown): () => void {
    return () => {
      this.queue = this.queue
        .then(() => run(this.cursor.selected()))
        .catch((error) => this.screen.toast({ variant: "error", message: plain(messageOf(error)) }))
    }
  }

  private onSelected(run: (task: Task) => Promise<unknown>): () => void {
    return this.action((selected) => selected && run(selected))
  }

  private async takeIn(update: Task[]): Promise<void> {
    const before = this.tasks().length
    await this.edit({ update })
    this.screen.toast({ variant: "success", message: `Added ${count(this.tasks().length - before, "task")}.` })
  }

  private async edit(edit: PersonEdit): Promise<void> {
    const { sessionID, desk } = this
    const seen = this.plan()?.revision
    if (seen === undefined) throw new Error("The plan has not loaded. Check that the server is running.")
    const { revision, by } = await this.screen.views.edit({ sessionID, revision: seen, ...edit })
    if (revision > seen && by === "person")
      desk.ownEdits.set(sessionID, [...(desk.ownEdits.get(sessionID) ?? []), revision])
    await desk.plans.refresh(sessionID)
  }

  private tasks(): readonly Task[] {
    return this.plan()?.tasks ?? []
  }

  private directory(): string {
    return this.screen.session(this.sessionID)?.directory ?? process.cwd()
  }
}

/** All that a full list must say of a task that is otherwise unchanged. */
function place({ id, parent_id }: Task): Pick<Task, "id" | "parent_id"> {
  return { id, parent_id }
}

function shortID(id: string): string {
  return clip(plain(id), 24)
}
