// A stint is a session's work on one plan. A session that opens one file after another has several.
import type { Step } from "../../ledger/steps.ts"
import { type Spending, sumOf } from "../../ledger/tally.ts"
import { type Change, inEffect, replay } from "../../plan/history/history.ts"
import { taskKeys } from "../../plan/history/identity.ts"
import { opensFile } from "../../plan/mirror/link.ts"
import type { Task } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import type { Share } from "./share.ts"

export interface Stint {
  share: Share
  /** The paths that the plan's file has had during the stint, latest first. None if it has no file. */
  paths: string[]
  /** As the stint left them. */
  tasks: readonly Task[]
  /** The session's history up to the stint's end. */
  changes: readonly Change[]
  /** Each of a session's steps is in one of its stints. */
  steps: readonly Step[]
  total: Spending
}

/** All of a session's work, whatever plans it had before this one. */
export function wholeStint(share: Share, { tasks, changes }: Pick<Plan, "tasks" | "changes">): Stint {
  return { share, paths: [], tasks, changes, steps: share.work.steps, total: share.work.total }
}

/** Oldest first. What came before the first file, such as writing it, counts towards that file. */
export function stintsOf(share: Share): Stint[] {
  const { changes, work, jobOf } = share
  const turns = inEffect(changes).filter(opensFile)
  if (turns.length === 0)
    return [{ ...wholeStint(share, { tasks: replay(changes), changes }), paths: jobOf ? [jobOf] : [] }]

  const plans = turns
    .map(({ revision: start, at }, index) => {
      const end = turns[index + 1]?.revision
      const own = end === undefined ? changes : changes.filter(({ revision }) => revision < end)
      const keys = new Set(taskKeys(own).values())
      const paths = inEffect(own, start - 1).flatMap(({ file }) => file?.path ?? [])
      return { paths: paths.reverse(), since: at, tasks: replay(own), changes: own, keys, steps: [] as Step[] }
    })
    .filter(({ tasks }, index) => index === 0 || tasks.length > 0)
  for (const step of work.steps) {
    const byTask = plans.find(({ keys }) => step.tasks.some((key) => keys.has(key)))
    const plan = byTask ?? plans.findLast(({ since }) => since <= step.at) ?? plans[0]
    plan?.steps.push(step)
  }
  const later = plans.slice(1).flatMap(({ steps }) => steps)
  return plans.map(({ paths, tasks, changes, steps }, index) => {
    // What is no step, such as the making of a title, goes to the first.
    const total = index === 0 ? without(work.total, later) : sumOf(steps)
    return { share, paths, tasks, changes, steps, total }
  })
}

/** A fork has copies of its source's steps, and a session those of its subagents. Each stays with the one that made it. */
export function withoutRepeats(stints: readonly Stint[]): Stint[] {
  const makers = new Map<string, Stint>()
  for (const stint of stints.toSorted(byAge)) {
    for (const { message, from } of stint.steps) if (!from) makers.set(message, stint)
  }
  return stints.map((stint) => {
    const isRepeat = ({ message }: Step) => (makers.get(message)?.share ?? stint.share) !== stint.share
    const total = without(stint.total, stint.steps.filter(isRepeat))
    return { ...stint, steps: stint.steps.filter((step) => !isRepeat(step)), total }
  })
}

export function byAge(a: Stint, b: Stint): number {
  return Date.parse(a.share.createdAt) - Date.parse(b.share.createdAt)
}

function without(total: Spending, steps: readonly Step[]): Spending {
  const part = sumOf(steps)
  const left = (name: keyof Spending) => Math.max(0, total[name] - part[name])
  return { cost: left("cost"), tokens: left("tokens"), seconds: left("seconds") }
}
