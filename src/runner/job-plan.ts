// A worker's plan, as it is cut out of the file's, and what becomes of the file's plan once the worker has finished.
import { renamed } from "../plan/edit/merge.ts"
import { withNextStarted } from "../plan/edit/start-next.ts"
import { withoutGroups } from "../plan/model/groups.ts"
import { byID, idSource, isOpen, patched, type Task } from "../plan/model/task.ts"
import { outline, settleGroups } from "../plan/model/tree.ts"
import { type Addressed, addressesOf, byAddress } from "./address.ts"
import type { AgentsCheck } from "./events.ts"
import type { JobState } from "./state.ts"

/** A done task whose check must pass at the gate. `task` has the id that this job's worker knows, or would. */
export interface CheckedTask {
  task: Task
  address: string
  /** It is in the worker's plan. */
  isOwn: boolean
  checkIsAgents: boolean
}

/** The job's tasks that are still open, the first one started. A heading comes along if its check will fall due. */
export function workersPlan(plan: readonly Task[], tasks: readonly Addressed[]): Task[] {
  const lines = byAddress(plan)
  const own = tasks.flatMap(({ address }) => lines.get(address) ?? []).filter(isOpen)
  const finished = byID(withTicks(plan, own))
  const headings = plan.filter(
    (task) => task.group && task.check && isOpen(task) && !isOpen(finished.get(task.id) ?? task),
  )
  const [known, kept] = [byID(plan), byID([...own, ...headings])]
  const keptAbove = (id: string | null): string | null =>
    id === null || kept.has(id) ? id : keptAbove(known.get(id)?.parent_id ?? null)
  const cut = outline(plan).flatMap(({ task }) => {
    const { id, status, parent_id, depends_on } = task
    const links = { parent_id: keptAbove(parent_id), depends_on: depends_on?.filter((other) => kept.has(other)) }
    return kept.has(id) ? patched(task, { id, ...links, status: status === "blocked" ? status : "pending" }) : []
  })
  // A person may have added a line since the job was given its ids.
  const ids = new Map(tasks.map(({ id, address }) => [lines.get(address)?.id ?? "", id]))
  return withNextStarted(renamed(cut, ids))
}

export function withTicks(plan: readonly Task[], done: readonly Task[]): Task[] {
  const ids = byID(done)
  return settleGroups(plan.map((task) => (ids.has(task.id) ? { ...task, status: "done" } : task)))
}

/** The job's lines in the file's plan, parted by what the worker made of them. Each of `open` is the worker's own. */
export function sortOut(
  plan: readonly Task[],
  { tasks }: Pick<JobState, "tasks">,
  workers: readonly Task[],
): { done: (Task & { workersID: string })[]; open: Task[]; reworded: Task[] } {
  const [lines, own] = [byAddress(plan), byID(workers)]
  const pairs = tasks.flatMap(({ id, address }) => {
    const [line, task] = [lines.get(address), own.get(id)]
    return task && (!line || isOpen(line)) ? { line, task } : []
  })
  return {
    done: pairs.flatMap(({ line, task }) => (line && task.status === "done" ? { ...line, workersID: task.id } : [])),
    open: pairs.flatMap(({ line, task }) => (line && task.status !== "done" ? task : [])),
    reworded: pairs.flatMap(({ line, task }) => (line ? [] : task)),
  }
}

/** The checks that the worker's plan has beyond the file's, as they are to be kept once its work is merged. */
export function agentsChecksOf(plan: readonly Task[], job: JobState, workers: readonly Task[]): AgentsCheck[] {
  const lines = byAddress(plan)
  const addresses = new Map([...job.tasks, ...job.joined].map(({ id, address }) => [id, address]))
  const earlier = new Set(job.joined.map(({ id }) => id))
  return withoutGroups(workers).flatMap(({ id, summary, status, check }) => {
    // A task that the agent has added has no line, and so gets an address that no line has.
    const address = addresses.get(id) ?? `${job.sessionID} ${id}`
    const isAgents = !lines.get(address)?.check && (check || earlier.has(id))
    return status === "done" && isAgents ? { id, address, summary, check } : []
  })
}

/** Gives a task that is to join a worker's plan a new id, where its own names other work in that plan or in the file's. */
export function withFreeIDs(
  checked: readonly CheckedTask[],
  plan: readonly Task[],
  workers: readonly Task[],
): CheckedTask[] {
  const [lines, own] = [addressesOf(plan), byID(workers)]
  const taken = new Set(own.keys())
  const freshID = idSource(
    taken,
    lines.keys(),
    checked.map(({ task }) => task.id),
  )
  return checked.map((each) => {
    const { task, address, isOwn } = each
    const isOwnHeading = task.group && own.get(task.id)?.summary === task.summary
    const isFree = !taken.has(task.id) && (lines.get(task.id) ?? address) === address
    const id = isOwn || isOwnHeading || isFree ? task.id : freshID()
    taken.add(id)
    return { ...each, task: { ...task, id } }
  })
}

/** Every done task of `plan` that has a check, and those that agents added. The file's check comes before an agent's. */
export function checkedTasks(
  plan: readonly Task[],
  agentsChecks: readonly AgentsCheck[],
  own: readonly Addressed[] = [],
): CheckedTask[] {
  const addresses = addressesOf(plan)
  const agents = new Map(agentsChecks.map((each) => [each.address, each]))
  const ownIDs = new Map(own.map(({ id, address }) => [address, id]))
  const added = [...agents.values()].filter(({ address }) => !address.startsWith("\n"))
  const all = [
    ...plan.map((task) => ({ task, address: addresses.get(task.id) ?? "" })),
    ...added.map(({ id, summary, address }) => ({
      task: patched(undefined, { id, summary, status: "done" }),
      address,
    })),
  ]
  return all.flatMap(({ task, address }) => {
    const check = task.check ?? agents.get(address)?.check
    if (task.status !== "done" || !check) return []
    const id = ownIDs.get(address) ?? task.id
    return { task: { ...task, id, check }, address, isOwn: ownIDs.has(address), checkIsAgents: !task.check }
  })
}
