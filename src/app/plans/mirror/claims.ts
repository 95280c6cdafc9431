// Finds which tasks of a shared file are taken. No claim is stored: each follows from another session's plan and
// presence, or from another worktree's copy of the file. So an undo, a deletion or a crash cannot leave one behind.
import { basename } from "node:path"
import { branchOf, projectOf, worktreesOf } from "../../../common/project.ts"
import { type Change, type FileLink, inEffect } from "../../../plan/history/history.ts"
import { type FileState, readMirror } from "../../../plan/mirror/disk.ts"
import { isSameLink, linkingChange, linkOf } from "../../../plan/mirror/link.ts"
import { type Member, readMembers } from "../../../plan/mirror/members.ts"
import { pairTasks } from "../../../plan/mirror/pair.ts"
import type { Claim } from "../../../plan/model/claim.ts"
import { withoutGroups } from "../../../plan/model/groups.ts"
import type { Status, Task } from "../../../plan/model/task.ts"
import { readContinuation } from "../../../plan/store/continuation.ts"
import { type Plan, PlanStore } from "../../../plan/store/store.ts"
import { readPresence } from "../../../sessions/presence/presence.ts"
import { isAlive } from "../../../sessions/presence/process.ts"
import { DAY_MS, isRunning } from "../../../sessions/session.ts"

interface Peer extends Member {
  plan: Plan
  /** False once it has crashed, has been idle for a day, or was continued in another session. */
  isActive: boolean
}

export interface Taken {
  claims: Map<string, Claim>
  /** In progress in another session, active or not. */
  started: Set<string>
}

export class Claims {
  private readonly stores = new Map<string, PlanStore>()
  private readonly copies = new Map<string, FileState>()

  constructor(private readonly sessionID: string) {}

  /** `tasks` are the file's, under this session's ids. `changes` are this session's. */
  async find(link: FileLink, tasks: readonly Task[], ownIDs: Set<string>, changes: readonly Change[]): Promise<Taken> {
    const taken: Taken = { claims: new Map(), started: new Set() }
    const members = this.otherMembers(link)
    const peers = members.flatMap((member) => this.peer(member, link) ?? [])
    const having = (status: Status, others: readonly Task[]) => {
      const pairs = pairTasks(tasks, others, ownIDs)
      return withoutGroups(tasks).flatMap(({ id, status: here }) =>
        here !== "done" && pairs.get(id)?.status === status ? id : [],
      )
    }
    const claim = (worktree: string, peer: Peer | undefined, finished: boolean): Claim => ({
      ...(peer && { sessionID: peer.sessionID }),
      ...(peer?.title && { title: peer.title }),
      ...(worktree !== link.worktree && { where: branchOf(projectOf(worktree)) ?? basename(worktree) }),
      finished,
    })

    for (const peer of peers) {
      for (const id of having("in_progress", peer.plan.tasks)) {
        taken.started.add(id)
        if (peer.isActive) taken.claims.set(id, claim(peer.worktree, peer, false))
      }
    }
    const arrived = tickedSinceOpened(changes, false)
    for (const worktree of new Set(members.map((member) => member.worktree))) {
      const copy = worktree === link.worktree ? [] : await this.copyIn({ ...link, worktree })
      const finishers = peers
        .filter((peer) => peer.worktree === worktree)
        .map((peer) => {
          const own = tickedSinceOpened(peer.plan.changes, true)
          return { peer, pairs: pairTasks(tasks, peer.plan.tasks, ownIDs), own }
        })
      for (const id of having("done", copy).filter((each) => !arrived.has(each))) {
        const finisher = finishers.find(({ pairs, own }) => own.has(pairs.get(id)?.id ?? ""))
        taken.claims.set(id, claim(worktree, finisher?.peer, true))
      }
    }
    return taken
  }

  /** The other members that are worth keeping: the active ones, and one for each other worktree, whose ticks count. */
  lastingMembers(link: FileLink): Member[] {
    const members = this.otherMembers(link)
    const isRecent = (member: Member) => {
      const plan = this.peer(member, link)?.plan
      return plan && Date.now() - lastActive(member.sessionID, plan) < 7 * DAY_MS
    }
    const isLastThere = (member: Member) => member === members.findLast(({ worktree }) => worktree === member.worktree)
    return members.filter((member) => isRecent(member) || (member.worktree !== link.worktree && isLastThere(member)))
  }

  private otherMembers(link: FileLink): Member[] {
    const others = readMembers(link).filter(({ sessionID }) => sessionID !== this.sessionID)
    const worktrees = others.length > 0 ? worktreesOf(projectOf(link.worktree)) : []
    return others.filter(({ worktree }) => worktrees.includes(worktree))
  }

  /** Undefined if the session is deleted, has let go of the file, or has a plan that cannot be read. */
  private peer(member: Member, { path }: FileLink): Peer | undefined {
    const { sessionID, worktree } = member
    const store = this.stores.get(sessionID) ?? new PlanStore(sessionID)
    this.stores.set(sessionID, store)
    try {
      const plan = store.peek()
      if (!isSameLink(linkOf(plan.changes), { path, worktree })) return undefined
      const isActive = !hasCrashed(sessionID) && Date.now() - lastActive(sessionID, plan) < DAY_MS
      return { ...member, plan, isActive: isActive && !readContinuation(sessionID, undefined, store.context) }
    } catch {
      return undefined
    }
  }

  /** A copy that cannot be read, as in the middle of a merge, has no ticks to go by. */
  private async copyIn(link: FileLink): Promise<readonly Task[]> {
    const state = await readMirror(link, this.copies.get(link.worktree)).catch(() => undefined)
    if (state) this.copies.set(link.worktree, state)
    else this.copies.delete(link.worktree)
    return state?.document.tasks ?? []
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
