// When a turn ends, the session gives up the task that it was only pointed to.

import type { Ledger } from "../../ledger/ledger.ts"
import { reassignment, stepsIn } from "../../ledger/steps.ts"
import { WorkLog } from "../../ledger/work-log.ts"
import { withStatus } from "../../plan/edit/start-next.ts"
import type { Plan } from "../../plan/plan.ts"
import type { PlanStore } from "./store.ts"

export async function endTurn(store: PlanStore, ledger: Ledger): Promise<void> {
  if (!store.hasHistory()) return
  if (store.context.read().offered) store.context.add({ type: "offer" })
  if (!untouchedTask(store.readStored(), ledger)) return

  const { task } = await store.edit((plan) => {
    const task = untouchedTask(plan, ledger)
    if (!task) return { task, write: { by: "agent", tasks: plan.tasks } as const }
    // At the place of the call that started the task, so that an undo or a fork takes both changes or neither.
    const { id, place } = task
    return { task, write: { by: "agent", place, putBack: id, tasks: withStatus(plan.tasks, id, "pending") } as const }
  })
  if (task) ledger.add(reassignment("put_back", task.key, task.steps))
}

/** The task that Logbook has started by itself, if the steps since then have done nothing on it. */
function untouchedTask({ changes, file }: Plan, ledger: Ledger) {
  const started = WorkLog.following(ledger, changes).startedNext
  if (!started || file?.unreadable) return undefined
  const all = stepsIn(ledger)
  const first = all.findLastIndex(({ message, from }) => !from && message === started.place?.message)
  const steps = all.slice(first)
  return first < 0 || steps.some(({ began }) => began === started.key) ? undefined : { ...started, steps }
}
