// The jobs of a run, and which of them each one waits for.
import { Refusal } from "../common/errors.ts"
import { groupBy } from "../common/group-by.ts"
import { some } from "../common/words.ts"
import { type Job, type JobSize, jobsOf, overlapTest } from "../plan/model/jobs.ts"
import { isOpen, type Task } from "../plan/model/task.ts"
import { ancestors, withDescendants } from "../plan/model/tree.ts"
import { type Addressed, addressesOf } from "./address.ts"

export interface OrderedJob {
  /** The same in every command of the run. */
  key: string
  title: string
  /** Its open tasks. */
  tasks: Addressed[]
  /** The indexes of the jobs that it waits for. */
  after: number[]
}

export interface Ordering {
  each: JobSize
  /** Only stated dependencies order the jobs. */
  anyOrder: boolean
}

/** In the file's order. A job with no open task is left out, unless the run `hasBegun` it. */
export function orderJobs(
  plan: readonly Task[],
  { each, anyOrder }: Ordering,
  hasBegun: (key: string) => boolean = () => false,
): OrderedJob[] {
  const addresses = addressesOf(plan)
  const all = jobsOf(plan, each)
  // A subheading may cut a section's own tasks in two.
  const parts = groupBy(all, ({ head }) => head)
  const keyOf = (job: Job) => `${addresses.get(job.head.id)}\t${parts.get(job.head)?.indexOf(job)}`
  const jobs = all.filter((job) => job.tasks.some(isOpen) || hasBegun(keyOf(job)))

  const namesakes = groupBy(all, ({ head }) => head.summary)
  const stated = statedWaits(plan, jobs)
  const turns = turnsOf(jobs, stated)
  const mayOverlap = overlapTest(plan)
  // Where a task depends on a later one, the file's order gives way.
  const follows = (job: Job, index: number, other: Job, earlier: number) =>
    !anyOrder && earlier < index && (turns[earlier] ?? 0) < (turns[index] ?? 0) && !mayOverlap(job, other)
  return jobs.map((job, index) => ({
    key: keyOf(job),
    title: titleOf(job, namesakes.get(job.head.summary) ?? []),
    tasks: job.tasks.filter(isOpen).map(({ id }) => ({ id, address: addresses.get(id) ?? "" })),
    after: jobs.flatMap((other, at) => (stated[index]?.has(at) || follows(job, index, other, at) ? at : [])),
  }))
}

/** Plans repeat a heading such as "Testing" in each part. Such a job is also named after the nearest heading that differs. */
function titleOf({ head, path }: Job, namesakes: readonly Job[]): string {
  const differs = ({ summary }: Task) => namesakes.some((other) => other.path.every((task) => task.summary !== summary))
  const names = [path.findLast(differs), head].flatMap((task) => task?.summary ?? [])
  return names.map((name) => name.replace(/\*\*|(?:^| )\[P\](?= |$)/g, "").trim()).join(": ")
}

/** For each job, those that hold an open task that it depends on. */
function statedWaits(plan: readonly Task[], jobs: readonly Job[]): Set<number>[] {
  const holders = new Map(jobs.flatMap(({ tasks }, index) => tasks.filter(isOpen).map(({ id }) => [id, index])))
  const dependents = plan.filter(({ depends_on }) => depends_on)
  return jobs.map(({ tasks }, index) => {
    const open = tasks.filter(isOpen)
    const above = dependents.length > 0 ? ancestors(plan, open) : new Set<string>()
    const bound = dependents.filter((task) => above.has(task.id) || open.includes(task))
    // A task that depends on its own heading or parent does not wait for itself, nor for its siblings.
    const named = bound.flatMap(({ depends_on = [] }) => depends_on).filter((id) => !above.has(id))
    const awaited = named.length > 0 ? [...withDescendants(plan, named)] : []
    return new Set(awaited.flatMap((id) => holders.get(id) ?? []).filter((other) => other !== index))
  })
}

/** Each job's place in the order that keeps the stated dependencies, and otherwise the file's. */
function turnsOf(jobs: readonly Job[], stated: readonly Set<number>[]): number[] {
  const turns: number[] = []
  const left = new Set(jobs.keys())
  while (left.size > 0) {
    const next = [...left].find((index) => ![...(stated[index] ?? [])].some((other) => left.has(other)))
    if (next === undefined) throw cycleAmong(jobs, stated, left)
    turns[next] = jobs.length - left.size
    left.delete(next)
  }
  return turns
}

function cycleAmong(jobs: readonly Job[], stated: readonly Set<number>[], left: ReadonlySet<number>): Refusal {
  const path: number[] = []
  let [index = 0] = left
  while (!path.includes(index)) {
    path.push(index)
    index = [...(stated[index] ?? [])].find((other) => left.has(other)) ?? index
  }
  const titles = path.slice(path.indexOf(index)).map((each) => JSON.stringify(jobs[each]?.head.summary))
  return new Refusal(
    `The jobs ${some(titles, 4)} wait for each other in a cycle. Take a dependency out, or add --each task.`,
  )
}
