// A call of `tasks` or `todowrite`: parse, apply, save, announce, answer. A task that has a check is finished in a
// second save, after the check, so that the plan is never locked while a command runs.
import { Refusal } from "../common/errors.ts"
import { applyEdit } from "../plan/edit/apply.ts"
import { finish, finishUnchecked, startNext } from "../plan/edit/finish.ts"
import { protectChecks } from "../plan/edit/protect.ts"
import { taskKeys, usedIDs } from "../plan/history/identity.ts"
import { type Edit, isRead } from "../plan/input/read-edit.ts"
import { editForFile, numberAdditions } from "../plan/mirror/edit.ts"
import { readyTasks } from "../plan/model/progress.ts"
import { byID, patched, type Task } from "../plan/model/task.ts"
import { settleGroups } from "../plan/model/tree.ts"
import { describePlan, describeResult } from "../plan/present/describe.ts"
import { brief, markTold, seenByModel } from "../plan/present/notes.ts"
import { describeTaken, freeTasks, showingTaken } from "../plan/present/shared.ts"
import type { Plan, PlanStore } from "../plan/store/store.ts"
import { openAsAgent } from "./agent-open.ts"
import type { App } from "./app.ts"
import { describeChecks } from "./checks/answer.ts"
import { hasFailed, hasPassed, type Verdict } from "./checks/checks.ts"
import { withEditPermission } from "./mirror/permission.ts"
import type { MirroringStore } from "./mirror/store.ts"
import type { Call } from "./tools/tool.ts"

/** With the lines around the list, the answer to `open` stays within 3 kB. */
const OPEN_LIST_BYTES = 2500

/** What the first save of a call has done. */
interface Applied {
  before: Plan
  plan: Plan
  dropped: Task[]
  /** The tasks that the call finishes once their checks have passed. */
  waiting: Task[]
}

export async function editAsAgent(
  app: App,
  call: Call,
  input: unknown,
  parse: (input: unknown) => Edit,
): Promise<string> {
  const edit = await refusingWhole(() => parse(input))
  const store = await app.plans.store(call.sessionID)
  const { open } = edit
  if (!open) return isRead(edit) ? read(app, store, edit) : change(app, store, call, edit)

  const dropped = await refusingWhole(() => openAsAgent(app, call, open))
  const result = isRead(edit)
    ? [describeResult({ ...(await store.open()), dropped }), String(edit.repairs)].filter(Boolean).join(" ")
    : await change(app, store, call, edit, dropped)
  const [, ...list] = brief(await store.open(), "tasks", OPEN_LIST_BYTES - Buffer.byteLength(result)).split("\n")
  return [result, ...list].join("\n")
}

/** `displaced` are the open tasks that the call's `open` has dropped. */
async function change(
  app: App,
  store: MirroringStore,
  call: Call,
  edit: Edit,
  displaced: Task[] = [],
): Promise<string> {
  // An earlier call of the message may edit the plan's file, or switch the branch.
  if (store.link) await call.waitForEarlierCalls?.()
  const applying = () => withEditPermission(call, (mayEdit) => apply(store, call, edit, mayEdit))
  const applied = await refusingWhole(applying, edit.open ? "Only open has taken effect." : undefined)
  announceBlocked(app, call.sessionID, applied)

  const { before, waiting } = applied
  const dropped = [...displaced, ...applied.dropped]
  const verdicts = new Map<string, Verdict>()
  let { plan } = applied
  try {
    for (const command of new Set(waiting.flatMap(({ check }) => check ?? []))) {
      const tasks = waiting.filter(({ check }) => check === command)
      verdicts.set(command, await app.checks.judge(call, applied.plan, command, tasks))
    }
  } finally {
    // What has passed is finished, also if a later check is denied or interrupted.
    if (waiting.length > 0) {
      plan = await withEditPermission(call, (mayEdit) => finishChecked(store, call, edit, applied, verdicts, mayEdit))
    }
  }

  const result = [describeResult({ ...plan, dropped }), describeTaken(before, plan), String(edit.repairs), plan.warning]
  return [result.filter(Boolean).join(" "), ...describeChecks(waiting, verdicts, plan.tasks)].join("\n")
}

