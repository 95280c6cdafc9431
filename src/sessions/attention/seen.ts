// OpenCode 2 records that a turn's end was looked at, but only in a terminal that reports focus. For other terminals,
// and for OpenCode 1, the TUI half leaves what it knows in a small file beside the presence file.

import * as v from "valibot"
import { readRecord } from "../../common/records.ts"
import { presenceFiles, writePresenceFile } from "../presence/files.ts"

const SeenSchema = v.object({
  /** `shown`: it was on screen, and nothing tells whether anyone was there. */
  how: v.picklist(["looked", "shown"]),
  at: v.number(),
})

export type Seen = v.InferOutput<typeof SeenSchema>

export function readSeen(sessionID: string, env?: NodeJS.ProcessEnv): Seen | undefined {
  return readRecord(presenceFiles(sessionID, env).seen, SeenSchema)
}

export function markSeen(sessionID: string, how: Seen["how"]): void {
  writePresenceFile(presenceFiles(sessionID).seen, { how, at: Date.now() })
}
