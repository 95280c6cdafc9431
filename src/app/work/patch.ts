// The patch of a session or of one of its tasks, from the host's snapshots. It needs no running host.

import { dirname } from "node:path"
import { Refusal, Unavailable } from "../../common/errors.ts"
import { quote } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { Ledger } from "../../ledger/ledger.ts"
import { diffSnapshots, editsIn, findSnapshotStores } from "../../ledger/snapshots.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { withDescendants } from "../../plan/model/tree.ts"
import { readPlan } from "../../plan/reader.ts"
import { withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles, mainDatabase, type Where } from "../../sessions/database/locations.ts"
import { sessionWork, storedSession } from "./session-work.ts"

const MOST_NAMED = 5
const NO_SNAPSHOTS = "OpenCode takes no snapshots outside git, or with snapshots off"

export interface Patch {
  /** As `git diff` prints it, or with `stat` as `git diff --stat`. Empty if nothing has changed. */
  patch: Buffer
  /** What the patch lacks, or holds too much of. */
  warnings: string[]
}

/** A task's patch includes its subtasks'. */
export async function patchOf(
  sessionID: string,
  { taskID, stat }: { taskID?: string; stat?: boolean },
  where: Where = {},
): Promise<Patch> {
  const { directory, steps } = withCatalog(databaseFiles(where), (catalog) => {
    const stored = storedSession(catalog, sessionID)
    return { directory: stored.directory, ...sessionWork(catalog, stored, new Ledger(sessionID)) }
  })
  const keys = taskID === undefined ? undefined : keysBelow(sessionID, taskID)
  const isWanted = (tasks: readonly string[]) => !keys || tasks.some((key) => keys.has(key))
  const considered = steps.filter(({ from }) => keys || !from)
  const { edits, mixed, withoutSnapshots } = editsIn(considered, keys)
  const { patch, lost } = await diffSnapshots(snapshotStoresOf(directory, where), edits, stat ? "stat" : undefined)

  const missing = [
    withoutSnapshots.length > 0 &&
      `There is no patch for ${some(withoutSnapshots, MOST_NAMED)}: ${NO_SNAPSHOTS}, and OpenCode 1 none after an interrupt.`,
    lost.length > 0 && `There is no patch for ${some(lost, MOST_NAMED)}: OpenCode has cleared away its snapshots.`,
    withoutSnapshots.length === 0 &&
      considered.some(({ unseenChanges, tasks }) => unseenChanges && isWanted(tasks)) &&
      `What commands changed is not known: ${NO_SNAPSHOTS}.`,
    keys &&
      steps.length > 0 &&
      steps.every(({ tasks }) => tasks.length === 0) &&
      "Logbook recorded no step of this session for any task. Leave out the task to see the session's patch.",
  ].filter((warning) => typeof warning === "string")
  if (patch.length === 0 && missing.length > 0) throw new Unavailable(missing.join("\n"))
  const tooMuch = mixed.length > 0 ? [`The changes of ${some(mixed, MOST_NAMED)} may include another task's.`] : []
  return { patch, warnings: [...missing, ...tooMuch] }
}

export function snapshotStoresOf(directory: string, { env = process.env }: Where): string[] {
  return findSnapshotStores(dirname(mainDatabase({ ...env, OPENCODE_DB: "" })), directory)
}

function keysBelow(sessionID: string, taskID: string): Set<string> {
  const { tasks, changes } = readPlan(sessionID)
  const task =
    tasks.find(({ id }) => id === taskID) ?? tasks.find(({ id }) => id.toLowerCase() === taskID.toLowerCase())
  if (!task) throw new Refusal(`The plan has no task ${quote(taskID)}. \`logbook tasks ${sessionID}\` lists them.`)
  return new Set([...withDescendants(tasks, [task.id])].flatMap((id) => taskKeys(changes).get(id) ?? []))
}
