// What the watcher does once the host has died.
import { existsSync, writeFileSync } from "node:fs"
import { errorCode, messageOf } from "../../common/errors.ts"
import { crashed } from "../../sessions/attention/attention.ts"
import { presenceFiles } from "../../sessions/presence/files.ts"
import type { Session } from "../../sessions/session.ts"
import { type Survey, withSurvey } from "../../sessions/survey.ts"
import { deadRunnerOf } from "../run/lease.ts"
import { logWarning } from "../warnings.ts"
import { attentionAlert } from "./alert.ts"
import type { Watched } from "./crash-watch.ts"
import { send } from "./deliver.ts"

/** One alert for each top-level session that lost a turn. */
export async function alertOfCrash({ setting, sessionIDs, pid, cwd }: Watched): Promise<void> {
  try {
    if (existsSync(cwd)) process.chdir(cwd)
    const attention = crashed(Date.now())
    const sessions = withSurvey({}, (survey) => cutShort(survey, sessionIDs))
    const sending = sessions
      .filter(({ id }) => isFirstToTell(id, pid))
      .map(async (session) => {
        const about: Session = { ...session, state: "interrupted", attention }
        for (const warning of await send(setting, attentionAlert(about, attention), about)) logWarning(warning)
      })
    await Promise.all(sending)
  } catch (error) {
    logWarning(`Could not send an alert of a crash. ${messageOf(error)}`)
  }
}

/** A turn may have ended just before the death. One that a new host has taken up already was still cut short. */
function cutShort(survey: Survey, sessionIDs: readonly string[]): Session[] {
  const lost = sessionIDs.filter((id) => {
    const stored = survey.catalog.get(id)
    return stored && (survey.running.includes(id) || survey.state(stored).crashed)
  })
  const tops = new Set(lost.map((id) => survey.topOf(id)))
  // A living runner starts the service again.
  return [...tops].flatMap((id) => survey.describe(id) ?? []).filter((session) => !session.run || deadRunnerOf(session))
}

/** After a reload, two instances of the plugin can be alive, each with a watcher. */
function isFirstToTell(sessionID: string, hostPID: number): boolean {
  try {
    writeFileSync(`${presenceFiles(sessionID).presence}.${hostPID}.told`, "", { flag: "wx" })
    return true
  } catch (error) {
    return errorCode(error) !== "EEXIST"
  }
}
