// The lines that each task took out of tests that were there before it. Honest work does that too, so it is no doubt.
import { diffSnapshots, editsIn } from "../../ledger/snapshots.ts"
import type { Step } from "../../ledger/steps.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import type { Plan } from "../../plan/plan.ts"
import { isTestFile } from "../../proof/test-files.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { snapshotStoresOf } from "./patch.ts"

export interface TakenOut {
  lines: number
  files: string[]
}

/** By task id. It needs the host's snapshots. */
export async function linesTakenOutOfTests(
  { changes }: Plan,
  steps: readonly Step[],
  directory: string,
  where: Where,
): Promise<Map<string, TakenOut>> {
  const editors = new Set(
    steps.flatMap(({ files }) => files.flatMap(({ path, tasks }) => (isTestFile(path) ? tasks : []))),
  )
  const takenOut = new Map<string, TakenOut>()
  for (const [id, key] of taskKeys(changes)) {
    const edits = editors.has(key) ? editsIn(steps, new Set([key])).edits.filter(({ path }) => isTestFile(path)) : []
    if (edits.length === 0) continue
    const { patch } = await diffSnapshots(snapshotStoresOf(directory, where), edits, "numstat")
    const removals = [...patch.toString().matchAll(/^\d+\t([1-9]\d*)\t(.+)$/gm)]
    const lines = removals.reduce((sum, [, removed]) => sum + Number(removed), 0)
    if (lines > 0) takenOut.set(id, { lines, files: [...new Set(removals.map(([, , path = ""]) => path))] })
  }
  return takenOut
}
