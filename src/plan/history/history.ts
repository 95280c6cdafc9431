// A plan's history: its changes in order, and the plans that follow from some of them.

import { rebase } from "../edit/merge.ts"
import { byID, type Task } from "../model/task.ts"
import { mend } from "../model/tree.ts"
import { applyDiff, type Diff } from "./diff.ts"

/** `outside` is an edit of the plan file. */
export const AUTHORS = ["agent", "person", "outside", "undo", "redo"] as const

export interface Change extends Diff {
  revision: number
  at: string
  by: (typeof AUTHORS)[number]
  /** The id of the agent's tool call. */
  call?: string
  /** The revisions that an undo takes back. */
  reverts?: number[]
  /** The revisions that a redo brings back. */
  restores?: number[]
}

export function byPerson({ by }: Change): boolean {
  return by === "person" || by === "outside"
}

export function replay(changes: readonly Change[]): Task[] {
  const tasks = new Map<string, Task>()
  for (const change of changes) applyDiff(tasks, change)
  return mend([...tasks.values()])
}

/** The changes after `revision` that count: no undo or redo, and none that an undo took back. */
export function standing(changes: readonly Change[], revision = 0): Change[] {
  const later = changes.slice(changes.findLastIndex((change) => change.revision <= revision) + 1)
  const undone = new Set<number>()
  for (const { reverts = [], restores = [] } of later) {
    for (const reverted of reverts) undone.add(reverted)
    for (const restored of restores) undone.delete(restored)
  }
  return later.filter(({ by, revision }) => by !== "undo" && by !== "redo" && !undone.has(revision))
}

/** The plan as it would be with the revisions in `reverts` taken back and those in `restores` brought back. */
export function rewrite(changes: readonly Change[], step: Pick<Change, "reverts" | "restores">): Task[] {
  // Start before the first revision that this step, or any undo or redo on the way, refers to.
  let first = earliest(step, Number.POSITIVE_INFINITY)
  for (const change of changes.toReversed()) if (change.revision >= first) first = earliest(change, first)

  const tasks = byID(replay(changes.filter(({ revision }) => revision < first)))
  const last: Change = { revision: Number.POSITIVE_INFINITY, at: "", by: "undo", ...step }
  for (const change of standing([...changes, last], first - 1)) rebase(tasks, change)
  return mend([...tasks.values()])
}

function earliest({ reverts = [], restores = [] }: Partial<Change>, revision: number): number {
  return [...reverts, ...restores].reduce((a, b) => Math.min(a, b), revision)
}
