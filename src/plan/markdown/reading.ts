// What is read from a file in any dialect.
import { clip } from "../../common/words.ts"
import { isTooLong, LIMITS, tooMany } from "../model/limits.ts"
import type { Task } from "../model/task.ts"
import type { Mark } from "./marks.ts"
import type { ReadingWarning } from "./warnings.ts"

export interface Reading {
  /** In the file's order. */
  tasks: Task[]
  /** By task id. */
  spots: Map<string, Spot>
  warnings: ReadingWarning[]
}

/** Where a task stands. Lines count from 0. */
export interface Spot {
  line: number
  /** The last line of its details, and of the items indented below it. */
  lastLine: number
  /** Missing where the task has no box. */
  mark?: Mark & { line: number; column: number }
  /** Where its id is written. Without this, we gave it one. */
  idIn?: "text" | "comment" | "field"
}

/** Groups are not counted, though there is no room for many more of them than tasks. */
export function requireRoom(items: readonly Pick<Task, "group">[]): void {
  const tasks = items.filter(({ group }) => !group).length
  if (tasks > LIMITS.tasks || items.length > 5 * LIMITS.tasks) throw tooMany()
}

/** A file is never refused for a wordy item. */
export function shortened(text: string): string {
  return isTooLong(text) ? clip(text, LIMITS.characters) : text
}

/** The ids that are written in the file. */
export function ownIDs({ spots }: Reading): Set<string> {
  return new Set([...spots].flatMap(([id, { idIn }]) => (idIn ? id : [])))
}
