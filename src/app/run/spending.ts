// What a run has spent. The plugin tests it before each request of a worker, so the budget holds with no runner alive.
import { projectOf } from "../../common/project.ts"
import { type Budget, type Spent, sumSpent } from "../../ledger/budget.ts"
import type { JobLink } from "../../plan/history/history.ts"
import { logFile, RunLog, runFolder } from "../../runner/log.ts"
import type { RunState } from "../../runner/state.ts"
import { type Catalog, withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"

const NOTHING: Spent = { cost: 0, tokens: 0 }

/** What each of these sessions has spent by now. Deleting a session or a subagent gives nothing back. */
export function spentNow(catalog: Catalog, state: RunState, sessions: readonly string[]): Map<string, Spent> {
  return new Map(
    sessions.map((id) => {
      const [now, logged = NOTHING] = [sumSpent(Object.values(catalog.familySpent(id))), state.spending.get(id)]
      return [id, { cost: Math.max(now.cost, logged.cost), tokens: Math.max(now.tokens, logged.tokens) }]
    }),
  )
}

/** Follows the run that a worktree belongs to. */
export class RunBudget {
  private log: RunLog | undefined

  constructor(private readonly directory: string) {}

  /** Undefined once the session's job has ended, and for a run with no budget. */
  capOf(sessionID: string, { file, branch }: JobLink): { budget: Budget; spent(): Promise<Spent> } | undefined {
    this.log ??= new RunLog(logFile(runFolder(projectOf(this.directory).root, file), branch))
    const state = this.log.read()
    const live = state.liveSessions()
    if (!state.budget || !live.includes(sessionID)) return undefined
    const spent = async () => {
      const now = withCatalog(databaseFiles({}), (catalog) => spentNow(catalog, state, live))
      return sumSpent([...new Map([...state.spending, ...now]).values()])
    }
    return { budget: state.budget, spent }
  }
}
