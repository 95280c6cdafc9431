// What the app tells its listeners. A use case announces what has happened, and does not know who acts on it.
import { EventEmitter } from "node:events"
import type { Plan } from "../plan/plan.ts"
import type { ActivityChange } from "../sessions/presence/activity.ts"

interface EventTypes {
  /** `plan` is missing if the plan changed on disk and is not open in this process. */
  "plan.changed": [{ sessionID: string; plan?: Plan }]
  /** A call that may write to files has ended. A run of a check is not taken for one. */
  "files.touched": [{ sessionID: string }]
  /** A run of a check has been recorded, by any process and for any project. */
  "check.ran": []
  "research.changed": [{ sessionID: string }]
  /** A session's state, or the tool that it runs, has changed. */
  "session.changed": [ActivityChange]
  /** By a person, or for a subagent by its parent. */
  "session.prompted": [{ sessionID: string }]
  "session.deleted": [{ sessionID: string }]
  /** A fault that did not stop the work. */
  warning: [message: string]
}

export class Events extends EventEmitter<EventTypes> {}
