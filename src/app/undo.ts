// Follows the conversation's undo: first staged, then either kept (by the next prompt) or dropped (by a redo).
import { rewrite, standing } from "../plan/history/history.ts"
import type { Plan, PlanStore, Revision } from "../plan/store/store.ts"

/** Takes back the agent's changes since the time of `message`. A second call moves that point, either way. */
export async function stageUndo(store: PlanStore, message: string, timeOf: () => Promise<number>): Promise<void> {
  // Hosts tell of one undo several times, even once it is kept.
  const { undo, keptUndo } = store.context.read()
  if (store.isNew() || message === undo?.message || message === keptUndo) return
  const since = await timeOf()
  await store.write((plan) => {
    const staged = store.context.read().undo?.reverts ?? []
    const candidates = new Set([...staged, ...standing(plan.changes).map(({ revision }) => revision)])
    const reverts = plan.changes
      .filter(({ by, at, revision }) => by === "agent" && Date.parse(at) >= since && candidates.has(revision))
      .map(({ revision }) => revision)
    store.context.add({ type: "undo", message, since, reverts })
    return moveUndo(plan, staged, reverts)
  })
}

export async function dropUndo(store: PlanStore): Promise<void> {
  const { undo } = store.context.read()
  if (!undo) return
  await store.write((plan) => moveUndo(plan, undo.reverts, []))
  store.context.add({ type: "undo_dropped" })
}

export function keepUndo(store: PlanStore): void {
  if (store.context.read().undo) store.context.add({ type: "undo_kept" })
}

function moveUndo({ changes }: Plan, staged: number[], wanted: number[]): Revision | undefined {
  const stands = new Set(standing(changes).map(({ revision }) => revision))
  const stillUndone = new Set(wanted)
  const reverts = wanted.filter((revision) => stands.has(revision))
  const restores = staged.filter((revision) => !stands.has(revision) && !stillUndone.has(revision))
  if (reverts.length) return { by: "undo", reverts, tasks: rewrite(changes, { reverts }) }
  if (restores.length) return { by: "redo", restores, tasks: rewrite(changes, { restores }) }
  return undefined
}
