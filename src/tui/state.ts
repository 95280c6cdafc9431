// What the sidebar's blocks and the panels share: the host's screen, and the data that they show.

import type { Settings } from "../app/options.ts"
import { applyUpdate, type PlanView } from "../app/plans/plan-update.ts"
import type { Views } from "../app/views.ts"
import { plain } from "../common/text.ts"
import { unpricedText } from "../ledger/budget.ts"
import { type PlanRows, planRows } from "../plan/present/row.ts"
import type { BudgetView } from "../sessions/budget/view.ts"
import { Feed } from "./kit/feed.ts"
import { createSignal, onCleanup } from "./kit/runtime.ts"
import type { Screen } from "./kit/screen.ts"
import { announceChanges } from "./tasks/notices.ts"

export type ShownPlan = PlanView &
  PlanRows & {
    /** The latest plan whose changes all had their authors. */
    recorded?: PlanView
  }

export class TuiState {
  readonly plans: Feed<ShownPlan>
  readonly research: Feed<Awaited<ReturnType<Views["research"]>>>
  readonly budget: Feed<BudgetView>
  /** Undefined until the server half has answered, and while it is turned off. */
  readonly settings: () => Settings | undefined
  /** The id of the task that is selected in the panel. */
  readonly selectedID = createSignal<string>()
  /** Each session's revisions that were made in the panel, for its undo key. */
  readonly ownEdits = new Map<string, number[]>()
  private readonly warned = new Set<string>()

  /** It lives as long as the Solid root that it is made in. */
  constructor(readonly screen: Screen) {
    const { views } = screen
    const settings = new Feed(views.settings, (_, { warnings }) => this.warnOnce(warnings))
    this.settings = settings.watch(() => screen.current() ?? "")
    this.plans = new Feed<ShownPlan>(
      async (session, before, offScreen) => {
        const since = before?.version
        const plan = applyUpdate(before, await views.planUpdate({ ...session, offScreen, ...(since && { since }) }))
        return { ...plan, ...planRows(plan.tasks, plan.facts), recorded: plan.unrecorded ? before?.recorded : plan }
      },
      (sessionID, plan, before) => {
        if (before?.recorded && !plan.unrecorded) announceChanges(screen, sessionID, plan, before.recorded)
      },
    )
    this.research = new Feed(views.research)
    this.budget = new Feed(views.budget, (_, { use }) => {
      if (use?.unpriced) this.warnOnce([`${unpricedText(use.unpriced)} Cap tokens, as in "20M tokens".`])
    })
    // A step is paid for by the time that the next one starts, or its turn ends. It may be a subagent's.
    onCleanup(
      screen.onSignal(({ type }) => {
        if (type === "ended" || (type === "started" && this.settings()?.budget)) void this.budget.refresh()
      }),
    )
    onCleanup(
      screen.onChange((sessionID) => {
        void this.plans.refresh(sessionID)
        void this.research.refresh(sessionID)
        if (sessionID === undefined) void this.budget.refresh()
        if (sessionID === undefined || !this.settings()) void settings.refresh()
      }),
    )
  }

  private warnOnce(warnings: readonly string[]): void {
    const fresh = warnings.filter((warning) => !this.warned.has(warning) && this.warned.add(warning))
    if (fresh.length) this.screen.toast({ variant: "warning", title: "Logbook", message: plain(fresh.join(" ")) })
  }
}
