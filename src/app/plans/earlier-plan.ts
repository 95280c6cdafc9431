// The plan that a session has before anything is stored for it: a fork's source's, or that of its old todo lists.
import { Refusal } from "../../common/errors.ts"
import { applyEdit } from "../../plan/edit/apply.ts"
import { type Change, nextChange, undoneRevisions } from "../../plan/history/history.ts"
import { usedIDs } from "../../plan/history/identity.ts"
import { beforeCut, isSamePlace } from "../../plan/history/place.ts"
import { readTodos } from "../../plan/input/read-edit.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Origin, TodoCall } from "../host.ts"
import type { PlanStore } from "./store.ts"
import { restore } from "./undo.ts"

/** Gives a fork its source's history up to the cut, so that an undo inside the fork works too. */
export async function inheritPlan(fork: PlanStore, source: PlanStore, { cut, places }: Origin): Promise<void> {
  const changes = beforeCut((await source.recordOutsideEdits()).changes, cut)
  if (changes.length === 0) return
  const { prompts, undone } = source.context.read()
  const { changes: own } = await fork.inherit(changes)
  // A fork also copies the messages that a staged undo hides, and the source may have kept that undo since.
  const reverted = undoneRevisions(changes)
  const isCopied = ({ place, revision }: Change) =>
    undone.includes(revision) || places.some((copy) => place && isSamePlace(place, copy))
  const hidden = changes.filter((change) => reverted.has(change.revision) && isCopied(change))
  if (own.length === changes.length && hidden.length > 0)
    await restore(
      fork,
      hidden.map(({ revision }) => revision),
    )
  const copied = prompts.filter(({ seq, at }) => (cut.seq === undefined ? at < cut.created : seq < cut.seq))
  if (copied.length > 0) fork.context.add(...copied)
}

/** Replays the lists that were written before this plugin was installed. */
export function historyOfTodos(calls: readonly TodoCall[]): Change[] {
  const changes: Change[] = []
  let tasks: readonly Task[] = []
  for (const { id, place, at, input } of calls) {
    try {
      const result = applyEdit(tasks, readTodos(input), tasks, usedIDs(changes))
      const change = nextChange(changes, tasks, { tasks: result.tasks, by: "agent", call: id, place, at })
      if (change) changes.push(change)
      tasks = result.tasks
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }
  return changes
}
