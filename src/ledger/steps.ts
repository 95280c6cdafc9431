// The ledger's entries for steps, and for the undos that take their changes of files back.
import * as v from "valibot"
import { type Cut, isPastCut } from "../plan/history/place.ts"
import { ENTRY_FIELDS, type Entry, type Ledger } from "./ledger.ts"

const amount = v.optional(v.pipe(v.number(), v.finite(), v.minValue(0)), 0)
/** Task keys. An empty list means that no task was being worked on. */
const tasks = v.optional(v.array(v.string()), [])

/** `at` is the step's end. A subagent's step has the `place` of this session's latest message. */
const StepSchema = v.looseObject({
  type: v.literal("step"),
  ...ENTRY_FIELDS,
  /** The id of the step's own message. */
  message: v.string(),
  /** The session of the subagent that made the step. */
  subagent: v.optional(v.string()),
  cost: amount,
  tokens: amount,
  /** Working time. A subagent's step has none while a step of this session waits for it. */
  seconds: amount,
  /** They share cost, tokens and time in equal parts. */
  tasks,
  /** A file with several tasks belongs to one of them, and we cannot tell to which. */
  files: v.optional(v.array(v.looseObject({ path: v.string(), tasks })), []),
  /** `exit` is null after a time-out. */
  commands: v.optional(v.array(v.looseObject({ command: v.string(), exit: v.nullable(v.number()), tasks })), []),
  /** An interrupt on OpenCode 1 leaves no `end`, and a reload of the plugin in mid-step no `start`. */
  snapshots: v.optional(v.looseObject({ start: v.optional(v.string()), end: v.optional(v.string()) })),
  /** Without snapshots: some call may have changed files that it does not name. */
  unseenChanges: v.optional(v.boolean()),
})

/** It replaces an undo right before it. Without a `cut` it is a redo. */
const UndoSchema = v.looseObject({
  type: v.literal("undo"),
  ...ENTRY_FIELDS,
  cut: v.optional(v.looseObject({ seq: v.optional(v.number()), created: v.number() })),
})

const StepOrUndoSchema = v.variant("type", [StepSchema, UndoSchema])

export type Step = v.InferOutput<typeof StepSchema>

export function undoEntry(cut?: Cut): v.InferOutput<typeof UndoSchema> {
  return { type: "undo", at: new Date().toISOString(), cut: cut && { seq: cut.seq, created: cut.created } }
}

/** The steps, oldest first. One that was undone keeps its cost, but not its commands or the files that were restored. */
export function stepsIn(ledger: Ledger): Step[] {
  const entries = ledger.entries(StepOrUndoSchema)
  let steps: Step[] = []
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "step") steps.push(entry)
    else if (entry.cut && !isReplaced(entry, entries[index + 1])) {
      const { cut, from } = entry
      // An undo restores files from the steps of its own session alone.
      const isUndone = (step: Step) => step.from === from && isPastCut({ ...step, by: "agent", revision: 0 }, cut)
      steps = steps.map((step) => (isUndone(step) ? undone(step) : step))
    }
  }
  return steps
}

function isReplaced(undo: Entry, next: Entry | undefined): boolean {
  return next?.type === "undo" && next.from === undo.from
}

/** The host can restore only what its snapshots hold. */
function undone(step: Step): Step {
  return { ...step, commands: [], files: step.snapshots ? [] : step.files }
}
