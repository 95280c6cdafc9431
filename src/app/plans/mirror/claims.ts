// Finds which tasks of a shared file are taken. No claim is stored: each follows from another session's plan and
// presence, or from another worktree's copy of the file. So an undo, a deletion or a crash cannot leave one behind.
import { basename } from "node:path"
import { branchOf } from "../../../common/project.ts"
import { readContinuation } from "../../../plan/continuation.ts"
import { type Change, type FileLink, inEffect } from "../../../plan/history/history.ts"
import { readMirror } from "../../../plan/mirror/disk.ts"
import { openingChange } from "../../../plan/mirror/link.ts"
import type { Member } from "../../../plan/mirror/members.ts"
import { pairTasks } from "../../../plan/mirror/pair.ts"
import { checkoutAt, type Peer, type Peers } from "../../../plan/mirror/peers.ts"
import type { Claim } from "../../../plan/model/claim.ts"
import { withoutGroups } from "../../../plan/model/groups.ts"
import type { Task } from "../../../plan/model/task.ts"
import type { MirroredFile, Plan } from "../../../plan/plan.ts"
import { readPresence } from "../../../sessions/presence/presence.ts"
import { isAlive } from "../../../sessions/presence/process.ts"
import { DAY_MS, isRunning } from "../../../sessions/session.ts"

type Presence = ReturnType<typeof readPresence>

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
  const pairsWith = pairing(tasks, file.ownIDs)
  const unfinished = withoutGroups(tasks).filter(({ status }) => status !== "done")
  const matching = (theirs: readonly Task[], fits: (task: Task | undefined) => boolean) => {
    if (!theirs.some(fits)) return []
    const pairs = pairsWith(theirs)
    return unfinished.flatMap(({ id }) => (fits(pairs.get(id)) ? id : []))
  }
  const claim = (worktree: string, peer: Peer | undefined, finished: boolean): Claim => ({
    ...(peer && { sessionID: peer.sessionID }),
    ...(peer?.title && { title: peer.title }),
    ...(worktree !== file.worktree && { where: branchOf(checkoutAt(worktree)) ?? basename(worktree) }),
    finished,
  })

  for (const peer of peers) {
    const held = heldBy(peer)
    if (held.length === 0 || !isActive(peer)) continue
    for (const id of matching(peer.plan.tasks, (task) => held.some((each) => each === task)))
      claims.set(id, claim(peer.worktree, peer, false))
  }
  const arrived = tickedSinceOpened(changes, false)
  for (const worktree of new Set(members.map((member) => member.worktree))) {
    if (worktree === file.worktree) continue
    const ticked = matching(copyIn({ ...file, worktree }), (task) => task?.status === "done").filter(
      (id) => !arrived.has(id),
    )
    if (ticked.length === 0) continue
    const finishers = peers
      .filter((peer) => peer.worktree === worktree)
      .map((peer) => {
        const own = tickedSinceOpened(peer.plan.changes, true)
        return { peer, pairs: pairsWith(peer.plan.tasks), own }
      })
    for (const id of ticked) {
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
    return plan && Date.now() - lastActive(readPresence(member.sessionID), plan) < 7 * DAY_MS
  }
  const isLastThere = (member: Member) => member === members.findLast(({ worktree }) => worktree === member.worktree)
  return members.filter((member) => isRecent(member) || (member.worktree !== link.worktree && isLastThere(member)))
}

/** What it has in progress or, until its turn ends, what it was told comes next. */
function heldBy({ sessionID, plan, context }: Peer): Task[] {
  const started = plan.tasks.filter(({ status, group }) => status === "in_progress" && !group)
  if (started.length > 0) return started
  try {
    const { offered } = context.read()
    const isInTurn = offered !== undefined && isRunning(readPresence(sessionID)?.state ?? "working")
    return isInTurn ? plan.tasks.filter(({ id, status }) => id === offered && status === "pending") : []
  } catch {
    return [] // Another session's unreadable files must not stop this one.
  }
}

const pairings = new WeakMap<readonly Task[], { wording: string; pairs: Map<string, Task> }>()

/** `pairTasks` for many others. A tick does not change who pairs with whom, so an idle session's pairs are kept. */
function pairing(tasks: readonly Task[], ownIDs: ReadonlySet<string>): (theirs: readonly Task[]) => Map<string, Task> {
  let wording: string | undefined
  return (theirs) => {
    wording ??= JSON.stringify(
      tasks.map(({ id, parent_id, summary, group }) => [id, parent_id, summary, group, ownIDs.has(id)]),
    )
    const known = pairings.get(theirs)
    const pairs = known?.wording === wording ? known.pairs : pairTasks(tasks, theirs, ownIDs)
    pairings.set(theirs, { wording, pairs })
    return pairs
  }
}

/** False once it has crashed, has been idle for a day, or was continued in another session. */
function isActive({ sessionID, plan, context }: Peer): boolean {
  const presence = readPresence(sessionID)
  if (hasCrashed(presence) || Date.now() - lastActive(presence, plan) >= DAY_MS) return false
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
  const since = inEffect(changes, (openingChange(changes)?.revision ?? 1) - 1)
  const patches = since.flatMap(({ mirrored, add = [], set = [] }) => (byItself && mirrored ? [] : [...add, ...set]))
  return new Set(patches.flatMap(({ id, status }) => (status === "done" ? id : [])))
}

export function hasCrashed(presence: Presence): boolean {
  return presence !== undefined && isRunning(presence.state) && isAlive(presence) === false
}

function lastActive(presence: Presence, { changes }: Plan): number {
  if (presence && isRunning(presence.state) && !presence.released && isAlive(presence)) return Date.now()
  const changed = changes.findLast(({ by }) => by !== "outside")?.at
  return Math.max(Date.parse(presence?.updatedAt ?? "") || 0, Date.parse(changed ?? "") || 0)
}
