// A task's address says which line of a plan's file it is, in every version of the file that has that line. An id will
// not do: where the author wrote none, the reader counts, and a line that is added above changes the count.
import type { Task } from "../plan/model/task.ts"
import { outline } from "../plan/model/tree.ts"

/** A task by the id that its worker knows. */
export interface Addressed {
  id: string
  address: string
}

/** By id: the task's words, those of the tasks above it, and which of several equal lines it is. */
export function addressesOf(plan: readonly Task[]): Map<string, string> {
  const addresses = new Map<string, string>()
  const seen = new Map<string, number>()
  for (const { task } of outline(plan)) {
    const words = `${addresses.get(task.parent_id ?? "") ?? ""}\n${task.summary}`
    const number = (seen.get(words) ?? 0) + 1
    seen.set(words, number)
    addresses.set(task.id, `${words}\t${number}`)
  }
  return addresses
}

export function byAddress(plan: readonly Task[]): Map<string, Task> {
  const addresses = addressesOf(plan)
  return new Map(plan.map((task) => [addresses.get(task.id) ?? "", task]))
}
