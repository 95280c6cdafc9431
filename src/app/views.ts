// What the TUI shows and does. OpenCode 2 serves these over RPC; on OpenCode 1 the TUI calls them itself.

import { onFirstUse } from "../common/first-use.ts"
import { type Import, merge } from "../plan/edit/merge.ts"
import { type AuthoredWrite, replay } from "../plan/history/history.ts"
import { linkOf, linkTo } from "../plan/mirror/link.ts"
import { progress } from "../plan/model/progress.ts"
import { repairTree } from "../plan/model/tree.ts"
import { type Plan, warningOf } from "../plan/plan.ts"
import { describeHistory, type HistoryLine } from "../plan/present/describe.ts"
import type { PlanReply } from "../rpc.ts"
import { markSeen, type Seen } from "../sessions/attention/seen.ts"
import type { BudgetView } from "../sessions/budget/view.ts"
import type { Settings } from "./options.ts"
import type { LikelyFile } from "./plans/mirror/likely-files.ts"
import type { PersonEdit } from "./plans/person-edit.ts"
import { type PlanUpdate, planUpdate, type Version } from "./plans/plan-update.ts"
import type { Plans } from "./plans/plans.ts"
import type { Research } from "./research/research.ts"
import { researchViews } from "./research/views.ts"
import type { Ledgers } from "./work/ledgers.ts"
import type { ShownFacts } from "./work/shown-facts.ts"

const HISTORY_SHOWN = 200

const personEdit = onFirstUse(() => import("./plans/person-edit.ts"))

export interface HistoryView {
  /** The latest changes, oldest first. */
  changes: HistoryLine[]
}

type Session = { sessionID: string }
/** With the directory that the session runs in. */
type Placed = Session & { directory: string }
type EditReply = PlanReply & { repairs: string }
export type EditSummary = Omit<EditReply, "tasks">

export type FactsOf = ShownFacts["of"]

interface ViewNeeds {
  plans: Plans
  ledgers: Ledgers
  factsOf: FactsOf
  research: Research | undefined
}

export type Views = ReturnType<typeof createViews>

/** A method that is added here can be called from both hosts' TUI. Its input has a `sessionID`; both ways it is JSON. */
export function createViews({ plans, ledgers, factsOf, research }: ViewNeeds, settings: Settings) {
  async function show(sessionID: string, isShown?: boolean): Promise<Plan> {
    await plans.attend(sessionID, isShown)
    return plans.read(sessionID)
  }
  async function edit({ sessionID, ...edit }: Session & PersonEdit): Promise<EditReply> {
    const { editAsPerson } = await personEdit()
    const plan = await editAsPerson(await plans.store(sessionID), () => edit)
    return { ...reply(plan), repairs: plan.repairs }
  }
  return {
    plan: async ({ sessionID }: Session): Promise<PlanReply> => reply(await show(sessionID)),
    edit,
    /** A plan that is `offScreen` is not kept current with what other sessions do. */
    async planUpdate({
      sessionID,
      since,
      offScreen,
    }: Session & { since?: Version; offScreen?: boolean }): Promise<PlanUpdate> {
      const plan = await show(sessionID, !offScreen)
      const continued = plans.continuation(sessionID)
      const update = await planUpdate(plan, () => factsOf(sessionID, plan, !offScreen), reply(plan), since)
      return { ...update, ...(continued && { continuedIn: continued.title ?? continued.sessionID }) }
    },
    /** As `edit`, without sending the whole plan back. */
    applyEdit: async (input: Session & PersonEdit): Promise<EditSummary> => withoutTasks(await edit(input)),
    async importTasks({ sessionID, ...imported }: Session & Import): Promise<EditSummary> {
      const { importTasks } = await import("./plans/import.ts")
      const { after } = await importTasks(await plans.store(sessionID), imported)
      return withoutTasks({ ...reply(after), repairs: "" })
    },
    likelyFiles: async ({ directory }: Placed): Promise<{ files: LikelyFile[] }> => ({
      files: await (await import("./plans/mirror/likely-files.ts")).likelyFiles(directory),
    }),
    async openFile({ sessionID, directory, file }: Placed & { file: string }): Promise<EditSummary> {
      const { after } = await (await plans.store(sessionID)).openFile(linkTo(directory, file), { by: "person" })
      return withoutTasks({ ...reply(after), repairs: "" })
    },
    async carryOver(request: Placed & { from: string; title?: string }): Promise<EditSummary> {
      const { takeOver } = await import("./plans/handover/take-over.ts")
      const plan = await takeOver(plans, ledgers, { ...request, author: { by: "person" } })
      return withoutTasks({ ...reply(plan), repairs: "" })
    },
    async history({ sessionID }: Session): Promise<HistoryView> {
      return { changes: describeHistory((await show(sessionID)).changes, HISTORY_SHOWN) }
    },
    /** Takes back one change, and leaves what has changed since. */
    async revert({ sessionID, revision }: Session & { revision: number }): Promise<{ revision: number }> {
      const { after } = await (await plans.store(sessionID)).edit((plan) => ({ write: takenBack(plan, revision) }))
      return { revision: after.revision }
    },
    ...researchViews(research),
    async budget({ sessionID }: Session): Promise<BudgetView> {
      return (await import("../sessions/budget/view.ts")).budgetView(sessionID)
    },
    /** The session has stopped, and is on screen. */
    async seen({ sessionID, how }: Session & Pick<Seen, "how">): Promise<object> {
      if (progress((await plans.read(sessionID)).tasks).open > 0) markSeen(sessionID, how)
      return {}
    },
    settings: async (_: Session): Promise<Settings> => settings,
  }
}

function takenBack({ tasks, changes }: Plan, revision: number): AuthoredWrite {
  const upTo = (last: number) => replay(changes.filter((change) => change.revision <= last))
  const { file } = changes.find((change) => change.revision === revision) ?? {}
  if (file === undefined) return { by: "person", tasks: repairTree(merge(upTo(revision), upTo(revision - 1), tasks)) }
  // What has flowed in from a file since it was opened goes with it.
  const earlier = linkOf(changes.filter((change) => change.revision < revision))
  const before = { by: "person", tasks: upTo(revision - 1) } as const
  return earlier ? { ...before, file: earlier } : { ...before, file: null }
}

function withoutTasks({ tasks: _, ...summary }: EditReply): EditSummary {
  return summary
}

function reply(plan: Plan): PlanReply {
  const { tasks, revision, changes } = plan
  const warning = warningOf(plan)
  const by = changes.at(-1)?.by
  return { tasks, revision, ...(by && { by }), ...(warning && { warning }) }
}
