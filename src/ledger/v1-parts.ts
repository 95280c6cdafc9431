// OpenCode 1 describes a step by its message's parts, in its events and in its database alike.
import * as v from "valibot"
import type { ObservedStep } from "./observed.ts"

const PartSchema = v.variant("type", [
  v.object({ type: v.picklist(["step-start", "step-finish"]), snapshot: v.optional(v.string()) }),
  v.object({ type: v.literal("patch"), files: v.array(v.string()) }),
  v.object({
    type: v.literal("tool"),
    tool: v.string(),
    callID: v.string(),
    state: v.object({ status: v.string(), input: v.optional(v.unknown()), metadata: v.optional(v.unknown()) }),
  }),
])

/** `parts` are in the message's order. Those of other types are passed over. */
export function readParts(parts: Iterable<unknown>): Pick<ObservedStep, "calls" | "snapshots" | "changed"> {
  const step: ReturnType<typeof readParts> = { calls: [], snapshots: {}, changed: [] }
  for (const value of parts) {
    const { success, output: part } = v.safeParse(PartSchema, value)
    if (!success) continue
    if (part.type === "tool") {
      const { status, input, metadata } = part.state
      step.calls.push({ id: part.callID, tool: part.tool, input, metadata, completed: status === "completed" })
    } else if (part.type === "patch") step.changed = step.changed.concat(part.files)
    else if (part.type === "step-start") step.snapshots.start ??= part.snapshot
    else step.snapshots.end = part.snapshot
  }
  return step
}
