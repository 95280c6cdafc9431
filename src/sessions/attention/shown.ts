// The requests that the command has last printed for a session. An answer that names no request is for one of those:
// by then someone else may have answered it, and the agent may be asking for something else.
import { rmSync } from "node:fs"
import * as v from "valibot"
import { readRecord } from "../../common/records.ts"
import { presenceFiles, writePresenceFile } from "../presence/files.ts"

export function readShown(sessionID: string, env?: NodeJS.ProcessEnv): string[] | undefined {
  return readRecord(presenceFiles(sessionID, env).shown, v.array(v.string()))
}

export function markShown(sessionID: string, requests: readonly { id: string }[], env?: NodeJS.ProcessEnv): void {
  const file = presenceFiles(sessionID, env).shown
  const ids = requests.map(({ id }) => id)
  try {
    if (ids.length > 0) writePresenceFile(file, ids)
    else rmSync(file, { force: true })
  } catch {
    // A state folder that cannot be written must not hide a request.
  }
}
