// What a person is shown of a plan. The sidebar, the panel, the command and the report all draw these rows, and work
// out nothing themselves, so they cannot disagree.
import { some } from "../../common/words.ts"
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
}

/** What was observed about a task, as opposed to what the plan says of it. Plain JSON, as it is sent to the TUI. */
export interface TaskFacts {
  spentMs?: number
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
  done: { box: MARKERS.done, symbol: "✓", words: "done", tone: "success" },
  cancelled: { box: MARKERS.cancelled, symbol: "–", words: "cancelled", tone: "muted" },
} as const satisfies Record<Task["status"], Marker>

export function planRows(tasks: readonly Task[], facts: PlanFacts = []): PlanRows {
  const factsByID = new Map(facts)
  const waits = waiting(tasks)
  const rows = outline(tasks).map(({ task, depth }) => ({
    task,
    depth,
    marker: STATUS_MARKERS[task.status],
    label: label(task),
    waitsFor: waits.get(task.id) ?? [],
    ...factsByID.get(task.id),
  }))
  return { ...progress(tasks), rows }
}

/** Why a task cannot go on, if there is a reason. It names at most `mostIDs` other tasks. */
export function obstacle({ task, waitsFor }: TaskRow, mostIDs = 4): string | undefined {
  if (task.status === "blocked") return task.note
  return waitsFor.length > 0 ? `waits for ${some(waitsFor, mostIDs)}` : undefined
}
