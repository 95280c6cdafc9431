// A plan's history: its changes in order, and the plans that follow from some of them.

import type { Exclusive } from "../../common/exclusive.ts"
import { rebase } from "../edit/merge.ts"
import { byID, type Status, type Task } from "../model/task.ts"
import { repairTree } from "../model/tree.ts"
import { applyDiff, type Diff, diff } from "./diff.ts"
import { usedIDs } from "./identity.ts"
import type { Place } from "./place.ts"

/** A Markdown file that a plan mirrors. */
export interface FileLink {
  /** The top of the checkout, with no symbolic link in it. */
  worktree: string
  /** From there, with forward slashes. */
  path: string
}

/** A box that a change has marked in the plan's file, with what it said before and after. */
export interface Box {
  id: string
  was: Status
  status: Status
}

/** `call` is the provider's id for the agent's tool call, and `place` the message that holds it. */
export type Author = { by: "agent"; call?: string; place?: Place } | { by: "person" }

interface EditsTasks {
  /** The ids of tasks whose check is a person's, though this change is the agent's or leaves that check as it is. */
  personsChecks?: string[]
  boxes?: Box[]
  /** The id of the task that Logbook has started by itself, as the next one. */
  startedNext?: string
  /** The id of such a task, which is pending again since the turn ended with nothing done on it. */
  putBack?: string
  /** A run hands these tasks to its worker, on the person's behalf. */
  job?: JobLink
  /** Null lets go of the plan's file. */
  file?: null
}

interface OpensFile {
  /** The file that the plan mirrors from here on. */
  file: FileLink
  /** The tasks are what that file said. */
  mirrored?: true
}

interface TakesOver extends Pick<EditsTasks, "personsChecks" | "file"> {
  /** The session whose plan it was, with the ids of the tasks that a person finished. */
  takesOver: { sessionID: string; tickedByPerson?: string[] }
}

/** What a worker of `logbook run` works on. */
export interface JobLink {
  /** The plan's file, from the top of a worktree. */
  file: string
  /** The run's branch, and the one that holds the job's work until then. */
  branch: string
  keptOn: string
}

/** Who made a change, and what it does besides altering tasks. `reverts` and `restores` are revisions. */
type Cause = Exclusive<
  | (Author & (EditsTasks | OpensFile | TakesOver))
  // An edit of the plan file or, if `mirrored`, of the Markdown file. With `file`, that has been renamed.
  | { by: "outside"; mirrored?: true; file?: FileLink }
  | { by: "undo"; reverts: number[] }
  | { by: "redo"; restores: number[] }
>

export type Rewind = Extract<Cause, { by: "undo" | "redo" }>

export type Change = Cause & Diff & { revision: number; at: string }

/** A plan to store, and what the history is to say about it. */
export type Write = Cause & {
  tasks: readonly Task[]
  /** The ids that name other work than before. */
  replaced?: readonly string[]
  at?: number
}

export type AuthoredWrite = Extract<Write, Author>

/** The change that follows `changes` and leads from `from` to the written tasks; undefined if there is nothing to say. */
export function nextChange(changes: readonly Change[], from: readonly Task[], write: Write): Change | undefined {
  const { tasks, replaced, at = Date.now(), ...author } = write
  const difference = diff(from, tasks, replaced)
  const isEvent = author.file !== undefined || author.takesOver || (author.job && changes.length === 0)
  if (!difference && !isEvent && !author.reverts && !author.restores && !author.personsChecks?.length) return undefined
  const last = changes.at(-1)
  const time = Math.max(Math.min(at, Date.now()), last ? Date.parse(last.at) : 0)
  return { revision: (last?.revision ?? 0) + 1, at: new Date(time).toISOString(), ...author, ...difference }
}

/** A plan file that was there before any history, such as one of opencode2-tasks, is nobody's edit. */
export function byPerson({ by, revision }: Change): boolean {
  return by === "person" || (by === "outside" && revision > 1)
}

export function replay(changes: readonly Change[]): Task[] {
  const tasks = new Map<string, Task>()
  for (const change of changes) applyDiff(tasks, change)
  return repairTree([...tasks.values()])
}

export function changesAfter(changes: readonly Change[], revision: number): Change[] {
  return changes.slice(changes.findLastIndex((change) => change.revision <= revision) + 1)
}

/** The revisions that these changes take back and do not bring back. */
export function undoneRevisions(changes: readonly Change[]): Set<number> {
  const undone = new Set<number>()
  for (const change of changes) {
    if (change.by === "undo") for (const reverted of change.reverts) undone.add(reverted)
    if (change.by === "redo") for (const restored of change.restores) undone.delete(restored)
  }
  return undone
}

/** The changes after `revision` that count: no undo or redo, and none that an undo took back. */
export function inEffect(changes: readonly Change[], revision = 0): Change[] {
  const later = changesAfter(changes, revision)
  const undone = undoneRevisions(later)
  return later.filter(({ by, revision }) => by !== "undo" && by !== "redo" && !undone.has(revision))
}

/** The plan as it would be with the revisions in `reverts` taken back and those in `restores` brought back. */
export function rewrite(changes: readonly Change[], step: Rewind): Task[] {
  // Start before the first revision that this step, or any undo or redo on the way, refers to.
  let first = earliest(step, Number.POSITIVE_INFINITY)
  for (const change of changes.toReversed()) if (change.revision >= first) first = earliest(change, first)

  const tasks = byID(replay(changes.filter(({ revision }) => revision < first)))
  const last: Change = { revision: Number.POSITIVE_INFINITY, at: "", ...step }
  for (const change of inEffect([...changes, last], first - 1)) rebase(tasks, change, usedIDs(changes))
  return repairTree([...tasks.values()])
}

function earliest({ reverts = [], restores = [] }: Cause, revision: number): number {
  return [...reverts, ...restores].reduce((a, b) => Math.min(a, b), revision)
}
