import { dirname } from "node:path"
import { findSnapshotStores } from "../../ledger/snapshots.ts"
import { mainDatabase, type Where } from "../../sessions/database/locations.ts"

/** Where the host keeps its snapshots of a session's directory. */
export function snapshotStoresOf(directory: string, { env = process.env }: Where): string[] {
  return findSnapshotStores(dirname(mainDatabase({ ...env, OPENCODE_DB: "" })), directory)
}
