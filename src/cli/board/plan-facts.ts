// The facts of the selected session's tasks. Proof has to wait for git, so a frame draws the last that are known.
import { Proofs } from "../../app/proof/proofs.ts"
import { readTaskFacts } from "../../app/work/task-facts.ts"
import type { Plan } from "../../plan/plan.ts"
import type { PlanFacts } from "../../plan/present/row.ts"
import type { Session } from "../../sessions/session.ts"

const FRESH_MS = 900

export class SelectedFacts {
  private readonly proofs = new Proofs()
  private known?: { id: string; facts: PlanFacts; revision: number; at: number }
  private isReading = false

  /** `changed` is told when the facts may have become others. */
  constructor(private readonly changed: () => void) {}

  of(session: Session, plan: Plan): PlanFacts {
    if (!plan.file && !plan.tasks.some(({ check }) => check)) return []
    const known = this.known?.id === session.id ? this.known : undefined
    if (known?.revision !== plan.revision || Date.now() - known.at > FRESH_MS) void this.read(session, plan)
    return known?.facts ?? []
  }

  private async read({ id, directory }: Session, plan: Plan): Promise<void> {
    if (this.isReading) return
    this.isReading = true
    // The plan is shown even while its ledger cannot be read. `logbook tasks` names the cause.
    const facts = await readTaskFacts(id, plan, directory, this.proofs).catch(() => [])
    this.known = { id, facts, revision: plan.revision, at: Date.now() }
    this.isReading = false
    this.changed()
  }
}
