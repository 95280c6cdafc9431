// Tasks and changes exactly as we store them.
import * as v from "valibot"
import { AUTHORS, type Change } from "../history/history.ts"
import { byID, PRIORITIES, patched, STATUSES, type Task } from "../model/task.ts"

const id = v.pipe(v.string(), v.nonEmpty())
const required = { id, parent_id: v.nullable(id), status: v.picklist(STATUSES), summary: v.string() }
const optional = {
  note: v.nullish(v.string()),
  priority: v.nullish(v.picklist(PRIORITIES)),
  active_form: v.nullish(v.string()),
  depends_on: v.nullish(v.array(id)),
}
const list = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item))

const PlanSchema = v.array(v.strictObject({ ...required, ...optional }))

const ChangeSchema = v.object({
  revision: v.pipe(v.number(), v.safeInteger()),
  at: v.pipe(
    v.string(),
    v.isoTimestamp(),
    v.check((at) => Date.parse(at) >= 0),
  ),
  by: v.picklist(AUTHORS),
  call: v.optional(v.string()),
  reverts: list(v.number()),
  restores: list(v.number()),
  add: list(
    v.pipe(
      v.object({ ...required, ...optional }),
      v.transform((task) => patched(undefined, task)),
    ),
  ),
  set: list(v.object({ ...v.partial(v.object(required)).entries, ...optional, id })),
  remove: list(id),
  move: list(v.object({ id, after: v.nullable(id) })),
})

/** Undefined unless the value is a list of whole tasks with distinct ids. */
export function readStoredTasks(value: unknown): Task[] | undefined {
  const { success, output } = v.safeParse(PlanSchema, value, { abortEarly: true })
  const tasks = success ? output.map((task) => patched(undefined, task)) : undefined
  return tasks && byID(tasks).size === tasks.length ? tasks : undefined
}

export function readChange(value: unknown): Change | undefined {
  const { success, output } = v.safeParse(ChangeSchema, value, { abortEarly: true })
  return success ? output : undefined
}
