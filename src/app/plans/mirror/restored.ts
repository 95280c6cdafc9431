// With snapshots, the host's undo and redo put whole files back, and so erase what other sessions have written to a
// shared one since. That is written again here, from their histories. The session that undoes need not have a plan.
import { setImmediate as nextTurn } from "node:timers/promises"
import { Refusal } from "../../../common/errors.ts"
import { groupBy } from "../../../common/group-by.ts"
import { lockFile } from "../../../common/lock.ts"
import { type Change, changesAfter, type FileLink, replay } from "../../../plan/history/history.ts"
import { ownIDs } from "../../../plan/markdown/reading.ts"
import { readMirror } from "../../../plan/mirror/disk.ts"
import { fileOf, linkOf, openingChange } from "../../../plan/mirror/link.ts"
import { membersFile, membersIn } from "../../../plan/mirror/members.ts"
import { pairTasks } from "../../../plan/mirror/pair.ts"
import { type FileChange, writeBack } from "../../../plan/mirror/write-back.ts"
import type { Task } from "../../../plan/model/task.ts"
import type { RestoredByHost } from "../../../plan/store/context-log.ts"
import { StoredPlan } from "../../../plan/store/stored-plan.ts"
import type { PlanStore } from "../store.ts"

/** The host tells of a restoring within this time. A file that was saved earlier was not part of it. */
const TOLD_WITHIN_MS = 30_000

interface Sharer {
  link: FileLink
  changes: readonly Change[]
  /** It is the session that undoes, so its agent's changes are meant to go. */
  undoes: boolean
}

/** The host has taken `restored.files` back to before `restored.message`. */
export async function afterUndo({ sessionID, context }: PlanStore, restored: RestoredByHost): Promise<void> {
  const { restored: earlier, keptUndo } = context.read()
  if ([earlier?.message, keptUndo].includes(restored.message)) return
  if (!earlier && redoneFiles(restored)?.length === 0) return
  const all = { ...restored, since: Math.min(restored.since, earlier?.since ?? restored.since) }
  // The host moves a staged undo by first redoing it.
  const redone = earlier ? redoneFiles(earlier) : []
  await writeAgain(sessionID, all, redone && [...redone, ...restored.files])
  context.add({ type: "restored", restored: all })
}

export async function afterUndoEnded({ sessionID, context }: PlanStore, kept: boolean): Promise<void> {
  const { restored } = context.read()
  if (!restored) return
  if (!kept) await writeAgain(sessionID, restored, redoneFiles(restored))
  context.add({ type: "restored" })
}

function redoneFiles({ files, redoesAll }: RestoredByHost): readonly string[] | undefined {
  return redoesAll ? undefined : files
}

/** Without `files`, any file of the worktree may have been restored. */
async function writeAgain(
  sessionID: string,
  { worktree, since }: RestoredByHost,
  files?: readonly string[],
): Promise<void> {
  if (files?.length === 0) return
  const sharers: Sharer[] = []
  for (const member of membersIn(worktree)) {
    await nextTurn()
    const { changes } = new StoredPlan(member).read()
    const link = lastChanged(changes) >= since ? linkOf(changes) : undefined
    if (link?.worktree === worktree && (files?.includes(link.path) ?? true)) {
      sharers.push({ link, changes, undoes: member === sessionID })
    }
  }
  for (const group of groupBy(sharers, ({ link }) => fileOf(link)).values()) {
    await mend(group, since).catch((error) => {
      // The undo may have taken the whole file away.
      if (!(error instanceof Refusal)) throw error
    })
  }
}

async function mend(sharers: readonly Sharer[], since: number): Promise<void> {
  const link = sharers[0]?.link
  if (!link) return
  using _shared = await lockFile(membersFile(link))
  const restoredAt = Math.floor(readMirror(link).savedAt)
  if (Date.now() - restoredAt > TOLD_WITHIN_MS) return
  // A session may have seen the restored file already.
  const isRestoring = ({ by, at }: Change) => by === "outside" && Date.parse(at) >= restoredAt
  const before = sharers
    .map((sharer) => ({ ...sharer, changes: sharer.changes.filter((change) => !isRestoring(change)) }))
    .sort((a, b) => lastChanged(a.changes) - lastChanged(b.changes))
  // An idle session may not know that a person has since taken its tick or its line back.
  const latest = replay(before.at(-1)?.changes ?? [])
  for (const sharer of before) await writeBack(link, erased(sharer, since, latest))
}

/** What a session has written and the file lacks, as far as it still stood in `latest`, the last news of the file. */
function erased(sharer: Sharer, since: number, latest: readonly Task[]): FileChange {
  const { marked, added } = writtenSince(sharer, since)
  const { document } = readMirror(sharer.link)
  const tasks = replay(sharer.changes)
  const inFile = pairTasks(tasks, document.tasks, ownIDs(document))
  const inLatest = pairTasks(tasks, latest, ownIDs(document))
  const standing = tasks.flatMap((task) => {
    const status = inLatest.get(task.id)?.status
    return status ? { ...task, status: [status, task.status].includes("done") ? status : task.status } : []
  })
  return {
    known: tasks.filter(({ id }) => inFile.has(id)),
    marks: standing.filter(({ id }) => marked.has(id) && inFile.has(id)),
    added: standing.filter(({ id }) => added.has(id) && !inFile.has(id)),
  }
}

/** The ids of the tasks whose boxes a session has marked, by its own undo too, and of those that it has added. */
function writtenSince({ changes, undoes }: Sharer, since: number): Record<"marked" | "added", Set<string>> {
  const recent = changesAfter(changes, openingChange(changes)?.revision ?? 0).filter(
    ({ by, at }) => Date.parse(at) >= since && (undoes ? by === "person" : by !== "outside"),
  )
  const rewound = new Set(recent.flatMap(({ reverts = [], restores = [] }) => [...reverts, ...restores]))
  const marking = [...recent, ...changes.filter(({ revision }) => rewound.has(revision))]
  const adding = recent.filter(({ by }) => by === "agent" || by === "person")
  return {
    marked: new Set(marking.flatMap(({ boxes = [] }) => boxes.map(({ id }) => id))),
    added: new Set(adding.flatMap(({ add = [] }) => add.map(({ id }) => id))),
  }
}

function lastChanged(changes: readonly Change[]): number {
  return Date.parse(changes.at(-1)?.at ?? "") || 0
}
