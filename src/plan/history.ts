// A plan's history: its changes in order, and the plans that follow from some of them.
import * as v from "valibot"
import { applyDiff, type Diff } from "./diff.ts"
import { rebase } from "./merge.ts"
import { PRIORITIES, STATUSES, type Task } from "./task.ts"
import { mend } from "./tree.ts"

/** `outside` is an edit of the plan file. */
const AUTHORS = ["agent", "person", "outside", "undo", "redo"] as const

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

const id = v.pipe(v.string(), v.nonEmpty())
const required = { id, parent_id: v.nullable(id), status: v.picklist(STATUSES), summary: v.string() }
const optional = {
  note: v.string(),
  priority: v.picklist(PRIORITIES),
  active_form: v.string(),
  depends_on: v.array(id),
}
const list = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item))

const ChangeSchema = v.object({
  revision: v.pipe(v.number(), v.safeInteger()),
  at: v.pipe(v.string(), v.isoTimestamp()),
  by: v.picklist(AUTHORS),
  call: v.optional(v.string()),
  reverts: list(v.number()),
  restores: list(v.number()),
  add: list(v.object({ ...required, ...v.partial(v.object(optional)).entries })),
  set: list(
    v.object({
      ...v.partial(v.object(required)).entries,
      ...Object.fromEntries(Object.entries(optional).map(([field, schema]) => [field, v.nullish(schema)])),
      id,
    }),
  ),
  remove: list(id),
  move: list(v.object({ id, after: v.nullable(id) })),
})

export function readChange(value: unknown): Change | undefined {
  const { success, output } = v.safeParse(ChangeSchema, value)
  return success ? output : undefined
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
export function rewrite(changes: readonly Change[], { reverts = [], restores = [] }: Partial<Change>): Task[] {
  const first = [...reverts, ...restores].reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY)
  const step: Change = { revision: Number.POSITIVE_INFINITY, at: "", by: "undo", reverts, restores }
  const start = replay(changes.filter(({ revision }) => revision < first))
  return mend(standing([...changes, step], first - 1).reduce(rebase, start))
}
