// Stops a plan's run from another process.
import { dirname } from "node:path"
import { setTimeout as delay } from "node:timers/promises"
import { projectOf } from "../../common/project.ts"
import { linkTo } from "../../plan/mirror/link.ts"
import { logFile, RunLog, runFolder } from "../../runner/log.ts"
import { isAlive } from "../../sessions/presence/process.ts"
import { isRunning } from "../../sessions/session.ts"
import { withSurvey } from "../../sessions/survey.ts"
import { Connection } from "./connection.ts"
import { readLease } from "./lease.ts"
import { stopWorker } from "./turns.ts"

const PATIENCE_MS = 60_000
const POLL_MS = 25

/** Resolves once the runner and its agents have stopped. It says whether any of them was running. */
export async function stopRun(file: string): Promise<boolean> {
  const folder = runFolder(projectOf(dirname(file)).root, linkTo(dirname(file), file).path)
  const { runner, branch } = readLease(folder)
  if (runner) {
    if (!isAlive(runner))
      throw new Error(
        `Its runner is on another machine, or in a container. Stop it there, or delete ${folder}/runner.json.`,
      )
    process.kill(runner.pid, "SIGTERM")
    for (const began = Date.now(); isAlive(runner); await delay(POLL_MS))
      if (Date.now() - began > PATIENCE_MS)
        throw new Error(`Process ${runner.pid} has not ended. Try again, or kill it.`)
  }
  // The agents of a runner that was killed work on.
  const sessions = branch ? new RunLog(logFile(folder, branch)).read().liveSessions() : []
  const atWork = withSurvey({}, (survey) => sessions.filter((id) => isRunning(survey.describe(id)?.state ?? "idle")))
  const host = new Connection(new AbortController().signal)
  for (const id of atWork) await stopWorker(host, id)
  return runner !== undefined || atWork.length > 0
}
