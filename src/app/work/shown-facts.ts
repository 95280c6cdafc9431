// The facts of the plans that are on a screen. Their proof also changes with other sessions' edits and runs.
import QuickLRU from "quick-lru"
import type { Plan } from "../../plan/plan.ts"
import type { PlanFacts } from "../../plan/present/row.ts"
import type { Events } from "../events.ts"
import type { Proofs } from "../proof/proofs.ts"
import type { Ledgers } from "./ledgers.ts"
import { taskFacts } from "./task-facts.ts"

const MOST_SHOWN = 32

export class ShownFacts {
  /** The sessions that were shown with a standing, and have not been told since that it may be another. */
  private readonly withStanding = new QuickLRU<string, true>({ maxSize: MOST_SHOWN })

  constructor(
    private readonly directory: string,
    private readonly ledgers: Ledgers,
    private readonly proofs: Proofs,
    events: Events,
  ) {
    const announce = () => {
      const sessionIDs = [...this.withStanding.keys()]
      this.withStanding.clear()
      for (const sessionID of sessionIDs) events.emit("plan.changed", { sessionID })
    }
    events.on("files.touched", announce).on("check.ran", announce)
  }

  async of(sessionID: string, plan: Plan, isShown: boolean): Promise<PlanFacts> {
    // Before the code is read, so that no edit meanwhile goes unheard.
    if (isShown && plan.tasks.some(({ status, check }) => status === "done" && (check || plan.file)))
      this.withStanding.set(sessionID, true)
    const ledger = this.ledgers.of(sessionID)
    return taskFacts(plan, ledger, await this.proofs.of(plan, this.directory, ledger))
  }
}
