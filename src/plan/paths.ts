// Where the sessions' plans are stored.
import { join } from "node:path"
import { unescape as decodeName } from "node:querystring"
import { fileName, stateFolder } from "../common/files.ts"

export function planFolder(env?: NodeJS.ProcessEnv): string {
  return stateFolder("opencode-tasks", env)
}

/** The session that a file in the plan folder belongs to, if any. */
export function sessionOfFile(name: string): string[] {
  const stem = /^(.+)\.(?:json|history\.jsonl|context\.jsonl|ledger\.jsonl)$/.exec(name)?.[1]
  return stem ? [decodeName(stem)] : []
}

export function planFiles(
  sessionID: string,
  env?: NodeJS.ProcessEnv,
): Record<"plan" | "history" | "context" | "ledger", string> {
  const path = (ending: string) => join(planFolder(env), fileName(sessionID) + ending)
  return {
    plan: path(".json"),
    history: path(".history.jsonl"),
    context: path(".context.jsonl"),
    ledger: path(".ledger.jsonl"),
  }
}
