// Finds the same tasks in two readings of one file. Lines may have been added, moved or reworded in between.
import { groupBy } from "../../common/group-by.ts"
import { mayBeReworded, summaryKey } from "../model/same-work.ts"
import { byID, type Task } from "../model/task.ts"
import { outline } from "../model/tree.ts"
import { align } from "./align.ts"

/** Past this many unpaired tasks it is another plan, and comparing each with each would take long. */
const MOST_REWORDED = 100

/** For the ids of `tasks`, their partners among `others`. A task with one of the `ownIDs` pairs by that id alone. */
export function pairTasks(
  tasks: readonly Task[],
  others: readonly Task[],
  ownIDs: ReadonlySet<string>,
): Map<string, Task> {
  const [ours, theirs] = [byID(tasks), byID(others)]
  const pairs = new Map<string, Task>()
  for (const id of ownIDs) {
    const [task, other] = [ours.get(id), theirs.get(id)]
    if (task && other && mayBeReworded(other, task.summary)) pairs.set(id, other)
  }
  const free = new Set(others.filter(({ id }) => !ownIDs.has(id)))
  const unpaired = () => tasks.filter(({ id }) => !ownIDs.has(id) && !pairs.has(id))
  const pair = (task: Task, other: Task | undefined) => other && free.delete(other) && pairs.set(task.id, other)

  const words = ({ group, summary }: Task) => `${group} ${summaryKey(summary)}`
  const section = (task: Task, all: Map<string, Task>) => summaryKey(all.get(task.parent_id ?? "")?.summary ?? "")
  const wordsInSection = (task: Task, all: Map<string, Task>) => `${words(task)}\n${section(task, all)}`
  const repeats = (list: readonly Task[]) => new Set(list.map(({ summary }) => summary)).size < list.length
  if (free.size > 0 && (repeats(unpaired()) || repeats([...free]))) {
    const lines = (all: Map<string, Task>) =>
      outline([...all.values()]).map(({ task }) => ({
        task,
        words: ownIDs.has(task.id) ? task.id : wordsInSection(task, all),
      }))
    for (const [task, other] of align(lines(ours), lines(theirs))) if (!ownIDs.has(task.id)) pair(task, other)
  }
  for (const keyOf of [wordsInSection, words]) {
    const candidates = groupBy(free, (other) => keyOf(other, theirs))
    for (const task of unpaired()) pair(task, candidates.get(keyOf(task, ours))?.shift())
  }

  for (const task of free.size > MOST_REWORDED ? [] : unpaired().slice(0, MOST_REWORDED)) {
    const isReworded = (other: Task) =>
      other.group === task.group && section(other, theirs) === section(task, ours) && mayBeReworded(other, task.summary)
    pair(task, [...free].find(isReworded))
  }
  return pairs
}