async function refusingWhole<Result>(
  step: () => Result | Promise<Result>,
  outcome = "The plan is unchanged.",
): Promise<Result> {
  try {
    return await step()
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${error.message} ${outcome}`) : error
  }
}

async function read({ options }: App, store: PlanStore, { repairs }: Edit): Promise<string> {
  const plan = await store.open()
  // Without notes, reading is the one way for the model to learn of a person's edits.
  if (!options.injectEveryRound) markTold(store, plan)
  return [describePlan(showingTaken(plan)), String(repairs), plan.warning].filter(Boolean).join("\n")
}

/** Saves all of the edit that has no check to wait for. */
async function apply(store: MirroringStore, { callID, place }: Call, given: Edit, mayEdit: boolean): Promise<Applied> {
  using locked = await store.lock(mayEdit)
  const before = locked.plan

  const { file } = before
  const used = usedIDs(before.changes)
  const letsGo = file && given.list?.length === 0
  const seen = (given.list || file) && !letsGo ? seenByModel(before, store.context.read().told) : before.tasks
  const edit =
    file && !letsGo ? numberAdditions(editForFile(given, file.path, before.tasks, seen), before.tasks, used) : given
  if (edit.list && seen !== before.tasks) edit.repairs.add("kept the edits that the user made meanwhile")
  const result = applyEdit(before.tasks, edit, seen, used)
  if (letsGo) edit.repairs.add(`let go of ${file.path}, which is left as it is`)
  else protectChecks(before, result)
  const { tasks: finished, waiting } = finishUnchecked(before.tasks, result)
  const tasks = moveOn(finished, before, edit.done.length > 0 && waiting.length === 0)

  const plan = await locked.save({ tasks, replaced: result.replaced, by: "agent", call: callID, place })
  return { before, plan, dropped: letsGo ? [] : result.dropped, waiting }
}

/** Finishes the waiting tasks whose checks have passed. One that someone has edited meanwhile is left as it is. */
async function finishChecked(
  store: MirroringStore,
  { callID, place }: Call,
  edit: Edit,
  { plan: earlier, waiting }: Applied,
  verdicts: ReadonlyMap<string, Verdict>,
  mayEdit: boolean,
): Promise<Plan> {
  using locked = await store.lock(mayEdit)
  const { plan } = locked
  const now = byID(plan.tasks)
  const unchanged = waiting.filter(({ id, status, check }) => {
    const isSameTask = taskKeys(plan.changes).get(id) === taskKeys(earlier.changes).get(id)
    return isSameTask && now.get(id)?.status === status && now.get(id)?.check === check
  })
  const passed = unchanged.filter(({ check }) => !check || hasPassed(verdicts.get(check)))
  const disproved = byID(
    unchanged.filter(({ status, check = "" }) => status === "done" && hasFailed(verdicts.get(check))),
  )

  const reopened = plan.tasks.map((task) =>
    disproved.has(task.id) ? patched(task, { id: task.id, status: "in_progress" }) : task,
  )
  const finished = finish(reopened, new Set(passed.map(({ id }) => id)))
  const tasks = moveOn(finished, plan, edit.done.length > 0 && passed.length > 0)
  return await locked.save({ tasks, by: "agent", call: callID, place })
}

/** Brings the groups up to date, and starts the next task if asked to. Only this says which tasks may be started. */
function moveOn(tasks: readonly Task[], { file }: Plan, starts: boolean): Task[] {
  const settled = settleGroups(tasks)
  if (!starts) return settled
  const free = new Set(readyTasks(freeTasks({ tasks: settled, file })).map(({ id }) => id))
  return settleGroups(startNext(settled, ({ id }) => free.has(id)))
}

/** The store announces the change itself, as it does for every writer. */
function announceBlocked({ events }: App, sessionID: string, { before, plan }: Applied): void {
  const earlier = byID(before.tasks)
  const tasks = plan.tasks.filter(
    ({ id, status, group }) => status === "blocked" && !group && earlier.get(id)?.status !== "blocked",
  )
  if (tasks.length > 0) events.emit("tasks.blocked", { sessionID, tasks })
}
