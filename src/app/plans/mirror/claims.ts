// Finds which tasks of a shared file are taken. No claim is stored: each follows from another session's plan and
// presence, or from another worktree's copy of the file. So an undo, a deletion or a crash cannot leave one behind.
import { basename } from "node:path"
import { branchOf, projectOf } from "../../../common/project.ts"
import { readContinuation } from "../../../plan/continuation.ts"
import { type Change, type FileLink, inEffect } from "../../../plan/history/history.ts"
import { readMirror } from "../../../plan/mirror/disk.ts"
import { linkingChange } from "../../../plan/mirror/link.ts"
import type { Member } from "../../../plan/mirror/members.ts"
import { pairTasks } from "../../../plan/mirror/pair.ts"
import type { Peer, Peers } from "../../../plan/mirror/peers.ts"
import type { Claim } from "../../../plan/model/claim.ts"
import { withoutGroups } from "../../../plan/model/groups.ts"
import type { Status, Task } from "../../../plan/model/task.ts"
import type { MirroredFile, Plan } from "../../../plan/plan.ts"
import { readPresence } from "../../../sessions/presence/presence.ts"
import { isAlive } from "../../../sessions/presence/process.ts"
import { DAY_MS, isRunning } from "../../../sessions/session.ts"

export function withClaims(plan: Plan, peers: Peers): Plan {
  const { file } = plan
  return file && !file.unreadable ? { ...plan, file: { ...file, taken: findClaims(file, plan, peers) } } : plan
}

/** By the id of the task. */
export function findClaims(
  file: FileLink & Pick<MirroredFile, "ownIDs">,
  { tasks, changes }: Pick<Plan, "tasks" | "changes">,
  others: Peers,
): Map<string, Claim> {
  const claims = new Map<string, Claim>()
  const members = others.members(file)
  const peers = members.flatMap((member) => others.peer(member, file) ?? [])
  const having = (status: Status, theirs: readonly Task[]) => {
    const pairs = pairTasks(tasks, theirs, file.ownIDs)
    return withoutGroups(tasks).flatMap(({ id, status: here }) =>
      here !== "done" && pairs.get(id)?.status === status ? id : [],
    )
  }
  const claim = (worktree: string, peer: Peer | undefined, finished: boolean): Claim => ({
    ...(peer && { sessionID: peer.sessionID }),
    ...(peer?.title && { title: peer.title }),
    ...(worktree !== file.worktree && { where: branchOf(projectOf(worktree)) ?? basename(worktree) }),
    finished,
  })

  for (const peer of peers.filter(isActive)) {
    for (const id of having("in_progress", peer.plan.tasks)) claims.set(id, claim(peer.worktree, peer, false))
  }
  const arrived = tickedSinceOpened(changes, false)
  for (const worktree of new Set(members.map((member) => member.worktree))) {
    if (worktree === file.worktree) continue
    const finishers = peers
      .filter((peer) => peer.worktree === worktree)
      .map((peer) => {
        const own = tickedSinceOpened(peer.plan.changes, true)
        return { peer, pairs: pairTasks(tasks, peer.plan.tasks, file.ownIDs), own }
      })
    for (const id of having("done", copyIn({ ...file, worktree })).filter((each) => !arrived.has(each))) {
      const finisher = finishers.find(({ pairs, own }) => own.has(pairs.get(id)?.id ?? ""))
      claims.set(id, claim(worktree, finisher?.peer, true))
    }
  }
  return claims
}

/** The other members that are worth keeping: the active ones, and one for each other worktree, whose ticks count. */
export function lastingMembers(link: FileLink, peers: Peers): Member[] {
  const members = peers.members(link)
  const isRecent = (member: Member) => {
    const plan = peers.peer(member, link)?.plan
    return plan && Date.now() - lastActive(member.sessionID, plan) < 7 * DAY_MS
  }
  const isLastThere = (member: Member) => member === members.findLast(({ worktree }) => worktree === member.worktree)
  return members.filter((member) => isRecent(member) || (member.worktree !== link.worktree && isLastThere(member)))
}

/** False once it has crashed, has been idle for a day, or was continued in another session. */
function isActive({ sessionID, plan, context }: Peer): boolean {
  if (hasCrashed(sessionID) || Date.now() - lastActive(sessionID, plan) >= DAY_MS) return false
  try {
    return !readContinuation(sessionID, undefined, context)
  } catch {
    return false // Another session's unreadable files must not stop this one.
  }
}

/** A copy that cannot be read, as in the middle of a merge, has no ticks to go by. */
function copyIn(link: FileLink): readonly Task[] {
  try {
    return readMirror(link).document.tasks
  } catch {
    return []
  }
}

/** The ids that have been done at some time since the file was opened; with `byItself`, only the session's own ticks. */
function tickedSinceOpened(changes: readonly Change[], byItself: boolean): Set<string> {
  const since = inEffect(changes, (linkingChange(changes)?.revision ?? 1) - 1)
  const patches = since.flatMap(({ mirrored, add = [], set = [] }) => (byItself && mirrored ? [] : [...add, ...set]))
  return new Set(patches.flatMap(({ id, status }) => (status === "done" ? id : [])))
}

function hasCrashed(sessionID: string): boolean {
  const presence = readPresence(sessionID)
  return presence !== undefined && isRunning(presence.state) && isAlive(presence) === false
}

function lastActive(sessionID: string, { changes }: Plan): number {
  const presence = readPresence(sessionID)
  if (presence && isRunning(presence.state) && !presence.released && isAlive(presence)) return Date.now()
  const changed = changes.findLast(({ by }) => by !== "outside")?.at
  return Math.max(Date.parse(presence?.updatedAt ?? "") || 0, Date.parse(changed ?? "") || 0)
}
