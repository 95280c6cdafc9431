// The patch of a plan or of some of its tasks: from a run's commits where those tell it, else from the host's snapshots.
import { devNull } from "node:os"
import { Refusal } from "../../common/errors.ts"
import { git } from "../../common/git.ts"
import { groupBy } from "../../common/group-by.ts"
import { quote } from "../../common/loose.ts"
import { some } from "../../common/words.ts"
import { diffSnapshots, editsIn } from "../../ledger/snapshots.ts"
import { withDescendants } from "../../plan/model/tree.ts"
import type { Where } from "../../sessions/database/locations.ts"
import { cutOffWarning } from "../work/session-work.ts"
import { snapshotStoresOf } from "../work/snapshot-stores.ts"
import type { Account } from "./account.ts"
import { NO_TASK, type Part } from "./parts.ts"

const MOST_NAMED = 5
const NO_SNAPSHOTS = "OpenCode takes no snapshots outside git, or with snapshots off"
/** No task has this id. */
const ELSEWHERE = "\0"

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
  const all = parts.flatMap(({ steps, share }) => steps.flatMap((step) => (ids || !step.from ? { step, share } : [])))
  if (parts.length > 1) all.sort((a, b) => Date.parse(a.step.at) - Date.parse(b.step.at))
  const keys = ids ?? new Set([NO_TASK])
  const isWanted = (tasks: readonly string[]) => !ids || tasks.some((id) => ids.has(id))
  const editors = all.filter(({ step }) => step.files.some(({ tasks }) => isWanted(tasks)))

  // Each directory has its own snapshots. An edit there ends where another directory's work changes the same file.
  const found = [...new Set(editors.map(({ share }) => share.directory))].map((directory) => {
    const steps = all.map(({ step, share }) => {
      const tasks = share.directory !== directory ? [ELSEWHERE] : ids ? undefined : [NO_TASK]
      return tasks ? { ...step, files: step.files.map((file) => ({ ...file, tasks })) } : step
    })
    return { directory, ...editsIn(steps, keys) }
  })
  const begun = new Map(
    editors
      .flatMap(({ step }) => step.files.map(({ path }) => [`${step.snapshots?.start} ${path}`, step.at] as const))
      .reverse(),
  )
  const edits = found
    .flatMap(({ directory, edits }) => edits.map((edit) => ({ ...edit, directory })))
    .map((edit) => ({ ...edit, at: Date.parse(begun.get(`${edit.start} ${edit.path}`) ?? "") || 0 }))
    .sort((a, b) => (found.length > 1 ? a.at - b.at : 0))

  let stretch = 0
  const inOneDirectory = groupBy(edits.entries(), ([index, { directory }]) =>
    directory === edits[index - 1]?.directory ? stretch : ++stretch,
  )
  const [patches, lost]: [Buffer[], string[]] = [[], []]
  for (const entries of inOneDirectory.values()) {
    const own = entries.map(([, edit]) => edit)
    const result = await diffSnapshots(snapshotStoresOf(own[0]?.directory ?? "", where), own)
    patches.push(result.patch)
    lost.push(...result.lost)
  }

  const withoutSnapshots = found.flatMap((each) => each.withoutSnapshots)
  const missing = [
    cutOffWarning(all.map(({ step }) => step)),
    withoutSnapshots.length > 0 &&
      `There is no patch for ${some(withoutSnapshots, MOST_NAMED)}: ${NO_SNAPSHOTS}, and OpenCode 1 none after an interrupt.`,
    lost.length > 0 &&
      `There is no patch for ${some(lost, MOST_NAMED)}: OpenCode has cleared away its snapshots, or the project has moved. If it has, run this in its new folder.`,
    withoutSnapshots.length === 0 &&
      all.some(({ step }) => step.unseenChanges && isWanted(step.tasks)) &&
      `What commands changed is not known: ${NO_SNAPSHOTS}.`,
    ids &&
      all.length > 0 &&
      all.every(({ step }) => step.tasks.length === 0) &&
      "Logbook recorded no step for any task. Leave out the task to see the whole patch.",
  ].filter((text) => typeof text === "string")
  return { patch: Buffer.concat(patches), missing, mixed: found.flatMap(({ mixed }) => mixed) }
}
