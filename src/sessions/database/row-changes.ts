// Tells which sessions changed in the databases between two looks, without reading every session each time.
import type { Catalog } from "./catalog.ts"
import { ids, type SessionRow } from "./layouts/layout.ts"

/** A host does not touch a session's row with every message, so the newest sessions' messages are checked too. */
const NEWEST = 20

export class RowChanges {
  /** Rows from before this time are many and rarely change, so a single digest tells whether any of them did. */
  private readonly start = Date.now()
  private digest: string | undefined
  private readonly older = new Map<string, string>()
  private readonly newer = new Map<string, string>()
  private turns = new Map<string, string>()

  /** The sessions that were added, changed or removed since the last call. `running` are those known to run. */
  take(catalog: Catalog, running: readonly string[]): string[] {
    const partial = catalog.unreadable.length > 0
    const digest = catalog.digestBefore(this.start)
    const older = digest === this.digest ? [] : update(this.older, catalog.updated("<", this.start), partial)
    this.digest = digest
    const newer = update(this.newer, catalog.updated(">=", this.start), partial)

    const before = this.turns
    this.turns = catalog.turnVersions([...running, ...ids(catalog.newest({ children: true, limit: NEWEST }))])
    const written = [...this.turns].filter(([id, version]) => before.get(id) !== version).map(([id]) => id)
    return [...older, ...newer, ...written]
  }
}

/** Brings `versions` up to date. With `partial`, a missing row is remembered: its database may come back unchanged. */
function update(versions: Map<string, string>, rows: SessionRow[], partial: boolean): string[] {
  const now = new Map(rows.map(({ id, updatedAt, title, directory }) => [id, `${updatedAt} ${title} ${directory}`]))
  const missing = [...versions.keys()].filter((id) => !now.has(id))
  const changed = [...now].filter(([id, version]) => versions.get(id) !== version)
  for (const id of partial ? [] : missing) versions.delete(id)
  for (const [id, version] of changed) versions.set(id, version)
  return [...missing, ...changed.map(([id]) => id)]
}
