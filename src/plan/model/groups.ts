// A group is a heading in the plan. It is no work itself: it is never counted, and its status follows from its tasks.
import { isOpen, type Status, type Task } from "./task.ts"

export function withoutGroups(tasks: readonly Task[]): Task[] {
  return tasks.filter(({ group }) => !group)
}

/** `below` are all the tasks in the group, at any depth. */
export function groupStatus(below: readonly Task[]): Status {
  const open = below.filter(isOpen)
  if (open.length === 0) return below.some(({ status }) => status === "done") ? "done" : "cancelled"
  if (open.some(({ status }) => status === "in_progress")) return "in_progress"
  return open.every(({ status }) => status === "blocked") ? "blocked" : "pending"
}

/** Whether its id is one that we handed out, which the plan's file does not have and a person does not know. */
export function isUnnamedGroup({ id, group }: Task): boolean {
  return Boolean(group) && /^G\d+$/.test(id)
}

/** Hands out G1, G2 and so on, but none of these. */
export function groupIDSource(taken: ReadonlySet<string>): () => string {
  let number = 0
  return () => {
    do number++
    while (taken.has(`G${number}`))
    return `G${number}`
  }
}
