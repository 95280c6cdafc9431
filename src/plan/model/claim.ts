// A task of a shared file is taken while another session has it in progress, or has finished it in another worktree.
import { plain } from "../../common/text.ts"
import { clip } from "../../common/words.ts"
import { type Job, jobsOf, overlapTest } from "./jobs.ts"
import { isOpen, type Task } from "./task.ts"

/** Who has taken a task. Plain JSON, as it is sent to the TUI. */
export interface Claim {
  /** Missing if the session that finished the task is not known. */
  sessionID?: string
  title?: string
  /** Set for another worktree: its branch, or else its folder's name. */
  where?: string
  /** The task is ticked there, and the tick has not arrived here. */
  finished: boolean
}

export function claimText({ sessionID, title, where, finished }: Claim): string {
  const by = sessionID && `by ${title ? `"${clip(plain(title), 40)}"` : plain(sessionID)}`
  const on = where && `on ${clip(plain(where), 40)}`
  return (finished ? ["done", on, by] : ["taken", by, on]).filter(Boolean).join(" ")
}

/** The tasks for choosing what comes next: one that is taken, or must wait for one, is held back as a blocked one is. */
export function holdingTaken(tasks: readonly Task[], isTaken: (id: string) => unknown): Task[] {
  const later = inLaterSections(tasks, isTaken)
  const isHeld = (task: Task) => task.status === "pending" && (isTaken(task.id) || later.has(task))
  return tasks.map((task) => (isHeld(task) ? { ...task, status: "blocked" } : task))
}

/** The tasks of the sections that come after one with an open task that is taken, and may not overlap it. */
export function inLaterSections(tasks: readonly Task[], isTaken: (id: string) => unknown): Set<Task> {
  const mayOverlap = overlapTest(tasks)
  const busy: Job[] = []
  const later: Job[] = []
  // Tasks under no heading are in no section, and so in no order.
  for (const job of jobsOf(tasks).filter(({ head }) => head.group)) {
    if (busy.some((earlier) => earlier.head !== job.head && !mayOverlap(earlier, job))) later.push(job)
    if (job.tasks.some((task) => isOpen(task) && isTaken(task.id))) busy.push(job)
  }
  return new Set(later.flatMap((job) => job.tasks))
}
