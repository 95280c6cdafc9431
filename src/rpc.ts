// The public RPC interface. Pass `Logbook` to an OpenCode client's `rpc()`.
import * as v from "valibot"
import type { Change } from "./plan/history/history.ts"
import type { Task } from "./plan/model/task.ts"

export type { Task }

export interface PlanReply {
  tasks: readonly Task[]
  /** Rises with each change. Send it back with an edit. */
  revision: number
  /** Who made the last change. */
  by?: Change["by"]
  /** What a person should know: an unreadable file, a fault of the disk, or why `autoContinue` stopped. */
  warning?: string
}

const session = v.object({ sessionID: v.pipe(v.string(), v.nonEmpty()) })
const repaired = v.optional(v.unknown())

export const Logbook = {
  id: "logbook",
  methods: {
    plan: { input: session, output: v.custom<PlanReply>(Boolean) },
    edit: {
      input: v.object({
        ...session.entries,
        revision: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
        tasks: repaired,
        update: repaired,
        remove: repaired,
      }),
      output: v.custom<PlanReply & { repairs: string }>(Boolean),
      errors: { refused: v.unknown() },
    },
  },
  events: { changed: { schema: session } },
} as const
