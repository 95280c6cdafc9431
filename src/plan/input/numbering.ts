// Some tools number subtasks within each parent, so that subtask 1 of task 2 is meant as 2.1.
import type { Task } from "../model/task.ts"
import type { Draft } from "./draft.ts"

const ORDINAL = /^(?:\d+|[a-z])$/i

/** The drafts with their subtasks' full ids, where those are numbered that way. `plan` is what they will change. */
export function withFullIDs(drafts: readonly Draft[], plan: readonly Task[]): readonly Draft[] {
  if (!isNumberedWithinParents(drafts, plan)) return drafts
  const copies = new Map<Draft, Draft>()
  const sentIDs = new Map<Draft | undefined, Set<string | undefined>>()
  for (const { id, within } of drafts) sentIDs.set(within, (sentIDs.get(within) ?? new Set()).add(id))

  for (const draft of drafts) {
    const within = draft.within && copies.get(draft.within)
    const parent = within?.id
    const full = (id: string) => (parent && ORDINAL.test(id) ? `${parent}.${id}` : id)
    const isSibling = (id: string) => id !== draft.id && sentIDs.get(draft.within)?.has(id)
    const depends_on = draft.fields.depends_on?.map((id) => (isSibling(id) ? full(id) : id))
    const fields = { ...draft.fields, ...(depends_on && { depends_on }) }
    copies.set(draft, { ...draft, id: draft.id && full(draft.id), within, fields })
  }
  return [...copies.values()]
}

/** It shows in a subtask's number that is also used under another parent, or whose full id the plan already has. */
function isNumberedWithinParents(drafts: readonly Draft[], plan: readonly Task[]): boolean {
  const numbered = drafts.filter(({ id = "", within }) => within && ORDINAL.test(id))
  if (numbered.length === 0) return false
  const stored = new Set(plan.map(({ id }) => id))
  const firstWith = new Map(drafts.toReversed().map((draft) => [draft.id, draft]))
  const topLevel = new Set(drafts.flatMap(({ id, within }) => (within ? [] : id)))
  return numbered.some(
    ({ id, within }) => topLevel.has(id) || firstWith.get(id)?.within !== within || stored.has(`${within?.id}.${id}`),
  )
}
