import type { Change, FileLink } from "./history/history.ts"
import type { Claim } from "./model/claim.ts"
import type { Task } from "./model/task.ts"

export interface Plan {
  tasks: readonly Task[]
  revision: number
  /** They lead to `tasks`. */
  changes: readonly Change[]
  /** The last of `changes` is an outside edit that the stored history does not have yet. */
  unrecorded?: true
  warning?: string
  file?: MirroredFile
}

/** The Markdown file that a plan mirrors. */
export interface MirroredFile extends FileLink {
  /** Of the file, just before it was read. */
  stamp: string
  /** The ids that the file's author wrote. */
  ownIDs: ReadonlySet<string>
  /** The tasks that other sessions have taken, by id. It is empty until `withClaims` has looked. */
  taken: ReadonlyMap<string, Claim>
  unreadable?: boolean
  /** Names what can be seen in the file and is not in the plan. Unlike the plan's own warning, it is no fault. */
  warning?: string
}

/** All that a person is to be warned of. */
export function warningOf({ warning, file }: Plan): string | undefined {
  return [warning, file?.warning].filter(Boolean).join(" ") || undefined
}

export function withUnrecorded(plan: Plan, change: Change): Plan {
  return { ...plan, revision: change.revision, changes: [...plan.changes, change], unrecorded: true }
}
