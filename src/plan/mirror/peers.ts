// The other sessions that have a plan's file open, in any worktree of the project.
import { join } from "node:path"
import QuickLRU from "quick-lru"
import { fingerprint } from "../../common/files.ts"
import { type Project, projectOf } from "../../common/project.ts"
import type { FileLink } from "../history/history.ts"
import type { Task } from "../model/task.ts"
import type { MirroredFile, Plan } from "../plan.ts"
import type { ContextLog } from "../store/context-log.ts"
import { StoredPlan } from "../store/stored-plan.ts"
import { isSameLink, linkOf } from "./link.ts"
import { type Member, readMembers } from "./members.ts"
import { pairTasks } from "./pair.ts"

export interface Peer extends Member {
  /** As it is stored: what that session has seen and done. */
  plan: Plan
  context: ContextLog
}

const checkouts = new QuickLRU<string, Project>({ maxSize: 256 })

/** `projectOf` for the top of a checkout. Every tick asks for each of them, and a linked one's `.git` hardly ever changes. */
export function checkoutAt(worktree: string): Project {
  const stamp = fingerprint(join(worktree, ".git"))
  const project = (stamp && checkouts.get(stamp + worktree)) || projectOf(worktree)
  if (stamp && project.worktree === worktree) checkouts.set(stamp + worktree, project)
  return project
}

export class Peers {
  private readonly plans = new Map<string, StoredPlan>()

  constructor(
    private readonly sessionID: string,
    private readonly env?: NodeJS.ProcessEnv,
  ) {}

  /** Those that have ever opened the file, in a worktree that still exists. */
  members(link: FileLink): Member[] {
    const others = readMembers(link, this.env).filter(({ sessionID }) => sessionID !== this.sessionID)
    const isLeft = (worktree: string) => {
      const checkout = checkoutAt(worktree)
      return checkout.worktree === worktree && checkout.root === root
    }
    const root = others.length > 0 && projectOf(link.worktree).root
    return others.filter(({ worktree }) => worktree === link.worktree || isLeft(worktree))
  }

  /** Undefined if the session is deleted, has let go of the file, or has a history that cannot be read. */
  peer(member: Member, { path }: FileLink): Peer | undefined {
    const { sessionID, worktree } = member
    const stored = this.plans.get(sessionID) ?? new StoredPlan(sessionID, this.env)
    this.plans.set(sessionID, stored)
    const plan = stored.read()
    return isSameLink(linkOf(plan.changes), { path, worktree })
      ? { ...member, plan, context: stored.context }
      : undefined
  }

  /** Of the tasks that the file marks as in progress, the ids of those that another session has started. */
  started(file: MirroredFile, tasks: readonly Task[]): Set<string> {
    const marked = tasks.filter(({ status, group }) => status === "in_progress" && !group)
    if (marked.length === 0) return new Set()
    const peers = this.members(file).flatMap((member) => this.peer(member, file) ?? [])
    const pairings = peers.map(({ plan }) => pairTasks(tasks, plan.tasks, file.ownIDs))
    const isStarted = (id: string) => pairings.some((pairs) => pairs.get(id)?.status === "in_progress")
    return new Set(marked.map(({ id }) => id).filter(isStarted))
  }
}
