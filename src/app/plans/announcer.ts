// Tells a listener of a plan whenever it is other than it last was.
import { type Plan, warningOf } from "../../plan/plan.ts"
import type { StoredPlan } from "../../plan/store/stored-plan.ts"

export class Announcer {
  private state: string | undefined
  /** Of the stored plan at the last announcement, unless that had a warning. */
  private version: string | undefined

  constructor(
    private readonly stored: StoredPlan,
    private readonly changed: (plan: Plan) => void,
  ) {}

  announce(plan: Plan): void {
    const { fingerprint } = this.stored
    const state = JSON.stringify([plan.revision, fingerprint, warningOf(plan), [...(plan.file?.taken ?? [])]])
    const isNews = state !== this.state
    this.state = state
    this.version = plan.warning ? undefined : `${plan.revision} ${fingerprint}`
    if (isNews) this.changed(plan)
  }

  /** Whether nothing has been stored since the last announcement. */
  isCurrent(): boolean {
    const { revision, unrecorded, warning } = this.stored.read()
    return !unrecorded && !warning && this.version === `${revision} ${this.stored.fingerprint}`
  }
}
