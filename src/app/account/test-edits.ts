// The lines that each task took out of tests that were there before it. Honest work does that too, so it is no doubt.
import { diffSnapshots, editsIn } from "../../ledger/snapshots.ts"
import { isTestFile } from "../../proof/test-files.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { snapshotStoresOf } from "../work/snapshot-stores.ts"
import { NO_TASK, type Part } from "./parts.ts"

export interface TakenOut {
  lines: number
  files: string[]
}

/** By task id. It needs the host's snapshots. */
export async function linesTakenOutOfTests(parts: readonly Part[], where: Where): Promise<Map<string, TakenOut>> {
  const takenOut = new Map<string, TakenOut>()
  for (const { steps, share } of parts) {
    const editors = steps.flatMap(({ files }) => files.flatMap(({ path, tasks }) => (isTestFile(path) ? tasks : [])))
    for (const id of new Set(editors.filter((id) => id !== NO_TASK))) {
      const edits = editsIn(steps, new Set([id])).edits.filter(({ path }) => isTestFile(path))
      if (edits.length === 0) continue
      const { patch } = await diffSnapshots(snapshotStoresOf(share.directory, where), edits, "numstat")
      for (const [, removed, path = ""] of patch.toString().matchAll(/^\d+\t([1-9]\d*)\t(.+)$/gm)) {
        const { lines = 0, files = [] } = takenOut.get(id) ?? {}
        takenOut.set(id, { lines: lines + Number(removed), files: [...new Set([...files, path])] })
      }
    }
  }
  return takenOut
}
