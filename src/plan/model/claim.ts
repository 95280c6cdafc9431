// A task of a shared file is taken while another session has it in progress, or has finished it in another worktree.
import { plain } from "../../common/text.ts"
import { clip } from "../../common/words.ts"
import type { Task } from "./task.ts"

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

/** The tasks for choosing what comes next: one that is taken is held back, as a blocked one is. */
export function holdingTaken(tasks: readonly Task[], isTaken: (id: string) => unknown): Task[] {
  return tasks.map((task) => (task.status === "pending" && isTaken(task.id) ? { ...task, status: "blocked" } : task))
}
