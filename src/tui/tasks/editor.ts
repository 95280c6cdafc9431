// One session's plan as the panel shows and changes it.
import type { PersonEdit } from "../../app/plans/person-edit.ts"
import type { EditSummary } from "../../app/views.ts"
import { withoutGroups } from "../../plan/model/groups.ts"
import { patched, type Task, type TaskPatch } from "../../plan/model/task.ts"
import { type PlanRows, planRows } from "../../plan/present/row.ts"
import { createMemo, createSignal } from "../kit/runtime.ts"
import type { ShownPlan, TuiState } from "../state.ts"

export class PlanEditor {
  /** The plan as the server last sent it. */
  readonly stored: () => ShownPlan | undefined
  /** The same, with the change that is being saved. */
  readonly shown: () => PlanRows
  private readonly saving = createSignal<TaskPatch>()

  /** It lives as long as the component that it is made in. */
  constructor(
    private readonly state: TuiState,
    readonly sessionID: string,
  ) {
    this.stored = state.plans.watch(() => sessionID)
    this.shown = createMemo(() => {
      const [plan, patch] = [this.stored(), this.saving[0]()]
      if (!plan || !patch) return plan ?? planRows([])
      const tasks = plan.tasks.map((task) => (task.id === patch.id ? patched(task, patch) : task))
      return planRows(tasks, plan.facts)
    })
  }

  tasks(): readonly Task[] {
    return this.stored()?.tasks ?? []
  }

  /** Returns what had to be repaired in the edit, if anything. */
  async edit(edit: PersonEdit): Promise<string> {
    const { sessionID, state } = this
    return (await this.save((revision) => state.screen.views.applyEdit({ sessionID, revision, ...edit }))).repairs
  }

  /** Has the server add tasks from elsewhere. Returns how many. */
  async add(send: () => Promise<EditSummary>): Promise<number> {
    const before = withoutGroups(this.tasks()).length
    await this.save(send)
    return withoutGroups(this.tasks()).length - before
  }

  /** Shows a change of one task at once, since a large plan takes a while to save. If that fails, it is taken back. */
  async update(patch: TaskPatch): Promise<void> {
    const [, setSaving] = this.saving
    const clear = Object.entries(patch).flatMap(([field, value]) => (value === null ? field : []))
    setSaving(patch)
    try {
      await this.edit({ update: [{ ...patch, clear }] })
    } finally {
      setSaving(undefined)
    }
  }

  /** Takes back the last edit that was made here. Returns false if there is none. */
  async undo(): Promise<boolean> {
    const { sessionID, state } = this
    const revision = state.ownEdits.get(sessionID)?.at(-1)
    if (revision === undefined) return false
    await state.screen.views.revert({ sessionID, revision })
    state.ownEdits.get(sessionID)?.pop()
    await state.plans.refresh(sessionID)
    return true
  }

  /** Sends an edit, remembers it for `undo`, and waits until the plan on screen has it. */
  private async save(send: (seenRevision: number) => Promise<EditSummary>): Promise<EditSummary> {
    const { sessionID, state } = this
    const seen = this.stored()?.revision
    if (seen === undefined) throw new Error("The plan has not loaded. Check that the server is running.")
    const saved = await send(seen)
    if (saved.revision > seen && saved.by === "person")
      state.ownEdits.set(sessionID, [...(state.ownEdits.get(sessionID) ?? []), saved.revision])
    await state.plans.refresh(sessionID)
    return saved
  }
}
