// A top-level session's budget file lies beside its presence file. It is what lets a cap outlive a restart.

import { rmSync } from "node:fs"
import * as v from "valibot"
import { readRecord } from "../../common/records.ts"
import { presenceFiles, TroubleSchema, writePresenceFile } from "../presence/files.ts"

const RecordSchema = v.looseObject({
  /** The option `budget`, as the plugin last had it. */
  limit: v.optional(v.object({ amount: v.number(), unit: v.picklist(["dollars", "tokens"]) })),
  /** What the session and each of its subagents had spent by the person's latest prompt. */
  before: v.optional(v.record(v.string(), v.object({ cost: v.number(), tokens: v.number() }))),
  /** A cap has refused a request since that prompt. */
  stopped: v.optional(TroubleSchema),
})

export type BudgetRecord = v.InferOutput<typeof RecordSchema>

/** Empty if there is none, or it cannot be read. */
export function readBudgetRecord(sessionID: string, env?: NodeJS.ProcessEnv): BudgetRecord {
  return readRecord(presenceFiles(sessionID, env).budget, RecordSchema) ?? {}
}

export function writeBudgetRecord(sessionID: string, record: BudgetRecord): void {
  const file = presenceFiles(sessionID).budget
  if (record.limit || record.stopped) writePresenceFile(file, record)
  else rmSync(file, { force: true })
}
