// What a person is shown of a plan. The sidebar, the panel, the command and the report all draw these rows, and work
// out nothing themselves, so they cannot disagree.
import { clip, some } from "../../common/words.ts"
import { type Claim, claimText, holdingTaken } from "../model/claim.ts"
import { isUnnamedGroup } from "../model/groups.ts"
import { type Progress, progress, waiting } from "../model/progress.ts"
import { byID, isOpen, label, MARKERS, type Standing, type Task } from "../model/task.ts"
import { type Branch, outline } from "../model/tree.ts"

/** A task's check, in words. */
export interface CheckFacts {
  /** Missing if the task no longer has one. */
  command?: string
  /** A person set the check, so the agent cannot change it. */
  byPerson: boolean
  /** The check that the task had before. */
  earlier?: string
  /** Why it cannot fail. */
  flaw?: string
  isRunning?: boolean
  /** The run that a done task's standing rests on, or an open task's latest. `ending` completes "Its check …". */
  run?: { at: string; passed: boolean; ending: string; remark?: string; output: string; outputFile?: string }
}

/** What a task has cost and changed. */
interface ReceiptFacts {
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
  /** A done task without one is `claimed`. */
  standing?: Standing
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

export interface TaskRow extends Branch, Omit<TaskFacts, "standing"> {
  /** Null unless the task is done. */
  standing: Standing | null
  marker: Marker
  label: string
  /** The unfinished tasks that must come first, each by its `shortName`. */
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

/** Only a check that passes on the present code earns the tick. */
const STANDING_MARKERS: Record<Standing, Marker> = {
  proven: { box: "[✓]", symbol: "✓", words: "proven", tone: "success" },
  passed_earlier: { ...STATUS_MARKERS.done, symbol: "◉", words: "passed earlier" },
  failing: { box: "[✗]", symbol: "✗", words: "failing", tone: "error" },
  claimed: STATUS_MARKERS.done,
}

export function planRows(tasks: readonly Task[], facts: PlanFacts = []): PlanRows {
  const factsByID = new Map(facts)
  const waits = waiting(tasks)
  const nameOf = shortNames(tasks)
  const rows = outline(tasks).map(({ task, depth }) => {
    const own = factsByID.get(task.id) ?? {}
    const standing = task.status === "done" ? (own.standing ?? "claimed") : null
    const marker = markerOf(task, standing, own)
    return {
      task,
      depth,
      marker,
      label: label(task),
      waitsFor: waits.get(task.id)?.map(nameOf) ?? [],
      ...own,
      standing,
    }
  })
  const isTaken = (id: string) => factsByID.get(id)?.taken
  const counted = progress(tasks)
  const { next, workable } = rows.some(({ taken }) => taken) ? progress(holdingTaken(tasks, isTaken)) : counted
  return { ...counted, next, workable, rows }
}

/** What a person knows a task by: its id, or a group's title. */
export function shortName(task: Task): string {
  return isUnnamedGroup(task) ? `"${clip(task.summary, 22)}"` : task.id
}

/** A lookup from an id to the task's `shortName`. */
export function shortNames(tasks: readonly Task[]): (id: string) => string {
  const known = byID(tasks.filter(isUnnamedGroup))
  return (id) => {
    const group = known.get(id)
    return group ? shortName(group) : id
  }
}

/** The task to show first: the one in progress, one that needs a person, the next, or else the last that was done. */
export function mostPressing({ rows, active, next }: PlanRows): Task | undefined {
  const work = rows.filter(({ task }) => !task.group && task.status !== "cancelled")
  const stuck = work.find(({ marker }) => marker.tone === "error")
  const other = work.find(({ task }) => isOpen(task)) ?? work.find(({ doubts }) => doubts) ?? work.at(-1)
  return active ?? stuck?.task ?? next ?? other?.task
}

function markerOf({ status }: Task, standing: Standing | null, { check, doubts }: TaskFacts): Marker {
  const marker = standing ? STANDING_MARKERS[standing] : STATUS_MARKERS[status]
  if (hasFailed({ check }) && status !== "cancelled") return { ...marker, tone: "error" }
  return check?.isRunning || doubts ? { ...marker, tone: "warning" } : marker
}

export function hasFailed({ check }: Pick<TaskFacts, "check">): boolean {
  return check?.run?.passed === false && !check.isRunning
}

/** The check that a row shows. The plan's own is newer than the facts while an edit is being saved. */
export function checkOf({ task, check }: TaskRow): string | undefined {
  return task.check ?? (task.status === "done" ? check?.command : undefined)
}

/** To follow the command. It is empty in a view that has not read whose check it is. */
export function whoseCheck({ check }: TaskRow): string {
  if (!check) return ""
  return check.byPerson ? " (yours)" : " (the agent's)"
}

/** What holds a task up, or speaks against its being done. It names at most `mostIDs` other tasks. */
export function obstacle(row: TaskRow, mostIDs = 4): string | undefined {
  const { task, taken, waitsFor, check, doubts } = row
  if (check?.isRunning) return `checking: ${checkOf(row)}`
  const failure = hasFailed(row) && `check ${check?.run?.ending}`
  if (task.status === "blocked") return [failure, task.note].filter(Boolean).join(": ") || undefined
  if (failure) return failure
  if (taken) return claimText(taken)
  if (waitsFor.length > 0) return `waits for ${some(waitsFor, mostIDs)}`
  return doubts?.[0] ?? (check?.flaw && `its check proves nothing: ${check.flaw}`)
}
