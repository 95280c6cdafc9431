// Where a session's plan was continued.
import { inEffect } from "./history/history.ts"
import { planFiles } from "./paths.ts"
import { readHistory } from "./reader.ts"
import { ContextLog, type Continuation } from "./store/context-log.ts"

/**
 * There is none once the old session has gone on itself, or the new one is deleted or has undone its taking over.
 * Whoever has the session's `context` log open passes it, so that only its end is read.
 */
export function readContinuation(
  sessionID: string,
  env?: NodeJS.ProcessEnv,
  context = new ContextLog(planFiles(sessionID, env).context),
): Continuation | undefined {
  const { continued } = context.read()
  if (!continued) return undefined
  const wentOn = readHistory(sessionID, env).some(({ by, revision }) => by === "agent" && revision > continued.revision)
  const taker = inEffect(readHistory(continued.sessionID, env))
  return !wentOn && taker.some(({ takesOver }) => takesOver?.sessionID === sessionID) ? continued : undefined
}
