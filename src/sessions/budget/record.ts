// A top-level session's budget file lies beside its presence file. It is what lets a cap outlive a restart.
import { readFileSync, rmSync } from "node:fs"
import * as v from "valibot"
import { parseJSON } from "../../common/loose.ts"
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
  try {
    return v.parse(RecordSchema, parseJSON(readFileSync(presenceFiles(sessionID, env).budget, "utf8")))
  } catch {
    return {}
  }
}

export function writeBudgetRecord(sessionID: string, record: BudgetRecord): void {
  const file = presenceFiles(sessionID).budget
  if (record.limit || record.stopped) writePresenceFile(file, record)
  else rmSync(file, { force: true })
}
