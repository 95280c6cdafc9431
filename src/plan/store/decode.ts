// Reads tasks and changes exactly as we store them. Fields that a later version has added are kept.
import * as v from "valibot"
import type { Change } from "../history/history.ts"
import { OPTIONAL_FIELDS, PRIORITIES, type ValueOfKind } from "../model/fields.ts"
import { byID, patched, STATUSES, type Task } from "../model/task.ts"

const id = v.pipe(v.string(), v.nonEmpty())
const list = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item))

const KINDS: Record<keyof ValueOfKind, v.GenericSchema> = {
  text: v.string(),
  ids: v.array(id),
  priority: v.picklist(PRIORITIES),
  flag: v.boolean(),
}
const required = { id, parent_id: v.nullable(id), status: v.picklist(STATUSES), summary: v.string() }
const optional = Object.fromEntries(OPTIONAL_FIELDS.map(([name, { kind }]) => [name, v.nullish(KINDS[kind])]))

const TaskSchema = v.pipe(
  v.looseObject({ ...optional, ...required }),
  v.transform((task) => patched(undefined, task)),
)

export const PlaceSchema = v.looseObject({
  message: v.string(),
  seq: v.optional(v.number()),
  created: v.optional(v.number()),
})
const LineSchema = v.looseObject({
  revision: v.pipe(v.number(), v.safeInteger()),
  at: v.pipe(
    v.string(),
    v.isoTimestamp(),
    v.check((at) => Date.parse(at) >= 0),
  ),
  by: v.picklist(["agent", "person", "outside", "undo", "redo"]),
  call: v.optional(v.string()),
  place: v.optional(PlaceSchema),
  personsChecks: list(id),
  reverts: list(v.number()),
  restores: list(v.number()),
  file: v.nullish(v.looseObject({ worktree: v.string(), path: v.string() })),
  mirrored: v.optional(v.literal(true)),
  boxes: list(v.looseObject({ id, was: required.status, status: required.status })),
  startedNext: v.optional(id),
  putBack: v.optional(id),
  takesOver: v.optional(v.looseObject({ sessionID: id, tickedByPerson: list(id) })),
  job: v.optional(v.looseObject({ file: id, branch: id, keptOn: id })),
  add: list(TaskSchema),
  set: list(v.looseObject({ ...optional, ...v.partial(v.object(required)).entries, id })),
  remove: list(id),
  move: list(v.object({ id, after: v.nullable(id) })),
})

/** Undefined unless the value is a list of whole tasks with distinct ids. */
export function decodeTasks(value: unknown): Task[] | undefined {
  const { success, output } = v.safeParse(v.array(TaskSchema), value, { abortEarly: true })
  return success && byID(output).size === output.length ? output : undefined
}

/** A change is stored as it is in memory, so its fields, known or not, are written back unchanged. */
export function decodeChange(value: unknown): Change | undefined {
  const { success, output } = v.safeParse(LineSchema, value, { abortEarly: true })
  return success && isChange(output) ? output : undefined
}

type Line = v.InferOutput<typeof LineSchema>

/** An undo says what it takes back and a redo what it brings back. No other change does either. */
function isChange(line: Line): line is Line & Change {
  return (line.by === "undo") === Boolean(line.reverts) && (line.by === "redo") === Boolean(line.restores)
}
