// Looks at a run's live sessions: what they have spent, and whether they need anything.
import { isDeepStrictEqual } from "node:util"
import type { RunLog } from "../../runner/log.ts"
import { hide } from "../../sessions/attention/hidden.ts"
import { type Catalog, withCatalog } from "../../sessions/database/catalog.ts"
import { databaseFiles } from "../../sessions/database/locations.ts"
import { isRunning, type Session } from "../../sessions/session.ts"
import { withSurvey } from "../../sessions/survey.ts"
import { spentNow } from "./spending.ts"

export class Lookout {
  /** By id, as of the last look. */
  sessions = new Map<string, Session>()
  /** By session: the command that the gate runs through it. */
  readonly commands = new Map<string, string>()

  constructor(private readonly log: RunLog) {}

  /** It also logs what they have spent. */
  look(): void {
    withSurvey({}, (survey) => {
      const live = this.log.read().liveSessions()
      this.sessions = new Map(live.flatMap((id) => survey.describe(id) ?? []).map((session) => [session.id, session]))
      this.logSpendingIn(survey.catalog)
    })
  }

  logSpending(): void {
    withCatalog(databaseFiles({}), (catalog) => this.logSpendingIn(catalog))
  }

  /** A session whose job has gone to another needs nobody any more. */
  dismiss(sessionID: string | undefined): void {
    const attention = sessionID && withSurvey({}, (survey) => survey.describe(sessionID)?.attention)
    if (attention) hide(sessionID, attention)
  }

  /** Also while its turn has ended, and it waits for a subagent or a command in the background. */
  isAtWork(sessionID: string): boolean {
    const session = this.sessions.get(sessionID)
    return session?.confirmed === true && isRunning(session.state)
  }

  private logSpendingIn(catalog: Catalog): void {
    const state = this.log.read()
    for (const [sessionID, spent] of spentNow(catalog, state, state.liveSessions())) {
      const isNews = spent.cost + spent.tokens > 0 && !isDeepStrictEqual(spent, state.spending.get(sessionID))
      if (isNews) this.log.add({ type: "spent", sessionID, spent })
    }
  }
}
