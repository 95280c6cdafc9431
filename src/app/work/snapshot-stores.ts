import { dirname } from "node:path"
import { projectOf } from "../../common/project.ts"
import { nearestLeft } from "../../common/whereabouts.ts"
import { findSnapshotStores, type SnapshotStore } from "../../ledger/snapshots.ts"
import { mainDatabase, type Where } from "../../sessions/database/locations.ts"

/** Where the host keeps its snapshots of a session's directory. */
export function snapshotStoresOf(directory: string, where: Where): SnapshotStore[] {
  const data = dirname(mainDatabase({ ...(where.env ?? process.env), OPENCODE_DB: "" }))
  const repository = projectOf(nearestLeft(directory, where)).git?.shared
  return findSnapshotStores(data, directory).map((folder) => ({ folder, repository }))
}
