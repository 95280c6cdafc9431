import { type Change, inEffect } from "./history.ts"

/** The ids of the tasks that are done, and not on the agent's word: a person ticked them, or a plan file did. */
export function tickedByPerson(changes: readonly Change[]): Set<string> {
  const ids = new Set<string>()
  for (const { by, mirrored, takesOver, add = [], set = [] } of inEffect(changes)) {
    const isPersons = !takesOver && (by !== "agent" || mirrored)
    for (const { id, status } of [...add, ...set]) {
      if (status === "done" && isPersons) ids.add(id)
      else if (status) ids.delete(id)
    }
    for (const id of takesOver?.tickedByPerson ?? []) ids.add(id)
  }
  return ids
}
