// What the runner writes into a worker's plan.
import { Ledger } from "../../ledger/ledger.ts"
import { withNextStarted } from "../../plan/edit/start-next.ts"
import type { JobLink } from "../../plan/history/history.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { byID, patched, type Task } from "../../plan/model/task.ts"
import { readPlan } from "../../plan/reader.ts"
import type { Doubt } from "../../proof/doubts/doubt.ts"
import { reopen } from "../../proof/finish.ts"
import type { Reopened } from "../../runner/ports.ts"
import { PlanStore } from "../plans/store.ts"
import type { Proofs } from "../proof/proofs.ts"
import { observeTasks } from "../work/receipts.ts"

/** A session that has its job already is left as it is. */
export async function assignJob(sessionID: string, tasks: readonly Task[], job: JobLink): Promise<void> {
  const store = new PlanStore(sessionID)
  if (store.read().changes.length === 0) await store.edit(() => ({ write: { by: "person", job, tasks } }))
}

export async function reopenTasks(sessionID: string, reopened: readonly Reopened[], job: JobLink): Promise<void> {
  if (reopened.length === 0) return
  const store = new PlanStore(sessionID)
  await store.edit((plan) => {
    const tasks = withEarlier(plan.tasks, reopened)
    const ids = new Set(reopened.map(({ task }) => task.id))
    const open = reopen(
      tasks,
      tasks.filter(({ id }) => ids.has(id)),
    )
    return { write: { by: "person", job, tasks: withNextStarted(open) } }
  })
  // An agent's check stays one that an agent may change.
  const agents = new Map(reopened.flatMap(({ task, checkIsAgents }) => (checkIsAgents ? [[task.id, task.check]] : [])))
  const { after } = await store.edit(({ tasks }) => {
    const checked = tasks.map((task) => (agents.has(task.id) ? { ...task, check: agents.get(task.id) } : task))
    return { write: { by: "agent", tasks: checked } }
  })
  // With the failure on the task's record, a change of its check raises the usual doubt.
  const keys = taskKeys(after.changes)
  const lines = reopened.map(({ task, failure: { tasks: _, ...run } }) => ({
    type: "check",
    ...run,
    task: keys.get(task.id),
  }))
  new Ledger(sessionID).add(...lines)
}

export async function doubtsOf(sessionID: string, directory: string, proofs: Proofs): Promise<Map<string, Doubt[]>> {
  const [plan, ledger] = [readPlan(sessionID), new Ledger(sessionID)]
  const observed = observeTasks(plan, ledger, await proofs.of(plan, directory, ledger))
  return new Map([...observed].map(([id, { doubts }]) => [id, doubts]))
}

/** The plan with the earlier jobs' tasks that it lacks. */
function withEarlier(tasks: readonly Task[], reopened: readonly Reopened[]): Task[] {
  const known = byID(tasks)
  const added = reopened.flatMap(({ task: { id, summary, note, check }, checkIsAgents }) =>
    known.has(id) ? [] : patched(undefined, { id, summary, note, check: checkIsAgents ? undefined : check }),
  )
  return [...tasks, ...added]
}
