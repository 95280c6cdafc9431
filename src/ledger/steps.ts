// The ledger's entries for steps, and for what is learnt of them later: an undo, or that they were for another task.
import { isAbsolute } from "node:path"
import * as v from "valibot"
import { type Cut, isPastCut } from "../plan/history/place.ts"
import { MoveSchema } from "./head-moves.ts"
import { ENTRY_FIELDS, type Entry, type Ledger } from "./ledger.ts"

const amount = v.optional(v.pipe(v.number(), v.finite(), v.minValue(0)), 0)
/** Task keys. An empty list means that no task was being worked on. */
const tasks = v.optional(v.array(v.string()), [])

/** With several tasks it belongs to one of them, and we cannot tell to which. If `contested`, perhaps to another session. */
const FileSchema = v.looseObject({ path: v.string(), tasks, contested: v.optional(v.boolean()) })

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
  /** The task that Logbook had started by itself, if the step did something on it. */
  began: v.optional(v.string()),
  files: v.optional(v.array(FileSchema), []),
  /** How its commands moved git's HEAD. Unset if that was not watched. */
  moves: v.optional(v.array(MoveSchema)),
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

/** The steps with these `messages` were not for a task that is `put_back`, and were for one that is `taken_up`. */
const ReassignmentSchema = v.looseObject({
  type: v.picklist(["put_back", "taken_up"]),
  ...ENTRY_FIELDS,
  task: v.string(),
  messages: v.array(v.string()),
})

type Reassignment = v.InferOutput<typeof ReassignmentSchema>

const StepOrUndoSchema = v.variant("type", [StepSchema, UndoSchema])

export type Step = v.InferOutput<typeof StepSchema> & {
  /** The files that it wrote outside the worktree. They are stored among `files`: see `withOutsideApart`. */
  outside?: v.InferOutput<typeof FileSchema>[]
  /** Only of a step from the host's database: it has no last snapshot, so its files are not known. */
  cutOff?: boolean
}

export function reassignment(type: Reassignment["type"], task: string, steps: readonly Step[]): Reassignment {
  const messages = steps.map(({ message }) => message)
  return { type, at: new Date().toISOString(), place: steps[0]?.place, task, messages }
}

export function undoEntry(cut?: Cut): v.InferOutput<typeof UndoSchema> {
  return { type: "undo", at: new Date().toISOString(), cut: cut && { seq: cut.seq, created: cut.created } }
}

/** The steps, oldest first. One that was undone keeps its cost, but not its commands or the files that were restored. */
export function stepsIn(ledger: Ledger): Step[] {
  const entries = ledger.entries(StepOrUndoSchema)
  const steps = new Map<string, Step>()
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "step") {
      // After a reload, the old plugin and the new both record the step. The one that saw more of it counts.
      if (entry.seconds > (steps.get(entry.message)?.seconds ?? -1)) steps.set(entry.message, withOutsideApart(entry))
    } else if (entry.cut && !isReplaced(entry, entries[index + 1])) {
      const { cut, from } = entry
      // An undo restores files from the steps of its own session alone.
      const isUndone = (step: Step) => step.from === from && isPastCut({ ...step, by: "agent", revision: 0 }, cut)
      for (const [message, step] of steps) if (isUndone(step)) steps.set(message, undone(step))
    }
  }
  for (const entry of ledger.entries(ReassignmentSchema)) {
    for (const step of entry.messages.flatMap((message) => steps.get(message) ?? [])) {
      steps.set(step.message, reassigned(step, entry))
    }
  }
  return [...steps.values()]
}

export function withOutsideApart(step: Step): Step {
  const isOutside = ({ path }: { path: string }) => path.startsWith("../") || isAbsolute(path)
  const outside = step.files.filter(isOutside)
  return outside.length > 0 ? { ...step, files: step.files.filter((file) => !isOutside(file)), outside } : step
}

function reassigned(step: Step, { type, task }: Reassignment): Step {
  const retag = <Part extends { tasks: string[] }>(part: Part): Part => ({
    ...part,
    tasks: type === "taken_up" ? [task] : part.tasks.filter((key) => key !== task),
  })
  const { files, outside, commands } = step
  return { ...retag(step), files: files.map(retag), outside: outside?.map(retag), commands: commands.map(retag) }
}

function isReplaced(undo: Entry, next: Entry | undefined): boolean {
  return next?.type === "undo" && next.from === undo.from
}

/** The host can restore only what its snapshots hold. */
function undone(step: Step): Step {
  return { ...step, commands: [], files: step.snapshots ? [] : step.files }
}
