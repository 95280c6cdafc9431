// What a session has spent with its subagents. It goes by the host's own totals, which count compactions and titles too.
import { type Spent, sumSpent } from "../../ledger/budget.ts"
import { type Catalog, withCatalog } from "../database/catalog.ts"
import { databaseFiles, type Where } from "../database/locations.ts"
import type { BudgetUse } from "../session.ts"
import type { BudgetRecord } from "./record.ts"

/** By session: all that it and each of its subagents have ever spent. It throws if that cannot be read. */
export function readFamilySpent(sessionID: string, where: Where = {}): Record<string, Spent> {
  return withCatalog(databaseFiles(where), (catalog) => {
    const family = catalog.familySpent(sessionID)
    if (family[sessionID]) return family
    throw new Error(catalog.unreadable[0]?.message ?? `OpenCode's database has no session ${sessionID}.`)
  })
}

/** By session, so that deleting an earlier subagent gives nothing back. */
export function spentSince(before: BudgetRecord["before"], now: Record<string, Spent>): Record<string, Spent> {
  const since = ([id, { cost, tokens }]: [string, Spent]): [string, Spent] => {
    const earlier = before?.[id] ?? { cost: 0, tokens: 0 }
    return [id, { cost: Math.max(0, cost - earlier.cost), tokens: Math.max(0, tokens - earlier.tokens) }]
  }
  return Object.fromEntries(Object.entries(now).map(since))
}

/** `totals` are those of the session and its subagents. */
export function budgetUse(
  catalog: Catalog,
  totals: Record<string, Spent>,
  { limit, before }: BudgetRecord,
): BudgetUse | undefined {
  if (!limit) return undefined
  const family = spentSince(before, totals)
  const spenders = limit.unit === "dollars" ? Object.keys(family).filter((id) => family[id]?.tokens) : []
  const unpriced = spenders.flatMap((id) => catalog.lastStep(id) ?? []).find(({ cost }) => cost === 0)?.model
  return { limit, spent: sumSpent(Object.values(family)), ...(unpriced && { unpriced }) }
}
