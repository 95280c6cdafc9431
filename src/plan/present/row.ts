// What a person is shown of a plan. The sidebar, the panel, the command and the report all draw these rows, and work
// out nothing themselves, so they cannot disagree.
import { some } from "../../common/words.ts"
import { type Claim, claimText, holdingTaken } from "../model/claim.ts"
import { type Progress, progress, waiting } from "../model/progress.ts"
import { label, MARKERS, type Task } from "../model/task.ts"
import { type Branch, outline } from "../model/tree.ts"

/** How a task's check stands. */
export interface CheckFacts {
  /** `proven`: the task is done, and was finished by its check passing. */
  state?: "running" | "failed" | "proven"
  /** A person set the check, so the agent cannot change it. */
  byPerson: boolean
  /** The check that the task had before. */
  earlier?: string
  /** The latest run of the task's present check. `exit` is null if the command did not end by itself. */
  run?: { at: string; exit: number | null; timedOut?: boolean; output: string; outputFile?: string }
}

/** What a task has cost and changed. */
export interface ReceiptFacts {
  cost: number
  tokens: number
  /** The first of its `fileCount` files. */
  files: string[]
  fileCount: number
  /** Some of the files may be another task's. */
  shared: boolean
  /** Its commands ran without snapshots, so it may have changed more files. */
  unseenChanges: boolean
}

/** What was observed about a task, as opposed to what the plan says of it. Plain JSON, as it is sent to the TUI. */
export interface TaskFacts {
  /** Working time, without idle time and waits for a person. */
  spentMs?: number
  receipt?: ReceiptFacts
  /** What a reviewer should know about a task that is done. */
  doubts?: string[]
  check?: CheckFacts
  /** Another session that shares the plan's file has the task. */
  taken?: Claim
}

/** Task ids, each with its facts. */
export type PlanFacts = readonly (readonly [id: string, facts: TaskFacts])[]

export interface Marker {
  /** For a terminal. */
  box: string
  /** For a page. */
  symbol: string
  words: string
  tone: "muted" | "warning" | "error" | "success"
}

export interface TaskRow extends Branch, TaskFacts {
  marker: Marker
  label: string
  /** The ids of the unfinished tasks that must come first. */
  waitsFor: readonly string[]
}

export interface PlanRows extends Progress {
  /** In reading order: each task is followed by its subtasks. */
  rows: TaskRow[]
}

export const STATUS_MARKERS = {
  pending: { box: MARKERS.pending, symbol: "○", words: "pending", tone: "muted" },
  in_progress: { box: MARKERS.in_progress, symbol: "◐", words: "in progress", tone: "warning" },
  blocked: { box: MARKERS.blocked, symbol: "!", words: "blocked", tone: "error" },
  done: { box: MARKERS.done, symbol: "●", words: "done", tone: "success" },
  cancelled: { box: MARKERS.cancelled, symbol: "–", words: "cancelled", tone: "muted" },
} as const satisfies Record<Task["status"], Marker>

/** Only a check that passed earns the tick. A task that is merely said to be done has the plain marker. */
const PROVEN_MARKER: Marker = { box: "[✓]", symbol: "✓", words: "proven", tone: "success" }

export function planRows(tasks: readonly Task[], facts: PlanFacts = []): PlanRows {
  const factsByID = new Map(facts)
  const waits = waiting(tasks)
  const rows = outline(tasks).map(({ task, depth }) => ({
    task,
    depth,
    marker: markerOf(task, factsByID.get(task.id)),
    label: label(task),
    waitsFor: waits.get(task.id) ?? [],
    ...factsByID.get(task.id),
  }))
  const isTaken = (id: string) => factsByID.get(id)?.taken
  const counted = progress(tasks)
  const { next, workable } = rows.some(({ taken }) => taken) ? progress(holdingTaken(tasks, isTaken)) : counted
  return { ...counted, next, workable, rows }
}

function markerOf({ status }: Task, { check, doubts }: TaskFacts = {}): Marker {
  const marker = check?.state === "proven" && status === "done" ? PROVEN_MARKER : STATUS_MARKERS[status]
  if (check?.state === "failed" && status !== "cancelled") return { ...marker, tone: "error" }
  return check?.state === "running" || doubts ? { ...marker, tone: "warning" } : marker
}

export function isProven({ marker }: TaskRow): boolean {
  return marker.box === PROVEN_MARKER.box
}

/** What holds a task up, or speaks against its being done. It names at most `mostIDs` other tasks. */
export function obstacle({ task, taken, waitsFor, check, doubts }: TaskRow, mostIDs = 4): string | undefined {
  if (check?.state === "running") return `checking: ${task.check}`
  const failure = check?.state === "failed" && check.run && `check ${howItEnded(check.run)}`
  if (task.status === "blocked") return [failure, task.note].filter(Boolean).join(": ") || undefined
  if (failure) return failure
  if (taken) return claimText(taken)
  return waitsFor.length > 0 ? `waits for ${some(waitsFor, mostIDs)}` : doubts?.[0]
}

export function howItEnded({ exit, timedOut }: NonNullable<CheckFacts["run"]>): string {
  if (exit === 0) return "passed"
  if (timedOut) return "timed out"
  return exit === null ? "was stopped" : `failed (exit ${exit})`
}
