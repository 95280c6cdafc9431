// What has been read about the sessions, kept so that it is read once. A watcher keeps it from one look to the next.
import { stampOf } from "../plan/mirror/disk.ts"
import { type BudgetRecord, readBudgetRecord } from "./budget/record.ts"
import type { Catalog, StoredSession } from "./database/catalog.ts"
import { type ListedPlan, readListedPlan } from "./plan-facts.ts"
import { type PresenceRecord, readAllPresence, readPresence } from "./presence/presence.ts"
import { isAlive, type ProcessIdentity } from "./presence/process.ts"
import { DAY_MS, isRunning, type PlanSummary } from "./session.ts"
import type { CheckedPresence } from "./state.ts"
import { Unverified } from "./unverified.ts"

export class Facts {
  readonly presence = new Map<string, CheckedPresence>()
  /** One service runs many sessions, and asking after a process may take a `ps`. */
  private readonly hosts = new Map<string, { identity: ProcessIdentity; alive: boolean | undefined }>()
  private readonly rows = new Map<string, StoredSession | undefined>()
  private readonly plans = new Map<string, ListedPlan>()
  private readonly budgets = new Map<string, BudgetRecord>()
  private readonly unverified: Unverified
  private unsettledIDs: Set<string> | undefined

  /** Make it before opening the databases. A host writes them before a presence file, so they are never the older. */
  constructor(readonly env?: NodeJS.ProcessEnv) {
    this.unverified = new Unverified(env)
    for (const record of readAllPresence(env)) this.keep(record)
  }

  stored(id: string, catalog: Catalog): StoredSession | undefined {
    if (!this.rows.has(id)) this.rows.set(id, catalog.find(id))
    return this.rows.get(id)
  }

  /** The sessions that may have an open or a failed turn, going by the databases. */
  unsettled(catalog: Catalog): ReadonlySet<string> {
    this.unsettledIDs ??= new Set(catalog.unsettled(Date.now() - DAY_MS))
    return this.unsettledIDs
  }

  plan(id: string): ListedPlan {
    const plan = this.plans.get(id) ?? readListedPlan(id, this.env)
    this.plans.set(id, plan)
    return plan
  }

  budget(id: string): BudgetRecord {
    const record = this.budgets.get(id) ?? readBudgetRecord(id, this.env)
    this.budgets.set(id, record)
    return record
  }

  planSummary({ id, directory }: StoredSession): PlanSummary | null {
    const { summary, checked } = this.plan(id)
    const unverified = checked && this.unverified.count(id, directory, checked)
    return summary && unverified ? { ...summary, unverified } : summary
  }

  /** A check has run, which may bear on any plan with a done task that has one. Returns those plans' sessions. */
  checkRan(): string[] {
    const ids = [...this.plans].flatMap(([id, { checked }]) => (checked ? id : []))
    for (const id of ids) this.plans.delete(id)
    return ids
  }

  /** Whether a process that ran a session has died since it was first checked. */
  hostHasDied(): boolean {
    return [...this.hosts.values()].some(({ identity, alive }) => alive && !isAlive(identity))
  }

  /** The sessions whose plan is kept in a Markdown file that has changed since it was read. */
  withEditedFiles(): string[] {
    return [...this.plans].flatMap(([id, { file }]) => (file && stampOf(file) !== file.stamp ? id : []))
  }

  /** The session's presence file, budget file or plan has changed. */
  filesChanged(id: string): void {
    this.plans.delete(id)
    this.budgets.delete(id)
    this.presence.delete(id)
    const record = readPresence(id, this.env)
    if (record) this.keep(record)
  }

  /** The session may have changed in the databases. Returns the parent that it had, which a deleted one cannot tell. */
  rowChanged(id: string): string | undefined {
    const parentID = this.rows.get(id)?.parentID
    this.rows.delete(id)
    this.unsettledIDs?.add(id)
    return parentID ?? undefined
  }

  private keep(record: PresenceRecord): void {
    this.presence.set(record.sessionID, { ...record, alive: isRunning(record.state) ? this.check(record) : undefined })
  }

  private check({ pid, started, scope }: ProcessIdentity): boolean | undefined {
    const identity = { pid, started, scope }
    const host = this.hosts.get(JSON.stringify(identity)) ?? { identity, alive: isAlive(identity) }
    this.hosts.set(JSON.stringify(identity), host)
    return host.alive
  }
}
