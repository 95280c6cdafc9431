// A person's edit of a plan, from the panel, the command or RPC.
import { Refusal } from "../../common/errors.ts"
import { applyEdit } from "../../plan/edit/apply.ts"
import { type AuthoredWrite, replay } from "../../plan/history/history.ts"
import { usedIDs } from "../../plan/history/identity.ts"
import { type Edit, readEdit } from "../../plan/input/read-edit.ts"
import { numberAdditions } from "../../plan/mirror/edit.ts"
import type { Plan } from "../../plan/plan.ts"
import { flawedChecks } from "../../proof/check.ts"
import { withPersonsCheck } from "../../proof/check-history.ts"
import { flawAdvice, flawText } from "../../proof/present/flaw.ts"
import type { PlanStore } from "./store.ts"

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
  const { after, repairs } = await store.edit((plan) => revise(plan, make(plan)))
  return { ...after, repairs }
}

function revise(
  plan: Plan,
  { revision = plan.revision, ...input }: PersonEdit,
): { write: AuthoredWrite; repairs: string } {
  if (revision > plan.revision) throw new Refusal(`There is no revision ${revision}. Fetch the plan again.`)
  const given = readEdit(input)
  const edit = plan.file ? numberAdditions(given, plan.tasks, usedIDs(plan.changes)) : given
  const stale = edit.list && revision < plan.revision
  const seen = stale ? replay(plan.changes.filter((change) => change.revision <= revision)) : plan.tasks
  const { tasks, replaced } = applyEdit(plan.tasks, edit, seen, usedIDs(plan.changes))
  const [flawed] = flawedChecks(tasks, plan.tasks)
  if (flawed) throw new Refusal(`That check would prove nothing: ${flawText(flawed.flaw)}. ${flawAdvice(flawed.flaw)}`)
  const personsChecks = adoptedChecks(plan, edit)
  return { write: { tasks, replaced, by: "person", personsChecks }, repairs: String(edit.repairs) }
}

/** A person who sets the very check that the agent gave a task changes no field, and yet makes that check theirs. */
function adoptedChecks(plan: Plan, { update }: Edit): string[] | undefined {
  const given = new Map(update.flatMap(({ id, fields: { check } }) => (check ? [[id, check]] : [])))
  if (given.size === 0) return undefined
  const theirs = new Set(withPersonsCheck(plan))
  const adopted = plan.tasks.filter((task) => task.check && task.check === given.get(task.id) && !theirs.has(task))
  return adopted.length > 0 ? adopted.map(({ id }) => id) : undefined
}
