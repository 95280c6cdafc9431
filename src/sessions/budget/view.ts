// A session's budget as the sidebar shows it.
import { withCatalog } from "../database/catalog.ts"
import { databaseFiles } from "../database/locations.ts"
import type { BudgetUse } from "../session.ts"
import { readBudgetRecord } from "./record.ts"
import { budgetUse } from "./spent.ts"

export interface BudgetView {
  use?: BudgetUse
  /** What was spent, of what, if a cap has stopped the session. */
  stopped?: string
}

export function budgetView(sessionID: string): BudgetView {
  const record = readBudgetRecord(sessionID)
  const use =
    record.limit &&
    withCatalog(databaseFiles({}), (catalog) => budgetUse(catalog, catalog.familySpent(sessionID), record))
  return { ...(use && { use }), ...(record.stopped && { stopped: record.stopped.text }) }
}
