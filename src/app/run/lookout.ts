// Looks at a run's live sessions: what they have spent, and whether they need anything.
import { isDeepStrictEqual } from "node:util"
import type { RunLog } from "../../runner/log.ts"
import { hide } from "../../sessions/attention/hidden.ts"
import { isRunning, type Session } from "../../sessions/session.ts"
import { withSurvey } from "../../sessions/survey.ts"
import { spentNow } from "./spending.ts"

export class Lookout {
  /** By id, as of the last look. */
  sessions = new Map<string, Session>()
  /** By session: the command that the gate runs through it. */
  readonly commands = new Map<string, string>()

  constructor(private readonly log: RunLog) {}

  /** It logs what they have spent since the last look. */
  look(): void {
    const state = this.log.read()
    const live = state.liveSessions()
    const spending = withSurvey({}, (survey) => {
      this.sessions = new Map(live.flatMap((id) => survey.describe(id) ?? []).map((session) => [session.id, session]))
      return spentNow(survey.catalog, state, live)
    })
    for (const [sessionID, spent] of spending) {
      const isNews = spent.cost + spent.tokens > 0 && !isDeepStrictEqual(spent, state.spending.get(sessionID))
      if (isNews) this.log.add({ type: "spent", sessionID, spent })
    }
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
}
