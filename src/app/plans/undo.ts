// Follows the conversation's undo: first staged, then either kept (by the next prompt) or dropped (by a redo).
// Each step first notes what it wants and then brings the plan in line, so it can be run again after a fault.
import type { Ledger } from "../../ledger/ledger.ts"
import { undoEntry } from "../../ledger/steps.ts"
import { inEffect, type Rewind, rewrite, type Write } from "../../plan/history/history.ts"
import { type Cut, isPastCut } from "../../plan/history/place.ts"
import { withMirrored } from "../../plan/mirror/link.ts"
import type { Plan } from "../../plan/plan.ts"
import type { PlanStore } from "./store.ts"

/** Takes back the agent's changes from `message` on. A second call moves that point, either way. */
export async function stageUndo(store: PlanStore, message: string, cut: Cut, ledger?: Ledger): Promise<void> {
  // Hosts tell of one undo several times, even once it is kept.
  if (store.isNew() || message === store.context.read().keptUndo) return
  await store.rewind((plan) => {
    const { undo, undone } = store.context.read()
    if (message !== undo?.message) {
      const candidates = new Set([...undone, ...inEffect(plan.changes).map(({ revision }) => revision)])
      const calls = plan.changes
        .filter((change) => change.by === "agent" && candidates.has(change.revision) && isPastCut(change, cut))
        .map(({ revision }) => revision)
      const reverts = withMirrored(plan.changes, calls).filter((revision) => candidates.has(revision))
      ledger?.add(undoEntry(cut))
      store.context.add({ type: "undo", message, since: cut.created, reverts })
    }
    return moveUndo(plan, undone, store.context.read().undo?.reverts ?? [])
  })
}

export async function keepUndo(store: PlanStore): Promise<void> {
  const { undo, undone } = store.context.read()
  if (!undo) return
  await store.rewind((plan) => moveUndo(plan, undone, undo.reverts))
  store.context.add({ type: "undo_kept" })
}

export async function dropUndo(store: PlanStore, ledger?: Ledger): Promise<void> {
  const { undo, undone } = store.context.read()
  if (!undo) return
  await restore(store, undone)
  ledger?.add(undoEntry())
  store.context.add({ type: "undo_dropped" })
}

/** Brings back those of the revisions that the plan has and that are undone. */
export async function restore(store: PlanStore, revisions: readonly number[]): Promise<void> {
  await store.rewind((plan) => moveUndo(plan, revisions, []))
}

/** The write after which `wanted` are undone, and the rest of `undone` count again. */
function moveUndo({ changes, revision: last }: Plan, undone: readonly number[], wanted: number[]): Write | undefined {
  const counting = new Set(inEffect(changes).map(({ revision }) => revision))
  const stillUndone = new Set(wanted)
  const reverts = wanted.filter((revision) => counting.has(revision))
  const restores = undone.filter(
    (revision) => revision <= last && !counting.has(revision) && !stillUndone.has(revision),
  )
  if (reverts.length + restores.length === 0) return undefined
  const step: Rewind = reverts.length > 0 ? { by: "undo", reverts } : { by: "redo", restores }
  return { ...step, tasks: rewrite(changes, step) }
}
