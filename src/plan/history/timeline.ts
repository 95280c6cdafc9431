import type { Change } from "./history.ts"
import { Identities } from "./identity.ts"

export interface Span {
  status: "in_progress" | "blocked"
  /** In ms since 1970. A span that still lasts has no end. */
  start: number
  end?: number
}

/** For each task of the plan, by id: when it was in progress or blocked. */
export function timeline(changes: readonly Change[]): Map<string, Span[]> {
  const identities = new Identities()
  const spans = new Map<string | undefined, Span[]>()
  for (const change of changes) {
    const time = Date.parse(change.at)
    const { add = [], set = [], remove = [] } = change
    const moved = [...add, ...set].filter(({ status }) => status)
    for (const id of [...remove, ...moved.map((task) => task.id)]) {
      const last = spans.get(identities.keys.get(id))?.at(-1)
      if (last) last.end ??= time
    }
    identities.take(change)
    for (const { id, status } of moved) {
      const key = identities.keys.get(id)
      if (!key || (status !== "in_progress" && status !== "blocked")) continue
      if (!spans.has(key)) spans.set(key, [])
      spans.get(key)?.push({ status, start: time })
    }
  }
  return new Map(
    [...identities.keys].filter(([, key]) => spans.has(key)).map(([id, key]) => [id, spans.get(key) ?? []]),
  )
}
