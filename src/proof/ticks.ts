// Who ticked each task that is done, and when.
import { type Change, inEffect } from "../plan/history/history.ts"

export interface Tick {
  at: string
  /** `edit`: its box was ticked in the plan's file. `file`: it came from there ticked. */
  by: "agent" | "person" | "edit" | "file"
}

/** By task id. */
export function ticksIn(changes: readonly Change[]): Map<string, Tick> {
  const ticks = new Map<string, Tick>()
  /** Ticks that left with a stash or a branch. They are the same ticks when they come back. */
  const away = new Map<string, Tick | undefined>()
  for (const change of inEffect(changes)) {
    const { at, add = [], set = [], remove = [] } = change
    const isFromFile = change.by === "outside" || change.mirrored === true
    const untick = (id: string) => {
      if (!isFromFile) away.delete(id)
      else if (ticks.has(id)) away.set(id, ticks.get(id))
      ticks.delete(id)
    }
    for (const id of remove) untick(id)
    for (const [patches, fromFile] of [[add, "file"] as const, [set, "edit"] as const]) {
      for (const { id, status } of patches) {
        if (status !== "done" && status) untick(id)
        else if (status && isFromFile) ticks.set(id, away.get(id) ?? { at, by: fromFile })
        else if (status) ticks.set(id, { at, by: change.by === "agent" || change.takesOver ? "agent" : "person" })
      }
    }
    for (const id of change.takesOver?.tickedByPerson ?? []) ticks.set(id, { at, by: "person" })
  }
  return ticks
}

/** The ids of the tasks that are done, and not on the agent's word. */
export function tickedByPerson(changes: readonly Change[]): Set<string> {
  return new Set([...ticksIn(changes)].flatMap(([id, { by }]) => (by === "agent" ? [] : id)))
}
