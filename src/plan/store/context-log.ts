import * as v from "valibot"
import { fileError } from "../../common/errors.ts"
import { appendPrivately, LineReader } from "../../common/lines.ts"

const NoteSchema = v.object({
  type: v.literal("note"),
  at: v.number(),
  /** The id of the message that it follows. Without one it only records that the model was told another way. */
  after: v.optional(v.string()),
  /** Empty if there was nothing to say. */
  text: v.string(),
  /** The last change that it accounts for. */
  covers: v.optional(v.object({ revision: v.number(), at: v.string() })),
  reminder: v.optional(v.boolean()),
  research: v.optional(v.boolean()),
  handoff: v.optional(v.boolean()),
})
const PromptSchema = v.looseObject({
  type: v.literal("prompt"),
  at: v.number(),
  id: v.string(),
  seq: v.number(),
  /** The plan's revision when the prompt was sent. */
  revision: v.optional(v.number()),
})
const UndoSchema = v.object({
  type: v.literal("undo"),
  message: v.string(),
  since: v.number(),
  reverts: v.array(v.number()),
})
/** What the host has put back from its snapshots for a staged undo. */
const RestoredSchema = v.object({
  message: v.string(),
  /** When that message was sent. */
  since: v.number(),
  worktree: v.string(),
  /** From the top of the worktree. */
  files: v.array(v.string()),
  /** A redo will put every file back, not only these. */
  redoesAll: v.optional(v.boolean()),
})
const ContinuedSchema = v.object({
  type: v.literal("continued"),
  /** The session that has taken the plan over. */
  sessionID: v.string(),
  title: v.optional(v.string()),
  /** This plan's revision at that time. */
  revision: v.number(),
})
const EntrySchema = v.variant("type", [
  NoteSchema,
  PromptSchema,
  UndoSchema,
  ContinuedSchema,
  v.object({ type: v.literal("restored"), restored: v.optional(RestoredSchema) }),
  v.object({ type: v.literal("undo_kept") }),
  v.object({ type: v.literal("undo_dropped") }),
  v.object({ type: v.literal("gave_up"), reason: v.string() }),
  v.object({ type: v.literal("offer"), id: v.optional(v.string()) }),
])

export type Note = v.InferOutput<typeof NoteSchema>
type Prompt = v.InferOutput<typeof PromptSchema>
export type RestoredByHost = v.InferOutput<typeof RestoredSchema>
export type Continuation = v.InferOutput<typeof ContinuedSchema>
type ContextEntry = v.InferOutput<typeof EntrySchema>

export interface Context {
  /** All that were ever placed. One is in the conversation while the message that it follows is. */
  notes: Note[]
  /** The notes since the last undo that was kept, which may have taken earlier ones away. */
  told: Note[]
  prompts: Prompt[]
  /** An undo that a redo can still take back. */
  undo?: v.InferOutput<typeof UndoSchema>
  /** Also of a session that has no plan. */
  restored?: RestoredByHost
  /** Every revision that this undo has wanted back, wherever it has stood. */
  undone: readonly number[]
  /** The message of the last undo that became final. */
  keptUndo?: string
  /** Why `autoContinue` stopped, until the next prompt. */
  gaveUp?: string
  continued?: Continuation
  /** The id of the task of a shared file that the agent was told comes next, until its turn ends. */
  offered?: string
}

export class ContextLog {
  private context: Context = emptyContext()
  private readonly reader: LineReader

  constructor(private readonly file: string) {
    this.reader = new LineReader(file, {
      reset: () => {
        this.context = emptyContext()
      },
      line: (value) => {
        const { success, output } = v.safeParse(EntrySchema, value)
        if (success) applyEntry(this.context, output)
      },
    })
  }

  read(): Readonly<Context> {
    try {
      this.reader.read()
      return this.context
    } catch (error) {
      throw fileError(`read ${this.file}`, error)
    }
  }

  add(...entries: ContextEntry[]): void {
    appendPrivately(this.file, entries)
  }
}

function emptyContext(): Context {
  return { notes: [], told: [], prompts: [], undone: [] }
}

function applyEntry(context: Context, entry: ContextEntry): void {
  switch (entry.type) {
    case "note":
      context.notes.push(entry)
      context.told.push(entry)
      break
    case "prompt":
      context.prompts.push(entry)
      break
    case "continued":
      context.continued = entry
      break
    case "restored":
      context.restored = entry.restored
      break
    case "gave_up":
      context.gaveUp = entry.reason || undefined
      break
    case "offer":
      context.offered = entry.id
      break
    case "undo":
      context.undo = entry
      context.undone = [...new Set([...context.undone, ...entry.reverts])].sort((a, b) => a - b)
      break
    default:
      if (entry.type === "undo_kept" && context.undo)
        Object.assign(context, { keptUndo: context.undo.message, told: [] })
      Object.assign(context, { undo: undefined, undone: [] })
  }
}
