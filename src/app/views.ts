// What the TUI shows and does. OpenCode 2 serves these over RPC; on OpenCode 1 the TUI calls them itself.

import { merge } from "../plan/edit/merge.ts"
import { replay } from "../plan/history/history.ts"
import { timeline, timeSpent } from "../plan/history/timeline.ts"
import { repairTree } from "../plan/model/tree.ts"
import { describeHistory, type HistoryLine } from "../plan/present/describe.ts"
import type { Plan } from "../plan/store/store.ts"
import type { NotebookPage, ResearchView } from "../research/present/view.ts"
import type { PlanReply } from "../rpc.ts"
import type { Settings } from "./options.ts"
import { editAsPerson, type PersonEdit } from "./person-edit.ts"
import type { Plans } from "./plans.ts"
import type { Research } from "./research.ts"

const HISTORY_SHOWN = 200

export interface HistoryView {
  /** The latest changes, oldest first. */
  changes: HistoryLine[]
  /** Each task's id with its time in progress, in ms. */
  spent: [string, number][]
}

type Session = { sessionID: string }

export interface Views {
  plan(input: Session): Promise<PlanReply>
  edit(input: Session & PersonEdit): Promise<PlanReply & { repairs: string }>
  settings(input: Session): Promise<Settings>
  history(input: Session): Promise<HistoryView>
  /** Takes back one change, and leaves what has changed since. */
  revert(input: Session & { revision: number }): Promise<PlanReply>
  research(input: Session): Promise<{ view: ResearchView | null }>
  notebook(input: Session): Promise<{ page: NotebookPage | null }>
}

export function createViews(plans: Plans, research: Research | undefined, settings: Settings): Views {
  return {
    async plan({ sessionID }) {
      return reply(await plans.look(sessionID))
    },
    async edit({ sessionID, ...edit }) {
      const plan = await editAsPerson(await plans.store(sessionID), () => edit)
      return { ...reply(plan), repairs: plan.repairs }
    },
    async history({ sessionID }) {
      const { changes } = await plans.look(sessionID)
      const spent = [...timeline(changes)].map(([id, spans]): [string, number] => [id, timeSpent(spans, Date.now())])
      return { changes: describeHistory(changes, HISTORY_SHOWN), spent }
    },
    async revert({ sessionID, revision }) {
      const plan = await (await plans.store(sessionID)).write(({ tasks, changes }) => {
        const upTo = (last: number) => replay(changes.filter((change) => change.revision <= last))
        return { by: "person", tasks: repairTree(merge(upTo(revision), upTo(revision - 1), tasks)) }
      })
      return reply(plan)
    },
    settings: async () => settings,
    research: async ({ sessionID }) => ({ view: research?.view(sessionID) ?? null }),
    notebook: async () => ({ page: research?.page() ?? null }),
  }
}

function reply({ tasks, revision, changes, warning }: Plan): PlanReply {
  const by = changes.at(-1)?.by
  return { tasks, revision, ...(by && { by }), ...(warning && { warning }) }
}
