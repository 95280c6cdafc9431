// The part of a call that waits for commands: the checks of the tasks that it finishes, and then the final pass.
import { taskKeys } from "../../../plan/history/identity.ts"
import { progress } from "../../../plan/model/progress.ts"
import { byID, isOpen, type Task } from "../../../plan/model/task.ts"
import type { Plan } from "../../../plan/plan.ts"
import { freeTasks } from "../../../plan/present/shared.ts"
import { closingGroups, finish, reopen } from "../../../proof/finish.ts"
import { byCommand, fails, isFailure, type Judgement, passes, type Ruling } from "../../../proof/judgement.ts"
import { commandsToProve } from "../../../proof/task-proof.ts"
import type { PlanProof } from "../../proof/proofs.ts"
import { type MovedOn, moveOn } from "./save.ts"

/** What a call can do to its plan. */
export interface Checking {
  judge(plan: Plan, command: string, tasks: readonly Task[]): Promise<Judgement>
  prove(plan: Plan): Promise<PlanProof>
  /** Saves the tasks that `revise` makes of the plan as it is by then. */
  save(revise: (plan: Plan) => MovedOn): Promise<Plan>
}

export interface Checked {
  plan: Plan
  rulings: Ruling[]
}

/** Finishes the waiting tasks whose checks pass. With `startsNext`, the next task starts then. */
export async function finishChecked(
  { judge, save }: Checking,
  saved: Plan,
  waiting: readonly Task[],
  startsNext: boolean,
): Promise<Checked> {
  const rulings: Ruling[] = []
  if (waiting.length === 0) return { plan: saved, rulings }
  const rule = async (checked: readonly Task[]) => {
    for (const [command, tasks] of byCommand(checked)) {
      const known = rulings.find((ruling) => ruling.command === command)
      if (!known) rulings.push({ command, tasks, judgement: await judge(saved, command, tasks) })
    }
  }
  const passed = (tasks: readonly Task[]) => new Set(tasks.filter((task) => passes(task, rulings)).map(({ id }) => id))

  let plan = saved
  try {
    await rule(waiting)
    await rule(closingGroups(saved.tasks, passed(waiting)).map(({ group }) => group))
  } finally {
    // What has passed is finished, also if a later check is denied or interrupted.
    plan = await save((now) => {
      const still = unchanged(waiting, saved, now)
      const tasks = reopen(
        now.tasks,
        still.filter((task) => fails(task, rulings)),
      )
      const ids = passed(still)
      for (const { group, last } of closingGroups(tasks, ids)) if (!passes(group, rulings)) ids.delete(last.id)
      return moveOn(finish(tasks, ids), now, startsNext && ids.size > 0)
    })
  }
  return { plan, rulings }
}

/** Once nothing is left to work on, every done task's check must pass on the code as it has come out. */
export async function finalPass(
  { judge, prove, save }: Checking,
  { plan, rulings: earlier }: Checked,
): Promise<Checked> {
  const rulings: Ruling[] = []
  const mayHaveChecks = plan.file || plan.tasks.some((task) => task.check && !isOpen(task))
  if (!mayHaveChecks || progress(freeTasks(plan)).workable) return { plan, rulings }
  const { evidence, code } = await prove(plan)

  let after = plan
  try {
    for (const [command, tasks] of commandsToProve(evidence, code)) {
      const failure = earlier.find((ruling) => ruling.command === command && isFailure(ruling.judgement))
      rulings.push({ command, tasks, judgement: failure?.judgement ?? (await judge(plan, command, tasks)) })
    }
  } finally {
    const ids = new Set(
      rulings.flatMap(({ tasks, judgement }) => (isFailure(judgement) ? tasks : [])).map(({ id }) => id),
    )
    const broken = plan.tasks.filter(({ id }) => ids.has(id))
    if (broken.length > 0)
      after = await save((now) => moveOn(reopen(now.tasks, unchanged(broken, plan, now)), now, false))
  }
  return { plan: after, rulings }
}

/** A task that someone has edited while the checks ran is left as it is. */
function unchanged(tasks: readonly Task[], then: Plan, now: Plan): Task[] {
  const present = byID(now.tasks)
  return tasks.filter(({ id, status, check }) => {
    const isSameTask = taskKeys(now.changes).get(id) === taskKeys(then.changes).get(id)
    return isSameTask && present.get(id)?.status === status && present.get(id)?.check === check
  })
}
