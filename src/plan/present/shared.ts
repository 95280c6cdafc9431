import { some } from "../../common/words.ts"
import { claimText, holdingTaken, inLaterSections } from "../model/claim.ts"
import { progress } from "../model/progress.ts"
import { byID, isOpen, shownID, type Task } from "../model/task.ts"
import type { Plan } from "../plan.ts"

/** The tasks to choose the next one from. */
export function freeTasks({ tasks, file }: Pick<Plan, "tasks" | "file">): readonly Task[] {
  return file?.taken.size ? holdingTaken(tasks, (id) => file.taken.has(id)) : tasks
}

/** The tasks to list: one that is taken says so in place of its note. */
export function showingTaken({ tasks, file }: Plan): readonly Task[] {
  if (!file?.taken.size) return tasks
  return tasks.map((task) => {
    const claim = file.taken.get(task.id)
    return claim ? { ...task, note: claimText(claim) } : task
  })
}

/** Says whose the tasks were that a call has started or finished, or why there is nothing to start. */
export function describeTaken(before: Plan, after: Plan): string {
  if (!before.file?.taken.size && !after.file?.taken.size) return ""
  const earlier = byID(before.tasks)
  const moved = after.tasks.filter(({ id, status }) => status !== "pending" && earlier.get(id)?.status === "pending")
  const overruled = moved.flatMap(({ id }) => {
    const claim = before.file?.taken.get(id)
    return claim ? `${shownID(id)} was already ${claimText(claim)}` : []
  })
  const { next, workable } = progress(freeTasks(after))
  if (overruled.length > 0) return `${some(overruled, 5, "; ")}.${next ? ` ${shownID(next.id)} is free.` : ""}`
  const taken = [...(after.file?.taken.keys() ?? [])].map(shownID)
  if (taken.length === 0 || workable) return ""
  const waits = [...inLaterSections(after.tasks, (id) => after.file?.taken.has(id))].some(isOpen)
  return `Other sessions have ${some(taken, 8)}${waits ? ", and later sections wait for that work" : ""}.`
}
