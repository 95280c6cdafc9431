// The patch of a plan or of some of its tasks: from a run's commits where those tell it, else from the host's snapshots.
import { devNull } from "node:os"
import { Refusal } from "../../common/errors.ts"
import { git } from "../../common/git.ts"
import { quote } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { diffSnapshots, editsIn } from "../../ledger/snapshots.ts"
import { withDescendants } from "../../plan/model/tree.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { cutOffWarning } from "../work/session-work.ts"
import { snapshotStoresOf } from "../work/snapshot-stores.ts"
import type { Account } from "./account.ts"
import type { Part } from "./parts.ts"

const MOST_NAMED = 5
const NO_SNAPSHOTS = "OpenCode takes no snapshots outside git, or with snapshots off"

export interface Patch {
  /** As `git diff` prints it. Empty if nothing has changed. */
  patch: Buffer
  /** Sentences that say what it lacks. */
  missing: string[]
  /** The files whose changes may include another task's. */
  mixed: string[]
}

/** The ids of that task and its subtasks. */
export function idsBelow({ tasks, file, sessions }: Account, taskID: string): Set<string> {
  const all = tasks.map(({ row }) => row.task)
  const task = all.find(({ id }) => id === taskID) ?? all.find(({ id }) => id.toLowerCase() === taskID.toLowerCase())
  if (task) return withDescendants(all, [task.id])
  throw new Refusal(`The plan has no task ${quote(taskID)}. \`logbook summary ${file ?? sessions[0]?.id}\` lists them.`)
}

/** Without `ids`, all of the account's work. */
export async function patchOf(account: Account, ids: ReadonlySet<string> | undefined, where: Where): Promise<Patch> {
  const { run, commits, parts } = account
  if (run && !ids) return { patch: await diffCommits(account, run.base, run.tip), missing: [], mixed: [] }
  const whole = commits.filter(({ tasks }) => tasks?.length && tasks.every((id) => ids?.has(id) ?? true))
  const committed = new Set(whole.flatMap(({ sessions = [] }) => sessions))
  // What a worker left unmerged is no part of the plan's code.
  const isWanted = ({ share }: Part) => !share.jobOf || !account.file || (ids !== undefined && !committed.has(share.id))
  const observed = await fromSnapshots(parts.filter(isWanted), ids, where)
  const patches = [observed.patch]
  for (const { hash } of whole) patches.push(await diffCommits(account, `${hash}^`, hash))
  return { ...observed, patch: Buffer.concat(patches) }
}

/** As `git diff --stat` prints it. */
export async function statOf(patch: Buffer): Promise<Buffer> {
  if (patch.length === 0) return patch
  // Inside a repository, git would pass over the paths outside the folder that it runs in.
  const options = { env: { GIT_DIR: devNull }, input: patch.toString("latin1"), encoding: "latin1" } as const
  return Buffer.from(await git(".", ["apply", "--stat", "--whitespace=nowarn"], options), "latin1")
}

async function diffCommits({ worktree, file }: Account, from: string, to: string): Promise<Buffer> {
  const args = ["diff-tree", "-p", "--binary", "--no-renames", from, to, "--", `:(exclude,literal)${file}`]
  return Buffer.from(await git(worktree, args, { encoding: "latin1" }), "latin1")
}

async function fromSnapshots(
  parts: readonly Part[],
  ids: ReadonlySet<string> | undefined,
  where: Where,
): Promise<Patch> {
  const steps = parts.flatMap((part) => part.steps).filter(({ from }) => ids || !from)
  if (parts.length > 1) steps.sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
  const { edits, mixed, withoutSnapshots } = editsIn(steps, ids)
  const stores = [...new Set(parts.map(({ share }) => share.directory))].flatMap((each) =>
    snapshotStoresOf(each, where),
  )
  const { patch, lost } = await diffSnapshots(stores, edits)
  const isWanted = (tasks: readonly string[]) => !ids || tasks.some((id) => ids.has(id))
  const missing = [
    cutOffWarning(steps),
    withoutSnapshots.length > 0 &&
      `There is no patch for ${some(withoutSnapshots, MOST_NAMED)}: ${NO_SNAPSHOTS}, and OpenCode 1 none after an interrupt.`,
    lost.length > 0 &&
      `There is no patch for ${some(lost, MOST_NAMED)}: OpenCode has cleared away its snapshots, or the project has moved. If it has, run this in its new folder.`,
    withoutSnapshots.length === 0 &&
      steps.some((step) => step.unseenChanges && isWanted(step.tasks)) &&
      `What commands changed is not known: ${NO_SNAPSHOTS}.`,
    ids &&
      steps.length > 0 &&
      steps.every((step) => step.tasks.length === 0) &&
      "Logbook recorded no step for any task. Leave out the task to see the whole patch.",
  ].filter((text) => typeof text === "string")
  return { patch, missing, mixed }
}
