// A plan as the TUI fetches it. A large plan is megabytes, so one that the TUI already has is sent as its changes.
import { messageOf } from "../../common/errors.ts"
import { applyDiff, type Diff } from "../../plan/history/diff.ts"
import type { Change } from "../../plan/history/history.ts"
import { byID } from "../../plan/model/task.ts"
import type { Plan } from "../../plan/plan.ts"
import type { PlanFacts } from "../../plan/present/row.ts"
import type { PlanReply } from "../../rpc.ts"

/** Names a change. Its time tells it from the same revision of a history that was deleted and begun again. */
export type Version = Pick<Change, "revision" | "at">

export interface PlanView extends PlanReply {
  facts: PlanFacts
  /** The path of the Markdown file that the plan mirrors. */
  file?: string
  /** The title of the session that has taken the plan over. */
  continuedIn?: string
  /** Missing while the tasks may differ from what the history leads to. */
  version?: Version
  /** Its latest change is not in the history yet, so `by` may be wrong: the writer could still be at work. */
  unrecorded?: true
}

/** With `diffs`, `tasks` is empty, and they apply to the tasks of the version that the caller has. */
export type PlanUpdate = PlanView & { diffs?: Diff[] }

/** The plan is shown even while `readFacts` fails. */
export async function planUpdate(
  plan: Plan,
  readFacts: () => Promise<PlanFacts>,
  reply: PlanReply,
  since?: Version,
): Promise<PlanUpdate> {
  const { changes, warning } = plan
  const last = warning || plan.unrecorded ? undefined : changes.at(-1)
  const observed = await readFacts().then(
    (facts) => ({ facts }),
    (error) => ({ facts: [], warning: warning ?? messageOf(error) }),
  )
  const view = { ...reply, ...observed, ...(plan.file && { file: plan.file.path }) }
  if (!last) return plan.unrecorded ? { ...view, unrecorded: true } : view
  const version = { revision: last.revision, at: last.at }
  const known = changes.findLastIndex(({ revision, at }) => revision === since?.revision && at === since.at)
  return known < 0 ? { ...view, version } : { ...view, version, tasks: [], diffs: changes.slice(known + 1) }
}

export function applyUpdate(before: PlanView | undefined, { diffs, ...view }: PlanUpdate): PlanView {
  if (!before || !diffs) return view
  const tasks = byID(before.tasks)
  for (const diff of diffs) applyDiff(tasks, diff)
  return { ...view, tasks: [...tasks.values()] }
}
