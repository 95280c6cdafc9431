import { Refusal } from "../common/errors.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { replay } from "../plan/history/history.ts"
import { readEdit } from "../plan/input/read-edit.ts"
import type { Plan, PlanStore } from "../plan/store/store.ts"

export interface PersonEdit {
  /** The revision that the person was looking at. */
  revision?: number
  tasks?: unknown
  update?: unknown
  remove?: unknown
}

/** `make` gives the edit, in the `tasks` tool's terms. It sees the plan while no one else can change it. */
export async function editAsPerson(
  store: PlanStore,
  make: (plan: Plan) => PersonEdit,
): Promise<Plan & { repairs: string }> {
  let repairs = ""
  const plan = await store.write((current) => {
    const { revision = current.revision, ...input } = make(current)
    if (revision > current.revision) throw new Refusal(`There is no revision ${revision}. Fetch the plan again.`)
    const edit = readEdit(input)
    const stale = edit.list && revision < current.revision
    const seen = stale ? replay(current.changes.filter((change) => change.revision <= revision)) : current.tasks
    const { tasks } = applyEdit(current.tasks, edit, seen)
    repairs = String(edit.repairs)
    return { tasks, by: "person" }
  })
  return { ...plan, repairs }
}
